// A place under examination, with all that the five searches need to know about it.
#pragma once

#include "client/examine.h"

typedef struct {
    const Prepared *prepared;
    const Settings *settings;
    const LengthPlan *at;
    Place place;
    double drift_rate;
    Witness witness;
} Site;

// The power over time of one bin in one segment.
typedef struct {
    const double *power;
    uint32_t start, length;
    double mean;
} Segment;

// Whether a mean power for each spectrum and bin is too faint to hold anything.
bool site_is_silent(const Site *site, double mean);

// Seconds from the first sample, for a position counted in spectra.
double site_seconds(const Site *site, double spectra);

// A signal with the fields that all kinds share, but for its powers.
Signal site_signal(const Site *site, uint32_t bin, double seconds);

static inline bool site_show(const Site *site, const Sighting *sighting) {
    return site->witness.see(site->witness.context, sighting);
}
