#include "gpu/stream.h"

#include <string.h>

#include "base/memory.h"

enum { USUAL_PROPOSAL_ROOM = 1 << 17, FEWEST_SUMS = 1 << 15 };

bool stream_open(Stream *stream, Device *device, Error *error) {
    if (!stream->workspace.queue) stream->workspace.queue = queue_open(device, error);
    return stream->workspace.queue;
}

static bool make_room(Workspace *workspace, size_t proposals, Error *error) {
    return buffer_reserve(workspace->queue->device, &workspace->findings,
                          sizeof(Findings) + proposals * sizeof(Proposal), error);
}

bool stream_prepare(Stream *stream, const Resident *resident, size_t arena_bytes, Error *error) {
    Device *device = resident->device;
    Workspace *workspace = &stream->workspace;
    const Header *header = resident->prepared->header;
    uint32_t autocorrelation_length = header->settings.autocorr_fftlen;
    size_t sums = autocorrelation_length ? header->sample_count / autocorrelation_length : 0;
    size_t floors = (size_t)LOG_LENGTHS * resident->prepared->plan.gaussian.points;
    if (sums < FEWEST_SUMS) sums = FEWEST_SUMS;
    if (!stream_open(stream, device, error) ||
        !buffer_reserve(device, &workspace->arena, arena_bytes, error) ||
        !buffer_reserve(device, &workspace->sums, sums * sizeof(SpectrumSums), error) ||
        !buffer_reserve(device, &workspace->floors, floors * sizeof(float), error) ||
        !buffer_reserve(device, &workspace->rates, sizeof stream->list.rates, error) ||
        !make_room(workspace, USUAL_PROPOSAL_ROOM, error))
        return false;
    workspace->queue->lap_count = 0;
    queue_clear(workspace->queue, workspace->sums.start, workspace->sums.bytes);
    return true;
}

static size_t findings_bytes(const Stream *stream) {
    return offsetof(Findings, mean_power) + stream->stripe.pair_count * sizeof(float);
}

bool stream_start(Stream *stream, Resident *resident, const Stripe *stripe, Error *error) {
    Workspace *workspace = &stream->workspace;
    Findings *findings = &stream->findings;
    Queue *queue = workspace->queue;
    stream->stripe = *stripe;
    list_rates(resident, stripe, &stream->list);
    memset(findings, 0, findings_bytes(stream));
    findings->first_pair = stripe->first_pair;
    findings->bars = stripe->bars;
    findings->probe = stripe->probe;
    findings->probed_power = NAN;
    queue_upload(queue, workspace->findings.start, findings, findings_bytes(stream));
    queue_upload(queue, workspace->rates.start, stream->list.rates, stream->list.rate_count * sizeof(Rate));
    if (resident->floors)
        queue_upload(queue, workspace->floors.start, resident->shares,
                     resident_update_floors(resident, stripe->bars));
    pipeline_run(resident, workspace, &stream->list);
    return queue_check(queue, error);
}

static bool download_findings(Stream *stream, Error *error) {
    return queue_download(stream->workspace.queue, &stream->findings, stream->workspace.findings.start,
                          findings_bytes(stream), error);
}

static bool is_crowded(const Stream *stream) {
    return !stream->findings.imprecise && stream->findings.proposal_count > proposal_room(&stream->workspace);
}

// A single pair cannot be split, so it gets all the room that it asks for.
static bool rerun_with_room(Stream *stream, Resident *resident, Error *error) {
    Stripe stripe = stream->stripe;
    return make_room(&stream->workspace, (size_t)stream->findings.proposal_count + USUAL_PROPOSAL_ROOM,
                     error) &&
           stream_start(stream, resident, &stripe, error) && download_findings(stream, error);
}

static bool download_proposals(Stream *stream, Proposals *list, Error *error) {
    size_t sent = stream->findings.proposal_count;
    if (sent == 0) return true;
    Proposal *items = reserve(list->items, &list->capacity, sent, sizeof *items, error);
    if (!items) return false;
    list->items = items;
    DeviceAddress proposals = address_plus(stream->workspace.findings.start, sizeof(Findings));
    if (!queue_download(stream->workspace.queue, items, proposals, sent * sizeof *items, error)) return false;
    for (size_t i = 0; i < sent; i++)
        if (proposal_still_matters(&items[i], stream->findings.bars)) items[list->count++] = items[i];
    return true;
}

bool stream_finish(Stream *stream, Resident *resident, StripeOutput *output, Error *error) {
    const Findings *findings = &stream->findings;
    if (!download_findings(stream, error)) return false;
    while (is_crowded(stream) && stream->stripe.pair_count == 1)
        if (!rerun_with_room(stream, resident, error)) return false;
    output->status = findings->imprecise  ? STRIPE_IMPRECISE
                     : is_crowded(stream) ? STRIPE_CROWDED
                                          : STRIPE_SCREENED;
    if (output->status != STRIPE_SCREENED) return true;
    output->probed_power = findings->probed_power;
    output->raised = findings->bars;
    memcpy(output->mean_power, findings->mean_power, stream->stripe.pair_count * sizeof(float));
    return download_proposals(stream, &output->proposals, error);
}

void stream_close(Stream *stream) {
    Workspace *workspace = &stream->workspace;
    if (!workspace->queue) return;
    DeviceBuffer *buffers[] = {&workspace->arena, &workspace->sums, &workspace->floors, &workspace->rates,
                               &workspace->findings};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_release(workspace->queue->device, buffers[i]);
    queue_close(workspace->queue);
    workspace->queue = NULL;
}
