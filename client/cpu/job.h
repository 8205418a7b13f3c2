// One thread's piece of work, a pair or a share of it, and what every search needs to do it.
// Functions that take a Job return false when it must end early; `stopped` or `failed` says why.
#pragma once

#include <stdatomic.h>

#include "client/cpu/setup.h"

typedef struct {
    const Setup *setup;
    StopToken stop_token;
    const atomic_bool *unwanted;
    bool profiling;

    uint32_t pair;
    uint32_t part, parts; // Gaussians and pulses are shared out, and part 0 does all else
    Probe probe;
    Bars bars; // they rise as it goes

    Proposals *found;
    float mean_power, probed_power;
    ByStage seconds;
    double lap_started;
    bool stopped, failed;
    Error error;
} Job;

// A pair's spectra, each in the order of its slots.
typedef struct {
    const LengthPlan *at;
    float *rows;
    size_t stride; // 0 if only the latest spectrum is kept
    Precision precision;
} Powers;

// Waits while the search is suspended.
bool job_proceed(Job *job);

// Segments that overlap much can be very many, so a loop over them asks now and then.
static inline bool job_proceed_to_segment(Job *job, uint32_t segment) {
    return segment % 32 != 31 || job_proceed(job);
}

// Parts take the bins, or vectors of them, in turn.
static inline bool job_owns(const Job *job, uint32_t turn) {
    return job->parts == 1 || turn % job->parts == job->part;
}

// Books the time since the last call to `stage`.
void job_lap(Job *job, Stage stage);

bool job_send(Job *job, Proposal proposal);

// Sends a spike, autocorrelation or pulse if it may be reported or beat the bar, which it may then raise.
// `mean` is the power that its value is measured against.
bool job_offer(Job *job, Proposal proposal, float mean, float *bar);

static inline Columns columns_from(const Powers *powers, uint32_t slot, uint32_t spectrum) {
    return (Columns){powers->rows + spectrum * powers->stride + slot, powers->stride, powers->precision};
}

// Copies one bin's powers in a segment to `series`, and returns their mean.
float read_segment(const Powers *powers, uint32_t slot, uint32_t segment, float *series);

// Takes the next bin to search from `lanes`, a bit for each slot from `first` on. False when none is left.
bool next_slot(const Powers *powers, uint32_t first, uint32_t *lanes, uint32_t *slot);

Place job_place(const Job *job, SignalKind kind, uint32_t slot, uint32_t segment);
