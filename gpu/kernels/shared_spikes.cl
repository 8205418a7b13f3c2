// Clears a group's spikes from its node's cells: see client/sift/interpolation.h.
#include "gpu/kernels/nodes.h"

enum {
    BINS_A_THREAD = ENVELOPE_BINS / 256,
    ENVELOPE_TILE = ENVELOPE_BINS + ENVELOPE_WEIGHTS - 1,
    MOST_BRIGHT_BINS = 256, // with more in one block, the whole group is suspect
};

// Taps lie as [spectrum in the set][lane][tap][member].
DEVICE_FUNCTION uint32_t first_tap(const NodeSet *set, uint32_t taps, uint32_t spectrum_in_set,
                                   uint32_t lane) {
    return (spectrum_in_set * (set->in_half + 1) + lane) * taps * set->member_count;
}

KERNEL(256)
make_taps(NodeSet set, BUFFER(const Interpolator, interpolator), BUFFER(Member, members),
          BUFFER(float2, taps)) {
    OPEN(interpolator), OPEN(members), OPEN(taps);
    uint32_t member = thread_in_grid() % set.member_count, row = thread_in_grid() / set.member_count;
    uint32_t m = row % interpolator->taps, lane = row / interpolator->taps & set.in_half,
             spectrum_in_set = row / interpolator->taps >> set.in_half;
    if (spectrum_in_set >> set.log_spectra) return;
    uint64_t size = members[member].chirp;
    uint32_t node = (uint32_t)((size - set.least_chirp + set.spacing / 2) / set.spacing);
    Alignment alignment = align_taps(interpolator, chirp_past_node(&set, size, node, lane), set.log_length,
                                     set.first_spectrum + spectrum_in_set);
    Sample tap = interpolation_tap(interpolator, alignment, m);
    taps[thread_in_grid()] = make_float2(tap.re, tap.im);
}

// One block's part of one spectrum of one node.
typedef struct {
    uint32_t node, spectrum_in_set, first_bin;
    uint32_t first_member, member_count;
    uint32_t tap_count;
    float mean, error; // of the powers, and of an interpolated amplitude
    float bar;         // the least spike that matters
    GLOBAL const float2 *cells;
    GLOBAL const float2 *taps;
} Stretch;

DEVICE_FUNCTION float interpolated_power(const NodeSet *set, const Stretch *at, uint32_t first_cell,
                                         uint32_t member, uint32_t lane) {
    GLOBAL const float2 *tap = at->taps + first_tap(set, at->tap_count, at->spectrum_in_set, lane) + member;
    float2 sum = make_float2(0, 0);
#pragma unroll 11
    for (uint32_t m = 0; m < at->tap_count; m++, tap += set->member_count) {
        float2 cell = lane_of_point(set, at->cells[(first_cell + m) & (2 * set->length - 1)], lane);
        float2 product = complex_product(*tap, cell);
        sum = make_float2(sum.x + product.x, sum.y + product.y);
    }
    return square_of(sum) * set->unit;
}

// The powers of a bin's two cells, in each lane.
DEVICE_FUNCTION void cell_powers(const NodeSet *set, float4 cells, float2 *powers) {
    EACH_LANE(lane, *set)
    powers[lane] =
        make_float2(square_of(lane_of_point(set, make_float2(cells.x, cells.y), lane)) * set->unit,
                    square_of(lane_of_point(set, make_float2(cells.z, cells.w), lane)) * set->unit);
}

// The even cell's Q (see client/sift/lag_bound.h) is the real part of a point, and the odd one's the
// imaginary.
DEVICE_FUNCTION void begin_lags(const NodeSet *set, const Stretch *at, uint32_t bin, const float2 *powers,
                                GLOBAL float2 *points, GLOBAL NodeSummary *summaries) {
    uint32_t edge = edge_cells(set->spacing, set->length, set->first_spectrum + at->spectrum_in_set);
    float scale = surely_silent(at->mean) ? 0 : LAG_SCALE / at->mean;
    float2 lanes[2];
    EACH_LANE(lane, *set) {
        lanes[lane] = make_float2(powers[lane].x * scale - LAG_SCALE, powers[lane].y * scale - LAG_SCALE);
        if (2 * min(bin, set->length - 1 - bin) <= edge)
            atomic_add_float(&summaries[summary_index(set, at->node, at->spectrum_in_set, lane)].edge,
                             square_of(lanes[lane]) / (LAG_SCALE * LAG_SCALE));
    }
    points[bin] = point_of_lanes(set, lanes);
    if (!set->in_half) points[set->length + bin] = make_float2(0, 0);
}

