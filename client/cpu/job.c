#include "client/cpu/job.h"

#include <sys/param.h>

#include "base/clock.h"

bool job_proceed(Job *job) {
    job->stopped = atomic_load(job->unwanted) || !may_proceed(job->stop_token);
    return !job->stopped;
}

void job_lap(Job *job, Stage stage) {
    if (!job->profiling) return;
    double now = thread_seconds();
    job->seconds.of[stage] += now - job->lap_started;
    job->lap_started = now;
}

bool job_wants(Job *job, uint32_t pair) {
    if (job->reports >= job->signals_left && pair > job->last_reporting_pair)
        job->end_pair = MIN(job->end_pair, pair);
    return pair < job->end_pair;
}

bool is_sure_to_report(const Settings *settings, const Proposal *proposal) {
    SignalKind kind = proposal->place.kind;
    if (kind != SPIKE && kind != AUTOCORR) return false;
    return proposal->value - proposal->slack >
           (kind == SPIKE ? settings->spike_thresh : settings->autocorr_thresh);
}

bool job_send(Job *job, Proposal proposal) {
    job->failed = !proposals_append(job->found, &proposal, 1, &job->error);
    if (is_sure_to_report(&job->setup->prepared->header->settings, &proposal))
        job->reports++, job->last_reporting_pair = MAX(job->last_reporting_pair, job->pair);
    return !job->failed;
}

bool job_offer(Job *job, Proposal proposal, float mean, float *bar) {
    if (!proposal.may_report && proposal.ceiling < *bar) return true;
    if (surely_audible(mean)) *bar = fmaxf(*bar, proposal.value - proposal.slack);
    return job_send(job, proposal);
}

float read_segment(const Powers *powers, uint32_t slot, uint32_t segment, float *series) {
    Columns columns = columns_from(powers, slot, segment_start(powers->at, segment));
    double sum = 0;
    for (size_t i = 0; i < powers->at->segment_length; i++)
        sum += series[i] = columns.first[i * columns.stride];
    return (float)(sum / powers->at->segment_length);
}

bool next_slot(const Powers *powers, uint32_t first, uint32_t *lanes, uint32_t *slot) {
    if (first == 0) *lanes &= ~1U; // no search looks at bin 0
    if (!*lanes) return false;
    *slot = first + (uint32_t)__builtin_ctz(*lanes);
    *lanes &= *lanes - 1;
    return *slot < powers->at->length; // a short spectrum does not fill a vector
}

Place job_place(const Job *job, const Powers *powers, SignalKind kind, uint32_t slot, uint32_t segment) {
    uint32_t bin =
        powers->in_order ? slot : bin_in_slot(slot, powers->at->length, job->setup->kernels->lanes);
    return (Place){kind, job->pair, bin, segment, 0};
}
