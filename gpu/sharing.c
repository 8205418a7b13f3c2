#include "gpu/sharing.h"

#include <string.h>
#include <sys/param.h>

enum {
    LAG_HALO = LAG_TAPS / 2, // nodes beyond each end
    POINT_BYTES = 8,
    TAP_ROOM = 4 << 20, // holds the taps of one spectrum for any stripe
    SLICES_A_SET = 2,
    FEWEST_SET_BYTES = 16 << 20, // on a card with a small cache, launches would cost more than it saves
};

// How a run is cut into sets, and what those take of the arena.
typedef struct {
    unsigned log_nodes, log_spectra;
    size_t point_bytes, lag_bytes, summary_bytes;
} SetShape;

bool is_shareable(const LengthPlan *at) {
    return at->spikes && !at->gaussians && !at->triplets && at->pulse_pair_count == 0 &&
           at->length >= (at->autocorrelations ? SHORTEST_SHARED_AUTOCORRELATION : ENVELOPE_BINS);
}

bool may_share(const Device *device, const LengthPlan *at, bool in_half) {
    return !device->shares_nothing && is_shareable(at) &&
           (!in_half || at->length >= device->half_path->shortest_shared_length);
}

static unsigned log_of(size_t count) {
    return 63 - (unsigned)__builtin_clzll(count | 1);
}

static unsigned usual_log_transforms(const Device *device, const LengthPlan *at) {
    return log_of(MAX(SLICES_A_SET * device->slice_bytes, FEWEST_SET_BYTES) / POINT_BYTES / (2 * at->length));
}

static size_t kept_nodes(SetShape shape) {
    return (1U << shape.log_nodes) + LAG_TAPS - 1;
}

// Lags are kept from one set to the next, so their sets have many nodes. Others have many spectra, which
// leaves the last set least empty.
static SetShape shape_of(const LengthPlan *at, unsigned log_transforms, size_t members, size_t nodes) {
    unsigned log_most_spectra =
        log_of(MIN(at->spectra, TAP_ROOM / (members * 2 * MOST_TAPS * sizeof(Sample))));
    unsigned log_lag_nodes = MIN(log_transforms, log_of(MOST_LAG_NODES));
    SetShape shape = {.log_spectra =
                          MIN(log_most_spectra, log_transforms - at->autocorrelations * log_lag_nodes)};
    shape.log_nodes = at->autocorrelations ? log_lag_nodes : log_transforms - shape.log_spectra;
    shape.point_bytes = (size_t)POINT_BYTES * 2 * at->length << (shape.log_nodes + shape.log_spectra);
    if (!at->autocorrelations) return shape;
    shape.lag_bytes = kept_nodes(shape) * POINT_BYTES * at->length << shape.log_spectra;
    shape.summary_bytes = nodes * 2 * sizeof(NodeSummary) << shape.log_spectra;
    return shape;
}

static size_t arena_bytes_of(SetShape shape) {
    return 2 * shape.point_bytes + shape.lag_bytes + TAP_ROOM + shape.summary_bytes;
}

size_t sharing_arena_bytes(const Resident *resident, unsigned log_length) {
    const LengthPlan *at = &resident->prepared->plan.lengths[log_length];
    if (at->pair_count < PAIRS_A_NODE || !may_share(resident->device, at, false)) return 0;
    return arena_bytes_of(shape_of(at, usual_log_transforms(resident->device, at), 1, MOST_NODES));
}

// The largest that fits, or else the smallest.
static SetShape shape_within(const Resident *resident, const Run *run, size_t arena_bytes) {
    const LengthPlan *at = &resident->prepared->plan.lengths[run->log_length];
    size_t members = run->groups.pair_count / 2 + 2;
    for (unsigned log_transforms = usual_log_transforms(resident->device, at);; log_transforms--) {
        SetShape shape = shape_of(at, log_transforms, members, run->node_count);
        if (log_transforms == 0 || arena_bytes_of(shape) <= arena_bytes) return shape;
    }
}