// Lists those of the thread's bins whose envelope reaches the limit, as twice the place in the tile plus the
// lane.
DEVICE_FUNCTION void list_bright_bins(const NodeSet *set, LOCAL const float4 *tile, float limit,
                                      uint32_t lane, LOCAL uint32_t *bright, LOCAL uint32_t *bright_count) {
    float sums[BINS_A_THREAD + ENVELOPE_WEIGHTS - 1];
#pragma unroll
    for (uint32_t i = 0; i < BINS_A_THREAD + ENVELOPE_WEIGHTS - 1; i += 4) {
        float4 four = tile[thread_in_block() + i / 4];
        sums[i] = four.x, sums[i + 1] = four.y, sums[i + 2] = four.z, sums[i + 3] = four.w;
    }
#pragma unroll
    for (uint32_t i = 0; i < BINS_A_THREAD; i++) {
        float envelope = 0;
#pragma unroll
        for (uint32_t j = 0; j < ENVELOPE_WEIGHTS; j++) envelope += set->weights[j] * sums[i + j];
        if (envelope < limit) continue;
        uint32_t index = atomic_count(bright_count, 1U);
        if (index < MOST_BRIGHT_BINS) bright[index] = 2 * (BINS_A_THREAD * thread_in_block() + i) + lane;
    }
}

// Interpolates the bin of one pair that starts at that cell. If it matters, the pair's own transform will
// bear out whatever this adds to the bar.
DEVICE_FUNCTION void try_bin(const NodeSet *set, const Stretch *at, uint32_t first_cell, uint32_t member,
                             uint32_t lane, GLOBAL const Interpolator *interpolator, GLOBAL Member *members,
                             GLOBAL Findings *findings) {
    float amplitude = sqrtf(interpolated_power(set, at, first_cell, member, lane));
    float most = amplitude + at->error,
          least = fmaxf(amplitude * (1 - HALF_PRECISION_RELATIVE) - at->error, 0);
    float ceiling = most * most / at->mean;
    if (!(ceiling < BRIGHTEST_CLEARED)) ceiling = INFINITY;
    if (ceiling < at->bar) return;
    uint32_t pair = members[member].pair[sign_in_lane(set, lane)];
    raise_ceiling(&members[member].spike_ceiling[sign_in_lane(set, lane)], ceiling);
    Alignment alignment =
        align_taps(interpolator, chirp_past_node(set, members[member].chirp, at->node, lane), set->log_length,
                   set->first_spectrum + at->spectrum_in_set);
    // Bin 0 is never a spike.
    if (pair != NO_PAIR && first_cell != alignment.first_cell && surely_audible(at->mean) &&
        isfinite(ceiling))
        raise_to(&findings->bars.spike, least * least / at->mean);
}

// The spot check goes through the same cells and taps as the bright bins.
DEVICE_FUNCTION void probe_cells(const NodeSet *set, const Stretch *at,
                                 GLOBAL const Interpolator *interpolator, GLOBAL Member *members,
                                 GLOBAL Findings *findings) {
    Probe probe = findings->probe;
    if (probe.spectrum != set->first_spectrum + at->spectrum_in_set) return;
    for (uint32_t i = thread_in_block(); i < at->member_count << set->in_half; i += 256) {
        uint32_t member = at->first_member + (i >> set->in_half), lane = i & set->in_half;
        if (members[member].pair[sign_in_lane(set, lane)] != probe.pair) continue;
        Alignment alignment =
            align_taps(interpolator, chirp_past_node(set, members[member].chirp, at->node, lane),
                       set->log_length, probe.spectrum);
        findings->probed_power =
            interpolated_power(set, at, alignment.first_cell + 2 * probe.bin, member, lane);
    }
}

