// The five searches. Each shows its sightings to the site's witness and returns the place's value.
#pragma once

#include "client/folds.h"
#include "client/science/site.h"

double find_spikes(const Site *site, const double *spectrum);
double find_autocorrelations(const Site *site, const double *spectrum, const double *autocorrelation);

// `power` is one bin in every spectrum.
double find_gaussians(const Site *site, const double *power, bool *gate_closed);

// `scratch` has room for the segment's length.
double find_triplets(const Site *site, const Segment *segment, uint32_t *scratch);

// Remembers pulse thresholds, each of which costs a dozen gamma functions. All zeros is empty.
enum { THRESHOLD_MEMORY = 1 << 15 };
typedef struct {
    struct KnownThreshold {
        uint32_t adds, width;
        double value;
    } known[THRESHOLD_MEMORY];
} PulseThresholds;

// One group of folds at all their levels. `scratch` has room for its width.
double find_pulses(const Site *site, const Segment *segment, PulseThresholds *thresholds, double *scratch);