void consider_sharing(const Resident *resident, const Stripe *stripe, size_t arena_bytes, Run *run) {
    const LengthPlan *at = &resident->prepared->plan.lengths[run->log_length];
    // Before there is a bar, every pair would be a suspect.
    if (!may_share(resident->device, at, run->in_half) || !(stripe->bars.spike > 0)) return;
    Run shared = *run;
    shared.groups = rate_groups(resident->prepared, stripe, at->length, shared_reach(at->autocorrelations));
    shared.node_count = shared.groups.count + (at->autocorrelations ? 2 * LAG_HALO : 0);
    if (shared.groups.count > 0 && shared.groups.pair_count >= PAIRS_A_NODE * shared.node_count &&
        arena_bytes_of(shape_within(resident, &shared, arena_bytes)) <= arena_bytes)
        *run = shared;
}

static int32_t first_group(const Run *run) {
    return -(int32_t)(run->node_count - run->groups.count) / 2;
}

void list_nodes(const Run *run, const Member *members, Node *nodes) {
    uint32_t in_group = 0, above = 0;
    for (uint32_t node = 0; node <= run->node_count; node++) {
        int32_t group = first_group(run) + (int32_t)node;
        int64_t chirp = (int64_t)coarse_chirp(run->groups, group);
        while (in_group < run->rate_count && (int32_t)group_of(run->groups, members[in_group].chirp) < group)
            in_group++;
        while (above < run->rate_count && (int64_t)members[above].chirp < chirp) above++;
        nodes[node] = (Node){.first_member = in_group, .first_above = above};
    }
}

// A shared run on its way into a queue.
typedef struct {
    Queue *queue;
    NodeSet set;
    SetShape shape;
    uint32_t node_count, tap_count;
    DeviceAddress samples, half_tables, means, interpolator, lag_interpolator, members, nodes, findings;
    DeviceAddress cells, lag_points, lags, taps, summaries;
} SharedRun;

