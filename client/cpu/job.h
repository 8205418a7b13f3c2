// One thread's piece of work, a part of an Assignment, and what every search needs to do it. Functions that
// take a Job return false when they must end early: it is `stopped`, it has `failed`, or else its powers are
// too rough.
#pragma once

#include <stdatomic.h>

#include "client/cpu/setup.h"

typedef struct {
    const Setup *setup;
    StopToken stop_token;
    const atomic_bool *unwanted;
    bool profiling;

    Assignment assignment;
    uint32_t part;
    uint32_t pair;         // the one in hand
    uint32_t end_pair;     // the stripe has been cut short here
    uint32_t signals_left; // see Stripe
    Probe probe;
    Bars bars; // they rise as it goes

    Proposals *found;
    uint32_t reports, last_reporting_pair; // those of them that are sure to report
    float mean_power;                      // of its worst transform, over what that should be
    float probed_power;                    // NaN unless it has the probe
    ByStage seconds;
    double lap_started;
    bool stopped, failed;
    Error error;
} Job;

// A pair's spectra, or a tile of them.
typedef struct {
    const LengthPlan *at;
    uint32_t first, end; // slots
    bool in_order;       // each bin is in the slot of its number, and not where a transform leaves it
    float *rows;
    size_t stride; // 0 if only the latest spectrum is kept
    Precision precision;
    float faintest; // they are too rough for a bin with a lower mean

    // NULL, or a closer look at rough powers. Gives one bin's in all spectra, and how precise they are.
    Precision (*refine)(const void *context, uint32_t bin, float *series);
    const void *context;
} Powers;

static inline const LengthPlan *job_length(const Job *job) {
    const Plan *plan = &job->setup->prepared->plan;
    return &plan->lengths[plan->pairs[job->pair].log_length];
}

// What a spike must reach to be worth sending.
static inline float job_spike_bar(const Job *job) {
    return fminf(job->bars.spike, (float)job->setup->prepared->header->settings.spike_thresh);
}

static inline float further_from_1(float a, float b) {
    return isnan(a) || fabsf(a - 1) > fabsf(b - 1) ? a : b;
}

// False if the search will have overflowed before `pair`. The stripe then ends there.
bool job_wants(Job *job, uint32_t pair);

// Waits while the search is suspended.
bool job_proceed(Job *job);

// Segments that overlap much can be very many, so a loop over them asks now and then.
static inline bool job_proceed_to_segment(Job *job, uint32_t segment) {
    return segment % 32 != 31 || job_proceed(job);
}

// The parts of one pair take the bins, or vectors of them, in turn for Gaussians and pulses.
static inline bool job_owns(const Job *job, uint32_t turn) {
    return job->assignment.parts == 1 || turn % job->assignment.parts == job->part;
}

// The first of them does all else.
static inline bool job_leads(const Job *job) {
    return job->assignment.method != BY_PAIR || job->part == 0;
}

// Books the time since the last call to `stage`.
void job_lap(Job *job, Stage stage);

bool job_send(Job *job, Proposal proposal);

// Only spikes and autocorrelations are counted: interference brings those first.
bool is_sure_to_report(const Settings *settings, const Proposal *proposal);

// Sends a spike, autocorrelation or pulse if it may be reported or beat the bar, which it may then raise.
// `mean` is the power that its value is measured against.
bool job_offer(Job *job, Proposal proposal, float mean, float *bar);

static inline Columns columns_from(const Powers *powers, uint32_t slot, uint32_t spectrum) {
    return (Columns){powers->rows + spectrum * powers->stride + (slot - powers->first), powers->stride,
                     powers->precision, powers->faintest};
}

// Copies one bin's powers in a segment to `series`, and returns their mean.
float read_segment(const Powers *powers, uint32_t slot, uint32_t segment, float *series);

// Takes the next bin to search from `lanes`, a bit for each slot from `first` on. False when none is left.
bool next_slot(const Powers *powers, uint32_t first, uint32_t *lanes, uint32_t *slot);

Place job_place(const Job *job, const Powers *powers, SignalKind kind, uint32_t slot, uint32_t segment);
