// What the host and the kernels share: a set of pairs of one FFT length, and the findings that the kernels
// write. OpenCL C reads this too, so nothing here holds a pointer, a bool or a size_t.
#pragma once

#include "client/proposal.h"
#include "client/sift/slack.h"

#define NO_PAIR 0xFFFFFFFFU

// Several times the worst error measured: tests/screens/stages_test prints the shares.
#define HALF_PRECISION_RELATIVE 0.01f
#define HALF_PRECISION_LEAKAGE 0.006f

// In half precision every value is two lanes: a pair, and its twin at the opposite drift rate.
// In single precision there is only the first.
typedef struct {
    uint64_t chirp; // a Turn
    uint32_t pair[2];
} Rate;

// A Gaussian that half precision could not rule out.
typedef struct {
    uint64_t chirp; // a Turn
    Place place;
    uint32_t log_length;
} Doubt;

enum {
    MOST_DOUBTS = 2048, // a stripe's further ones go straight to the judge
    DOUBTS_A_LAUNCH = 1024,
};

// One stripe's output as it grows on the device. Its proposals lie straight after it.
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
} Findings;

// For a spectrum that several blocks work on. Zero between sets.
typedef struct {
    float sum, top;
    float autocorrelation_sum, autocorrelation_top; // of the delays from 1 on
} SpectrumSums;

// What brings the samples to a mean power of 1.
typedef struct {
    float factor;
    uint32_t blocks;
} SampleScale;

// Pairs of one length that go through the kernels together.
typedef struct {
    uint32_t rate_count;
    uint32_t length, spectra, log_length, log_samples;
    uint32_t segment_length, segment_advance, segment_count, fold_levels;
    uint32_t profile_points;                                        // of a Gaussian
    uint32_t spikes, autocorrelations, gaussians, triplets, pulses; // whether each is sought
    uint32_t keeps_power;                                           // for any of the last three

    uint32_t in_half;  // precision
    uint32_t careful;  // no stage may use less than single precision
    uint32_t log_rows; // bin b's power is in column (b % rows) * (length / rows) + b / rows
    float unit;        // turns a stored power into a share of the expected mean
    Precision precision;
    float fold_scale_error;
    float spike_thresh, autocorr_thresh, triplet_thresh;
    uint32_t proposal_room;
} PairSet;

DEVICE_INLINE uint32_t lanes_of(const PairSet *set) {
    return set->in_half ? 2 : 1;
}

DEVICE_INLINE uint32_t first_of_segment(const PairSet *set, uint32_t segment) {
    uint32_t first = segment * set->segment_advance, latest = set->spectra - set->segment_length;
    return first < latest ? first : latest;
}
