#include "client/cpu/peak_search.h"

#include <string.h>
#include <sys/param.h>

// Flags take longer than a group's own transforms once more than one bin or delay in so many has one.
enum { BINS_A_FLAG = 16, DELAYS_A_FLAG = 4 };

// Under interference, coarse rates clear little. A job gives up on them when they have wasted this share of
// it, and a quarter of what they have saved.
static const double MOST_WASTE = 0.05;

// Below this, noise alone would flag too many delays.
static const float LEAST_USEFUL_LAG_LIMIT = 4;

typedef struct {
    Workspace *space;
    Job *job;
    const Kernels *kernels;
    const LengthPlan *at;
    const Sharing *sharing;
    const Envelope *envelope;
    uint32_t spectrum;
    float mean; // of the spectrum's powers. The cells are scaled to a mean of 1.
    float cell_gain;
    bool negative;

    // In the workspace's room.
    PackedCell *cells;
    uint32_t *packed, *planes, *nodes, *flags;
    bool *suspects; // for each of the job's pairs

    Transform transform; // of the latest node
    NodeSummary summaries[LAG_TAPS];
} PeakSearch;

// Some of the job's pairs, by their places in its list.
typedef struct {
    uint32_t first, end;
} Members;

static size_t lag_room(const LengthPlan *at) {
    return at->autocorrelations ? 4 * plane_words(at->length) + LAG_TAPS * node_words(at->length) : 0;
}

static size_t flag_room(const LengthPlan *at) {
    return at->length / (at->autocorrelations ? DELAYS_A_FLAG : BINS_A_FLAG);
}

size_t peak_search_room(const LengthPlan *at) {
    return (3 * at->length + lag_room(at) + flag_room(at)) * sizeof(uint32_t) + MAX_STRIPE_PAIRS;
}

static Turn member_chirp(const PeakSearch *search, uint32_t member) {
    return pair_chirp(search->job->setup->prepared, search->job->assignment.pairs[member]);
}

static Turn node_chirp(const PeakSearch *search, int32_t node) {
    Turn chirp = coarse_chirp(search->job->assignment.groups, node);
    return search->negative ? -chirp : chirp;
}

// Those from `first` on whose chirps are less than `end` in size.
static Members members_below(const PeakSearch *search, uint32_t first, Turn end) {
    Members members = {first, first};
    while (members.end < search->job->assignment.pair_count &&
           (int64_t)(chirp_size(member_chirp(search, members.end)) - end) < 0)
        members.end++;
    return members;
}

static void suspect_all(PeakSearch *search, Members members) {
    memset(search->suspects + members.first, true, members.end - members.first);
}

static size_t ring_place(int32_t node) {
    return (size_t)(node + LAG_TAPS) % LAG_TAPS;
}

static uint32_t *node_in_ring(const PeakSearch *search, int32_t node) {
    return search->nodes + ring_place(node) * node_words(search->at->length);
}

static PackedCell cell_at(const PeakSearch *search, uint32_t cell) {
    return search->cells[twin_slot(cell, search->at->length, search->kernels->lanes)];
}

static float edge_of(const PeakSearch *search) {
    const uint32_t length = search->at->length,
                   reach = edge_cells(search->job->assignment.groups.width, length, search->spectrum);
    if (reach > length / 2) return INFINITY;
    float sum = 0;
    for (uint32_t cell = -reach; cell != reach; cell++) {
        float excess = cell_power(cell_at(search, cell)) - 1;
        sum += excess * excess;
    }
    return sqrtf(sum / (float)length);
}

static float limit_between(const PeakSearch *search, NodeSummary nodes) {
    const Job *job = search->job;
    return lag_limit(fminf(job->bars.autocorrelation,
                           (float)job->setup->prepared->header->settings.autocorr_thresh),
                     nodes) -
           TWIN_SUM_ERROR;
}

// Makes a coarse rate's cells. Returns the brightest one's power, or infinity if that is too much for them.
static float transform_node(PeakSearch *search, int32_t node) {
    Job *job = search->job;
    Transform *transform = &search->transform;
    *transform = transform_at(search->space, job, search->at, node_chirp(search, node), 1);
    transform->cells = search->cells, transform->cell_gain = search->cell_gain,
    transform->packed = search->packed;
    const Summary summary = search->kernels->transform_twins(transform, search->spectrum);
    if (!(summary.top < BRIGHTEST_CELL)) return INFINITY;
    job->mean_power = further_from_1(job->mean_power, summary.sum / 2 / (float)search->at->length);
    return summary.top;
}

