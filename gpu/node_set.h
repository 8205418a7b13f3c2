// What the host and the kernels know of shared transforms. OpenCL C reads this too.
//
// A "node" is the coarse rate of a group (see client/sift/rate_groups.h), and the group's rates are its
// "members". The kernels only clear pairs. One that they cannot clear is a "suspect", and is screened alone.
#pragma once

#include "client/sift/lag_bound.h"
#include "gpu/pair_set.h"

enum {
    LOG_ENVELOPE_BINS = 10, // of a block, and so of the shortest spectrum that is shared
    ENVELOPE_BINS = 1 << LOG_ENVELOPE_BINS,
    ENVELOPE_WEIGHTS = 13, // enough for a reach of 3
    DELAYS_A_THREAD = 4,
    MOST_LAG_NODES = 16, // in a set
};

// What rounding may add to a cell or a cosine sum, in standard deviations: see tests/gpu/rounding_test.
#define HALF_CELL_ERROR 0.03f
#define HALF_LAG_ERROR 0.05f
#define SINGLE_CELL_ERROR 1e-3f
#define SINGLE_LAG_ERROR 2e-3f
// Rounding grows with the brightest bin, so a pair that may have one of this power is always a suspect.
#define BRIGHTEST_CLEARED 64.0f

// Keeps the transform of a spectrum's powers within half precision.
#define LAG_SCALE (1.0f / 256)

// A rate and its opposite. All arrays are by sign, with the positive first. Members lie by rising size.
typedef struct {
    uint64_t chirp; // its size
    uint32_t pair[2];
    // No spike, or autocorrelation, that was not cleared ranks higher. Infinite if nothing is known.
    float spike_ceiling[2], lag_ceiling[2];
} Member;

typedef struct {
    uint32_t first_member; // the next node's is the end
    uint32_t first_above;  // of the members from its own rate up
    float mean_power[2];   // of its transforms, by sign
} Node;

// Some spectra of some neighbouring nodes, which go through the kernels together. In half precision the two
// signs are the lanes, and in single precision each has sets of its own.
typedef struct {
    uint64_t least_chirp, spacing; // of node 0, and between nodes, for positive rates
    uint32_t first_node, node_count;
    uint32_t first_spectrum, log_spectra;
    uint32_t length, log_length, log_samples;
    uint32_t member_count; // of all nodes
    uint32_t in_half, negative;
    uint32_t kept_nodes;         // how many nodes' lags are kept, in a ring; 0 without autocorrelations
    float unit;                  // turns a cell's square into a share of the expected mean
    float cell_error, lag_error; // from rounding, in standard deviations
    float spike_thresh;
    float autocorr_bar; // the least that matters
    float weights[ENVELOPE_WEIGHTS];
} NodeSet;
