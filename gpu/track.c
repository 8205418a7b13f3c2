#include "gpu/track.h"

#include <string.h>

#include "base/memory.h"

enum { USUAL_PROPOSAL_ROOM = 1 << 17 };

bool track_prepare(Track *track, const Pipeline *pipeline, size_t arena_bytes, Error *error) {
    return device_reserve(&track->device_jobs, sizeof track->list.jobs, error) &&
           device_reserve(&track->device_ledger, sizeof(Ledger), error) &&
           device_reserve(&track->proposals, USUAL_PROPOSAL_ROOM * sizeof(Proposal), error) &&
           workspace_prepare(&track->workspace, pipeline->resident.prepared->header, arena_bytes, error);
}

static size_t ledger_bytes(const Track *track) {
    return offsetof(Ledger, mean_power) + track->stripe.pair_count * sizeof(float);
}

static uint32_t proposal_room(const Track *track) {
    return (uint32_t)(track->proposals.bytes / sizeof(Proposal));
}

static bool upload_stripe(Track *track, Resident *resident, Error *error) {
    Workspace *workspace = &track->workspace;
    memset(&track->ledger, 0, ledger_bytes(track));
    track->ledger.first_pair = track->stripe.first_pair;
    track->ledger.bars = track->stripe.bars;
    track->ledger.probe = track->stripe.probe;
    track->ledger.probed_power = NAN;
    size_t floor_bytes = resident->floors ? resident_update_floors(resident, track->stripe.bars) : 0;
    return device_upload(&track->device_ledger, &track->ledger, ledger_bytes(track), workspace->stream,
                         error) &&
           device_upload(&track->device_jobs, track->list.jobs, track->list.job_count * sizeof(Job),
                         workspace->stream, error) &&
           (!floor_bytes ||
            device_upload(&workspace->floors, resident->shares, floor_bytes, workspace->stream, error));
}

static bool start_runs(Track *track, Pipeline *pipeline, Error *error) {
    const Prepared *prepared = pipeline->resident.prepared;
    const Settings *settings = &prepared->header->settings;
    Batch whole = {
        .log_samples = (uint32_t)__builtin_ctz(prepared->header->sample_count),
        .spike_thresh = (float)settings->spike_thresh,
        .autocorr_thresh = (float)settings->autocorr_thresh,
        .triplet_thresh = (float)settings->triplet_thresh,

        .proposal_room = proposal_room(track),
        .ledger = track->device_ledger.memory,
        .proposals = track->proposals.memory,
    };
    bool doubts = false;
    for (const Run *run = track->list.runs; run < track->list.runs + track->list.run_count; run++) {
        Batch batch = whole;
        batch.jobs = (const Job *)track->device_jobs.memory + run->first_job;
        batch.job_count = run->job_count;
        batch.half = run->fused;
        batch.pulses = run->pulses;
        batch.at = prepared->plan.lengths[run->log_length];
        batch.log_length = run->log_length;
        doubts |= batch.half && batch.at.gaussians;
        if (!pipeline_run(pipeline, &track->workspace, batch, error)) return false;
    }
    return !doubts || pipeline_settle_doubts(pipeline, &track->workspace, &whole, error);
}

bool track_start(Track *track, Pipeline *pipeline, const Stripe *stripe, Error *error) {
    track->stripe = *stripe;
    list_jobs(pipeline, stripe, &track->list);
    return upload_stripe(track, &pipeline->resident, error) &&
           stopwatch_lap(&track->workspace.watch, STAGE_COUNT, track->workspace.stream, error) &&
           start_runs(track, pipeline, error);
}

static bool download_ledger(Track *track, Error *error) {
    return device_download(&track->ledger, track->device_ledger.memory, ledger_bytes(track),
                           track->workspace.stream, error);
}

static bool is_crowded(const Track *track) {
    return !track->ledger.imprecise && track->ledger.proposal_count > proposal_room(track);
}

// A single pair cannot be split, so it gets all the room that it asks for.
static bool rerun_with_room(Track *track, Pipeline *pipeline, Error *error) {
    Stripe stripe = track->stripe;
    workspace_forget_recordings(&track->workspace); // they hold the old list's address
    size_t room = (size_t)track->ledger.proposal_count + USUAL_PROPOSAL_ROOM;
    return device_reserve(&track->proposals, room * sizeof(Proposal), error) &&
           track_start(track, pipeline, &stripe, error) && download_ledger(track, error);
}

static bool download_proposals(Track *track, Proposals *list, Error *error) {
    size_t sent = track->ledger.proposal_count;
    if (sent == 0) return true;
    Proposal *items = reserve(list->items, &list->capacity, sent, sizeof *items, error);
    if (!items) return false;
    list->items = items;
    if (!device_download(items, track->proposals.memory, sent * sizeof *items, track->workspace.stream,
                         error))
        return false;
    for (size_t i = 0; i < sent; i++)
        if (proposal_still_matters(&items[i], track->ledger.bars)) items[list->count++] = items[i];
    return true;
}

bool track_finish(Track *track, Pipeline *pipeline, StripeOutput *output, Error *error) {
    if (!download_ledger(track, error)) return false;
    while (is_crowded(track) && track->stripe.pair_count == 1)
        if (!rerun_with_room(track, pipeline, error)) return false;
    output->status = track->ledger.imprecise ? STRIPE_IMPRECISE
                     : is_crowded(track)     ? STRIPE_CROWDED
                                             : STRIPE_SCREENED;
    if (output->status != STRIPE_SCREENED) return true;
    output->probed_power = track->ledger.probed_power;
    output->raised = track->ledger.bars;
    memcpy(output->mean_power, track->ledger.mean_power, track->stripe.pair_count * sizeof(float));
    return download_proposals(track, &output->proposals, error);
}

void track_release(Track *track) {
    device_release(&track->device_jobs);
    device_release(&track->device_ledger);
    device_release(&track->proposals);
    workspace_release(&track->workspace);
}