// From the cells in hand. Returns whether it can help to clear anything.
static bool make_node(PeakSearch *search, int32_t node, float brightest) {
    NodeSummary *summary = &search->summaries[ring_place(node)];
    *summary = (NodeSummary){.brightest = INFINITY};
    if (isinf(brightest) || fabsf(drift_of(search->transform.chirp, search->at->length)) < LEAST_NODE_DRIFT)
        return false;
    for (size_t odd = 0; odd < 2; odd++)
        if (!search->kernels->sum_lags(&search->transform, odd,
                                       search->planes + 2 * odd * plane_words(search->at->length)))
            return false;
    *summary = search->kernels->make_node(&search->transform, search->planes, node_in_ring(search, node));
    summary->edge = edge_of(search);
    return limit_between(search, *summary) >= LEAST_USEFUL_LAG_LIMIT;
}

// The cells that the taps need from each of `bins` on. They go where the transforms work.
static const PackedCell *gather_windows(const PeakSearch *search, const uint32_t *bins, size_t count) {
    const uint32_t taps = search->envelope->interpolator.taps, lanes = search->kernels->lanes;
    PackedCell *window = search->space->work;
    for (size_t i = 0; i < count; i++)
        for (uint32_t m = 0; m < taps; m += 2) {
            const PackedCell *even = search->cells + twin_slot(2 * bins[i] + m, search->at->length, lanes);
            *window++ = even[0];
            *window++ = even[lanes * lanes];
        }
    return search->space->work;
}

static Alignment align_member(const PeakSearch *search, uint32_t member, int32_t node) {
    return align_taps(&search->envelope->interpolator,
                      member_chirp(search, member) - node_chirp(search, node),
                      __builtin_ctz(search->at->length), search->spectrum);
}

// The highest power in the windows for each of a vector of members. Spare lanes repeat the last.
static void interpolate_members(const PeakSearch *search, int32_t node, Members members,
                                const PackedCell *windows, size_t count, float *tops) {
    const Interpolator *interpolator = &search->envelope->interpolator;
    _Alignas(64) uint32_t taps[2 * MOST_TAPS * MOST_LANES];
    Alignments alignments;
    for (uint32_t l = 0; l < search->kernels->lanes; l++)
        set_alignment(&alignments, l, align_member(search, MIN(members.first + l, members.end - 1), node));
    search->kernels->fit_taps(interpolator, &alignments, taps);
    search->kernels->interpolate_windows(taps, interpolator->taps, windows, count, tops);
}

static void answer_probe(PeakSearch *search, int32_t node, Members members) {
    Job *job = search->job;
    for (uint32_t member = members.first; member < members.end; member++) {
        if (job->assignment.pairs[member] != job->probe.pair || search->spectrum != job->probe.spectrum)
            continue;
        uint32_t bin = align_member(search, member, node).first_cell / 2 + job->probe.bin;
        float powers[MOST_LANES];
        interpolate_members(search, node, (Members){member, member + 1}, gather_windows(search, &bin, 1), 1,
                            powers);
        job->probed_power = powers[0] * search->mean;
    }
}

// These two return false if they could clear none of the members.
static bool clear_spikes(PeakSearch *search, int32_t node, Members members, float brightest) {
    const Envelope *envelope = search->envelope;
    const uint32_t length = search->at->length;
    if (isinf(brightest)) return false;
    float limit =
        spike_limit(job_spike_bar(search->job), 1,
                    interpolation_error(&envelope->interpolator, length, 1, TWIN_CELL_ERROR, brightest));
    Flags flags = {search->flags, length / BINS_A_FLAG};
    size_t count = search->kernels->scan_envelope(envelope, search->cells, length, limit, flags);
    if (count == flags.room) return false;

    answer_probe(search, node, members);
    const PackedCell *windows = gather_windows(search, flags.items, count);
    for (; members.first < members.end; members.first += search->kernels->lanes) {
        float tops[MOST_LANES];
        interpolate_members(search, node, members, windows, count, tops);
        for (uint32_t l = 0; l < search->kernels->lanes && members.first + l < members.end; l++)
            search->suspects[members.first + l] |= !(tops[l] < limit);
    }
    return true;
}

