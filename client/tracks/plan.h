// The shape of a workunit's track search. docs/tracks.md has the method.
//
// The samples are cut into a power of two of spectra. A *cell* is half a bin. A *shear* is a whole number of
// cells for each spectrum, and a Taylor tree sums the tracks whose slopes lie between one shear and the next.
#pragma once

#include "workunits/header.h"

enum {
    TRACK_SPANS = 3, // tracks are summed over the whole time, its quarters and its sixteenths
    MOST_SEEDS = 2048,
};

// The tracks of one length.
typedef struct {
    uint32_t spectra;
    uint32_t threshold; // a sum that reaches it is a seed
    double log_trials;  // of independent tracks
    double share;       // of the false tracks
} TrackSpan;

// All zeros if the workunit asks for no tracks.
typedef struct {
    uint32_t spectra, length;
    double seconds;      // of one spectrum
    uint32_t bins_below; // the band begins so many bins under base_hz

    int32_t shears; // from -shears to shears - 1
    uint32_t pass_count;
    int32_t first_cell; // where tracks may be in the middle of the time
    uint32_t cell_count;

    // Powers are small whole numbers, so that a track's sum fits 16 bits and is the same on any processor.
    uint32_t power_shift, power_cap;
    double unit; // the mean power of noise

    uint32_t span_count;
    TrackSpan spans[TRACK_SPANS];
} TrackPlan;

// The header must have passed header_check. Refuses a search that is past the limits.
bool track_plan_create(const Header *header, TrackPlan *plan, Error *error);

// How many tracks each span has.
static inline double track_plan_size(const TrackPlan *plan) {
    return 2.0 * plan->shears * plan->cell_count * plan->spectra;
}

// The shear at which a pass de-chirps the samples. The last pass has 0.
int32_t pass_shear(const TrackPlan *plan, uint32_t pass);

const TrackSpan *span_of(const TrackPlan *plan, uint32_t spectra);

// The log of how many tracks of a span noise gives with so much `power`, in units of its mean, in `spectra`.
double log_seed_odds(const TrackSpan *span, uint32_t spectra, double power);