// A block's tile starts at its first bin, and its envelopes lie half their width further on. With
// autocorrelations it also fills in the points of their transform.
KERNEL(256)
bound_spikes(NodeSet set, BUFFER(const float2, cells), BUFFER(const float2, taps),
             BUFFER(const Interpolator, interpolator), BUFFER(const float, means), BUFFER(Member, members),
             BUFFER(Node, nodes), BUFFER(Findings, findings), BUFFER(float2, lag_points),
             BUFFER(NodeSummary, summaries)) {
    OPEN(cells), OPEN(taps), OPEN(interpolator), OPEN(means), OPEN(members), OPEN(nodes), OPEN(findings);
    OPEN(lag_points), OPEN(summaries);
    SHARED float4 tiles[2][ENVELOPE_TILE / 4];
    SHARED float scratch[256], bar[1];
    SHARED uint32_t bright[MOST_BRIGHT_BINS], bright_count;
    uint32_t thread = thread_in_block(), transform = block_in_grid() >> (set.log_length - LOG_ENVELOPE_BINS);
    Stretch at;
    at.node = set.first_node + (transform >> set.log_spectra);
    at.spectrum_in_set = transform & ((1 << set.log_spectra) - 1);
    at.first_bin = block_in_grid() * ENVELOPE_BINS & (set.length - 1);
    at.first_member = nodes[at.node].first_member;
    at.member_count = nodes[at.node + 1].first_member - at.first_member;
    at.tap_count = interpolator->taps;
    at.mean = spectrum_mean(&set, means, at.spectrum_in_set);
    at.error = amplitude_error(interpolator, set.length, at.mean, set.cell_error * sqrtf(at.mean));
    at.cells = cells + 2 * transform * set.length;
    at.taps = taps;

    float4 loaded[BINS_A_THREAD + 1];
#pragma unroll
    for (uint32_t i = 0; i <= BINS_A_THREAD; i++)
        if (thread + 256 * i < ENVELOPE_TILE)
            loaded[i] =
                ((GLOBAL const float4 *)at.cells)[(at.first_bin + thread + 256 * i) & (set.length - 1)];
    float sums[2] = {0, 0};
#pragma unroll
    for (uint32_t i = 0; i <= BINS_A_THREAD; i++) {
        if (thread + 256 * i >= ENVELOPE_TILE) break;
        float2 powers[2];
        cell_powers(&set, loaded[i], powers);
        EACH_LANE(lane, set) {
            ((LOCAL float *)tiles[lane])[thread + 256 * i] = powers[lane].x + powers[lane].y;
            if (i < BINS_A_THREAD) sums[lane] += powers[lane].x + powers[lane].y;
        }
        if (i < BINS_A_THREAD && set.kept_nodes)
            begin_lags(&set, &at, at.first_bin + thread + 256 * i, powers,
                       lag_points + 2 * transform * set.length, summaries);
    }
    if (thread == 0)
        bright_count = 0,
        *bar = fminf(read_bar(&findings->bars.spike), fminf(set.spike_thresh, BRIGHTEST_CLEARED));
    block_barrier();
    at.bar = *bar;

    float limit = surely_silent(at.mean) ? INFINITY : spike_limit(at.bar, at.mean, at.error);
    if (set.in_half && !(at.mean > FAINTEST_IN_HALF)) limit = 0;
    EACH_LANE(lane, set) {
        list_bright_bins(&set, tiles[lane], limit, lane, bright, &bright_count);
        float sum = block_sum(scratch, sums[lane]) / (float)(2 << set.log_samples);
        if (thread == 0) atomic_add_float(&nodes[at.node].mean_power[sign_in_lane(&set, lane)], sum);
    }

    bool swamped = bright_count > MOST_BRIGHT_BINS;
    for (uint32_t i = thread; i < (swamped ? set.in_half + 1 : bright_count) * at.member_count; i += 256) {
        uint32_t member = at.first_member + i % at.member_count, which = i / at.member_count;
        if (swamped)
            raise_ceiling(&members[member].spike_ceiling[sign_in_lane(&set, which)], INFINITY);
        else
            try_bin(&set, &at, 2 * (at.first_bin + bright[which] / 2), member, bright[which] % 2,
                    interpolator, members, findings);
    }
    if (at.first_bin == 0) probe_cells(&set, &at, interpolator, members, findings);
}