#define LAUNCH(run, kernel, threads, ...)                                                                    \
    queue_launch((run)->queue,                                                                               \
                 &(Launch){KERNEL_##kernel, grid_for(threads), &(run)->set, sizeof(NodeSet), {__VA_ARGS__}})

static void run_set(const SharedRun *run) {
    const NodeSet *set = &run->set;
    Turn sign = set->negative ? (Turn)-1 : 1;
    Transforms transforms = {
        .log_length = set->log_length + 1,
        .log_points = log_of(run->shape.point_bytes / POINT_BYTES),
        .count = set->node_count << set->log_spectra,
        .in_half = set->in_half,
        .points = run->cells,
        .work = run->lag_points,
        .samples = run->samples,
        .first_chirp = sign * (set->least_chirp + set->first_node * set->spacing),
        .chirp_step = sign * set->spacing,
        .first_spectrum = set->first_spectrum,
        .log_spectra = set->log_spectra,
        .half_tables = run->half_tables,
    };
    size_t bins = (size_t)transforms.count * set->length;
    queue_transform(run->queue, transforms);
    LAUNCH(run, bound_spikes, bins / ENVELOPE_BINS * KERNEL_THREADS, run->cells, run->taps, run->interpolator,
           run->means, run->members, run->nodes, run->findings, run->lag_points, run->summaries);
    queue_lap(run->queue, STAGE_SPECTRA);
    if (!set->kept_nodes) return;

    transforms.points = run->lag_points;
    transforms.work = run->cells;
    transforms.samples = (DeviceAddress){0};
    queue_transform(run->queue, transforms);
    LAUNCH(run, part_lags, bins / 2 / DELAYS_A_THREAD, run->lag_points, run->lags, run->summaries);
    if (set->first_node + set->node_count >= LAG_TAPS)
        LAUNCH(run, bound_lags, (size_t)set->length / 2 << set->log_spectra << set->in_half, run->lags,
               run->summaries, run->lag_interpolator, run->means, run->members, run->nodes);
    queue_lap(run->queue, STAGE_AUTOCORRELATIONS);
}

// One sign, or both as lanes, of the set's spectra.
static void run_all_nodes(SharedRun *run) {
    NodeSet *set = &run->set;
    LAUNCH(run, make_taps, (size_t)set->member_count * run->tap_count << set->log_spectra << set->in_half,
           run->interpolator, run->members, run->taps);
    if (set->kept_nodes) queue_clear(run->queue, run->summaries, run->shape.summary_bytes);
    for (set->first_node = 0; set->first_node < run->node_count; set->first_node += set->node_count) {
        set->node_count = MIN(1U << run->shape.log_nodes, run->node_count - set->first_node);
        run_set(run);
    }
}

static NodeSet first_set(const Resident *resident, const Run *run, SetShape shape, Bars bars) {
    const LengthPlan *at = &resident->prepared->plan.lengths[run->log_length];
    PairSet workunit = resident_set(resident);
    return (NodeSet){
        .least_chirp = coarse_chirp(run->groups, first_group(run)),
        .spacing = run->groups.width,
        .log_spectra = shape.log_spectra,
        .length = at->length,
        .log_length = run->log_length,
        .log_samples = workunit.log_samples,
        .member_count = run->rate_count,
        .in_half = run->in_half,
        .kept_nodes = at->autocorrelations ? (uint32_t)kept_nodes(shape) : 0,
        .unit = run->in_half ? half_unit(run->log_length) : 1 / (float)at->length,
        .cell_error = run->in_half ? HALF_CELL_ERROR : SINGLE_CELL_ERROR,
        .lag_error = run->in_half ? HALF_LAG_ERROR : SINGLE_LAG_ERROR,
        .spike_thresh = workunit.spike_thresh,
        .autocorr_bar = fminf(bars.autocorrelation, workunit.autocorr_thresh),
    };
}

void run_shared(const Resident *resident, const Workspace *workspace, const Run *run, Bars bars) {
    const LengthPlan *at = &resident->prepared->plan.lengths[run->log_length];
    const Envelope *envelope = &resident->bounds.envelopes[at->autocorrelations];
    SetShape shape = shape_within(resident, run, workspace->arena.bytes);
    DeviceAddress bounds = resident->device_bounds.start, free_space = workspace->arena.start;
    SharedRun shared = {
        .queue = workspace->queue,
        .set = first_set(resident, run, shape, bars),
        .shape = shape,
        .node_count = run->node_count,
        .tap_count = envelope->interpolator.taps,
        .samples = resident->samples.start,
        .half_tables = resident->half_tables.start,
        .means = resident->spectrum_means.start,
        .interpolator =
            address_plus(bounds, (size_t)((const char *)envelope - (const char *)&resident->bounds)),
        .lag_interpolator = address_plus(bounds, offsetof(SharedBounds, lags)),
        .members = address_plus(workspace->members.start, run->first_rate * sizeof(Member)),
        .nodes = address_plus(workspace->nodes.start, run->first_node * sizeof(Node)),
        .findings = workspace->findings.start,
    };
    shared.cells = carve(&free_space, shape.point_bytes);
    shared.lag_points = carve(&free_space, shape.point_bytes);
    shared.lags = carve(&free_space, shape.lag_bytes);
    shared.taps = carve(&free_space, TAP_ROOM);
    shared.summaries = shape.summary_bytes ? free_space : shared.taps;
    NodeSet *set = &shared.set;
    memcpy(set->weights, envelope->weights, sizeof set->weights);
    for (; set->first_spectrum < at->spectra; set->first_spectrum += 1U << set->log_spectra)
        for (set->negative = 0; set->negative < 2 - set->in_half; set->negative++) run_all_nodes(&shared);
}