// The members lie between `node` and the next.
static bool clear_autocorrelations(PeakSearch *search, int32_t node, Members members) {
    LagWindow window = {&search->job->setup->lag_interpolator, search->at->length, search->spectrum,
                        .spacing = node_chirp(search, 1) - node_chirp(search, 0)};
    NodeSummary worst = search->summaries[0];
    for (int32_t j = 0; j < LAG_TAPS; j++) {
        window.nodes[j] = node_in_ring(search, node + 1 - LAG_TAPS / 2 + j);
        worst = worse_node(worst, search->summaries[j]);
    }
    float limit = limit_between(search, worst);
    if (!(limit >= LEAST_USEFUL_LAG_LIMIT)) return false;
    Flags flags = {search->flags, search->at->length / 2 / DELAYS_A_FLAG};
    size_t count = search->kernels->scan_lags(&window, limit, flags);
    if (count == flags.room) return false;

    for (; members.first < members.end; members.first += search->kernels->lanes) {
        Turn chirps[MOST_LANES];
        for (uint32_t l = 0; l < search->kernels->lanes; l++)
            chirps[l] =
                member_chirp(search, MIN(members.first + l, members.end - 1)) - node_chirp(search, node);
        uint32_t lanes = search->kernels->interpolate_lags(&window, chirps, limit, flags, count);
        for (uint32_t l = 0; l < search->kernels->lanes && members.first + l < members.end; l++)
            search->suspects[members.first + l] |= lanes >> l & 1;
    }
    return true;
}

// Counts them in `suspects`.
static bool search_suspects(PeakSearch *search, Members members, uint32_t *suspects) {
    Job *job = search->job;
    for (uint32_t member = members.first;
         member < members.end && job_wants(job, job->assignment.pairs[member]); member++) {
        if (!search->suspects[member]) continue;
        ++*suspects;
        job->pair = job->assignment.pairs[member];
        if (!search_one_spectrum(search->space, job, search->spectrum)) return false;
    }
    return true;
}

// Goes from node to node while that pays. Autocorrelations trail, since they need the nodes beyond them too.
// Leaves in `done` how many members it has finished with.
static bool share_transforms(PeakSearch *search, uint32_t *done) {
    Job *job = search->job;
    const RateGroups groups = job->assignment.groups;
    const uint32_t count = job->assignment.pair_count;
    const bool lags = search->at->autocorrelations;
    double waste_left = MOST_WASTE * count * search->sharing->own_seconds;
    Members group = {0};
    search->cell_gain = search->kernels->pack_samples(&job->setup->tables, search->at->length,
                                                      search->spectrum, search->packed);
    if (!(search->cell_gain <= 1)) return true; // a burst stands too far above the rest for 16 bits
    for (int32_t node = lags ? -LAG_TAPS / 2 : 0;
         *done < count && job_wants(job, job->assignment.pairs[*done]) && waste_left > 0; node++) {
        if (!job_proceed(job)) return false;
        float brightest = transform_node(search, node);
        group = members_below(search, group.end, groups.least + (Turn)(node + 1) * groups.width);
        if (group.first < group.end && !clear_spikes(search, node, group, brightest))
            suspect_all(search, group);
        job_lap(job, STAGE_SPECTRA);

        bool useful = !lags || make_node(search, node, brightest);
        Members ready =
            lags ? members_below(search, *done, coarse_chirp(groups, node + 1 - LAG_TAPS / 2)) : group;
        if (lags && ready.first < ready.end && !clear_autocorrelations(search, node - LAG_TAPS / 2, ready))
            suspect_all(search, ready);
        job_lap(job, STAGE_AUTOCORRELATIONS);

        uint32_t suspects = 0;
        if (!search_suspects(search, ready, &suspects)) return false;
        *done = ready.end;
        if (!useful || 2 * suspects > ready.end - ready.first)
            waste_left -= search->sharing->group_seconds;
        else
            waste_left += (ready.end - ready.first - suspects) * search->sharing->own_seconds / 4;
    }
    return true;
}

bool search_peaks(Workspace *space, Job *job) {
    const Plan *plan = &job->setup->prepared->plan;
    const Pair first = plan->pairs[job->assignment.pairs[0]];
    const LengthPlan *at = &plan->lengths[first.log_length];
    PeakSearch search = {
        .space = space,
        .job = job,
        .kernels = job->setup->kernels,
        .at = at,
        .sharing = &job->setup->sharing[first.log_length],
        .envelope = at->autocorrelations ? &job->setup->lag_envelope : &job->setup->wide_envelope,
        .spectrum = job->part,
        .mean = spectrum_mean(&job->setup->tables, at->length, job->part),
        .negative = first.drift_index < 0,
        .cells = space->room,
    };
    search.flags = search.cells + 3 * at->length + lag_room(at);
    search.packed = search.cells + 2 * at->length;
    search.planes = search.cells + 3 * at->length;
    search.nodes = search.planes + 4 * plane_words(at->length);
    search.suspects = memset(search.flags + flag_room(at), false, job->assignment.pair_count);

    uint32_t done = 0, suspects = 0;
    if (surely_audible(search.mean) && !share_transforms(&search, &done)) return false;
    Members rest = {done, job->assignment.pair_count};
    suspect_all(&search, rest);
    return search_suspects(&search, rest, &suspects);
}
