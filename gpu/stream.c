#include "gpu/stream.h"

#include <string.h>

#include "base/memory.h"

enum { USUAL_PROPOSAL_ROOM = 1 << 17, FEWEST_SUMS = 1 << 15, STRIPES_ALONE = 4 };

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
        !buffer_reserve(device, &workspace->nodes, sizeof stream->list.nodes, error) ||
        !buffer_reserve(device, &workspace->members, sizeof stream->list.members, error) ||
        !make_room(workspace, USUAL_PROPOSAL_ROOM, error))
        return false;
    memset(stream->pairs_alone, 0, sizeof stream->pairs_alone);
    workspace->queue->lap_count = 0;
    queue_clear(workspace->queue, workspace->sums.start, workspace->sums.bytes);
    return true;
}

static size_t findings_bytes(const Stream *stream) {
    return offsetof(Findings, mean_power) + stream->stripe.pair_count * sizeof(float);
}

static void run_list(Stream *stream, const Resident *resident) {
    const Workspace *workspace = &stream->workspace;
    const RateList *list = &stream->list;
    queue_upload(workspace->queue, workspace->findings.start, &stream->findings, findings_bytes(stream));
    queue_upload(workspace->queue, workspace->rates.start, list->rates, list->rate_count * sizeof(Rate));
    queue_upload(workspace->queue, workspace->nodes.start, list->nodes, list->node_count * sizeof(Node));
    queue_upload(workspace->queue, workspace->members.start, list->members,
                 list->member_count * sizeof(Member));
    pipeline_run(resident, workspace, list, stream->findings.bars);
}

// For the stream's stripe, or-ed together.
static uint32_t lengths_alone(Stream *stream) {
    uint32_t lengths = 0;
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        if (stream->pairs_alone[log_length] < stream->stripe.pair_count) continue;
        stream->pairs_alone[log_length] -= stream->stripe.pair_count;
        lengths |= 1U << log_length;
    }
    return lengths;
}

bool stream_start(Stream *stream, Resident *resident, const Stripe *stripe, Error *error) {
    Workspace *workspace = &stream->workspace;
    Findings *findings = &stream->findings;
    stream->stripe = *stripe;
    list_rates(resident, stripe, workspace->arena.bytes, lengths_alone(stream), &stream->list);
    memset(findings, 0, findings_bytes(stream));
    findings->first_pair = stripe->first_pair;
    findings->bars = stripe->bars;
    findings->probe = stripe->probe;
    findings->probed_power = NAN;
    if (resident->floors)
        queue_upload(workspace->queue, workspace->floors.start, resident->shares,
                     resident_update_floors(resident, stripe->bars));
    run_list(stream, resident);
    return queue_check(workspace->queue, error);
}

static bool download_findings(Stream *stream, Error *error) {
    return queue_download(stream->workspace.queue, &stream->findings, stream->workspace.findings.start,
                          findings_bytes(stream), error);
}

static bool is_crowded(const Stream *stream) {
    return !stream->findings.imprecise && stream->findings.proposal_count > proposal_room(&stream->workspace);
}

// Notes a shared run's suspects, which are those that reach `least`, and gives its other pairs the mean power
// of their node. Returns how many suspects it has.
static uint32_t sort_out_members(Stream *stream, const Run *run, Bars least) {
    const Node *node = stream->list.nodes + run->first_node;
    uint32_t suspects = 0;
    for (uint32_t i = 0; i < run->rate_count; i++) {
        const Member *member = &stream->list.members[run->first_rate + i];
        while (i >= node[1].first_member) node++;
        for (int sign = 0; sign < 2; sign++) {
            if (member->pair[sign] == NO_PAIR) continue;
            uint32_t place = member->pair[sign] - stream->stripe.first_pair;
            float lag = member->lag_ceiling[sign];
            bool cleared =
                member->spike_ceiling[sign] < least.spike && (lag == 0 || lag < least.autocorrelation);
            stream->is_suspect[place] = !cleared;
            stream->findings.mean_power[place] = cleared ? node->mean_power[sign] : 0;
            suspects += !cleared;
        }
    }
    return suspects;
}

static bool screen_suspects(Stream *stream, const Resident *resident, Bars earlier, Error *error) {
    const Workspace *workspace = &stream->workspace;
    RateList *list = &stream->list;
    if (list->node_count == 0 || stream->findings.imprecise || is_crowded(stream)) return true;
    if (!queue_download(workspace->queue, list->nodes, workspace->nodes.start,
                        list->node_count * sizeof(Node), error) ||
        !queue_download(workspace->queue, list->members, workspace->members.start,
                        list->member_count * sizeof(Member), error))
        return false;
    PairSet thresholds = resident_set(resident);
    Bars least = {
        .spike = fminf(fmaxf(stream->findings.bars.spike, earlier.spike), thresholds.spike_thresh),
        .autocorrelation = fminf(fmaxf(stream->findings.bars.autocorrelation, earlier.autocorrelation),
                                 thresholds.autocorr_thresh),
    };
    memset(stream->is_suspect, 0, stream->stripe.pair_count * sizeof(bool));
    for (const Run *run = list->runs; run < list->runs + list->run_count; run++)
        if (run->node_count > 0 && sort_out_members(stream, run, least) > run->groups.pair_count * 3 / 4)
            stream->pairs_alone[run->log_length] = STRIPES_ALONE * stream->stripe.pair_count;
    list_suspects(resident, &stream->stripe, stream->is_suspect, list);
    if (list->run_count == 0) return true;
    run_list(stream, resident);
    return download_findings(stream, error);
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

bool stream_finish(Stream *stream, Resident *resident, Bars earlier, StripeOutput *output, Error *error) {
    const Findings *findings = &stream->findings;
    if (!download_findings(stream, error) || !screen_suspects(stream, resident, earlier, error)) return false;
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
    DeviceBuffer *buffers[] = {&workspace->arena,   &workspace->sums,  &workspace->floors,  &workspace->rates,
                               &workspace->members, &workspace->nodes, &workspace->findings};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_release(workspace->queue->device, buffers[i]);
    queue_close(workspace->queue);
    workspace->queue = NULL;
}
