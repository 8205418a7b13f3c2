// The plan: which drift rates are searched at which FFT lengths, in what order, and for what.
#pragma once

#include "client/device_inline.h"
#include "client/tracks/plan.h"
#include "workunits/header.h"

enum { LOG_LENGTHS = 25 }; // one for each log2 of an FFT length

// One drift rate at one FFT length.
typedef struct {
    int32_t drift_index; // the rate is drift_index * Plan.drift_step
    uint8_t log_length;
    bool pulses;
} Pair;

// What all pairs of one FFT length share.
typedef struct {
    uint32_t length, spectra;
    size_t pair_count, pulse_pair_count;
    bool spikes, autocorrelations, gaussians, triplets;
    uint32_t segment_length, segment_advance, segment_count; // in spectra; for triplets and pulses
    uint32_t fold_levels;
} LengthPlan;

// The beam's shape in a Gaussian search, in points of its profile.
typedef struct {
    uint32_t points;     // G
    double sigma;        // rounded to single precision
    uint32_t half_width; // u
    uint32_t edge;       // centres run from edge to points - edge - 1
    double null_chi_sq_thresh;
} GaussianShape;

typedef struct {
    double duration;   // seconds
    double beam;       // degrees, at the subband's frequency
    double drift_step; // Hz/s
    uint32_t shortest_pulse_length, longest_pulse_length, longest_useful_pulse_length;
    GaussianShape gaussian;
    LengthPlan lengths[LOG_LENGTHS]; // pair_count is 0 where a length is not searched
    uint32_t longest_length;
    Pair *pairs;       // in search order
    size_t pair_count; // 0 if there are only tracks
    TrackPlan tracks;
} Plan;

// The header must have passed header_check.
bool plan_create(const Header *header, Plan *plan, Error *error);
void plan_free(Plan *plan);

// Finds the pair that a signal names. Its rate has been printed, so may be a little off the grid.
bool plan_find_pair(const Plan *plan, uint32_t length, double drift_rate, uint32_t *index);

static inline double pair_drift_rate(const Plan *plan, Pair pair) {
    return pair.drift_index * plan->drift_step;
}

// The last segment is moved back to end with the last spectrum.
DEVICE_INLINE uint32_t segment_start(const LengthPlan *at, uint32_t segment) {
    return segment + 1 == at->segment_count ? at->spectra - at->segment_length
                                            : segment * at->segment_advance;
}
