// What the host code and the kernels share: a batch of pairs of one FFT length, and the ledger that the
// kernels write their findings into.
#pragma once

#include <cuda_runtime_api.h>

#include "client/screen.h"
#include "client/sift/slack.h"

#define NO_PAIR UINT32_MAX

// In half precision every value is two lanes: a pair, and its twin at the opposite drift rate.
// In single precision there is only the first.
typedef struct {
    Turn chirp;
    uint32_t pair[2];
} Job;

// A Gaussian that half precision could not rule out.
typedef struct {
    Turn chirp;
    Place place;
    uint32_t log_length;
} Doubt;

enum {
    MOST_DOUBTS = 2048, // a stripe's further ones go straight to the judge
    DOUBTS_A_LAUNCH = 1024,
};

// One stripe's running account, on the device.
typedef struct {
    uint32_t first_pair;
    Probe probe;
    Bars bars;
    uint32_t proposal_count; // goes on counting when the list is full
    uint32_t doubt_count;    // likewise
    float gaussian_lead;     // of the highest ceiling over the bar
    uint32_t imprecise;      // half precision was not enough
    float probed_power;
    float mean_power[MAX_STRIPE_PAIRS];
    Doubt doubts[MOST_DOUBTS];
} Ledger;

// For a spectrum that several blocks work on. Zero between batches.
typedef struct {
    float sum, top;
    float autocorrelation_sum, autocorrelation_top; // of the delays from 1 on
} SpectrumSums;

typedef struct {
    const Job *jobs;
    uint32_t job_count;
    bool half, pulses;
    LengthPlan at;
    uint32_t log_length, log_samples;

    // Powers as [job][spectrum][column], 4 bytes each; NULL if only spikes and autocorrelations are wanted.
    void *power;
    uint32_t log_rows;  // bin b is in column (b % rows) * (length / rows) + b / rows
    float unit;         // turns a stored power into a share of the expected mean
    SpectrumSums *sums; // [job][spectrum][lane]
    float *means;       // of the segments, as [job][segment][column][lane], for the folds

    Precision precision;
    float spike_thresh, autocorr_thresh, triplet_thresh;
    uint32_t proposal_room;
    Ledger *ledger;
    Proposal *proposals;
} Batch;

DEVICE_INLINE uint32_t batch_lanes(const Batch *batch) {
    return batch->half ? 2 : 1;
}
