// Clears the autocorrelations of the rates between nodes: see client/sift/lag_bound.h.
#include "gpu/kernels/nodes.h"

enum {
    MOST_BRIGHT_LAGS = 1024, // a block's further ones make all the rates between their nodes suspect
    THREADS_A_LAG = 4,       // which share the rates of one that is bright
    NODE_BEFORE = LAG_TAPS / 2 - 1,
};

// Every spectrum is taken to have a lag this bright, which spares most threads a visit to its summary.
#define USUAL_BRIGHTEST_LAG 5.0f
// Noise has 1 and signals more, so a transform with less than this is not to be believed.
#define LEAST_LAG_VARIANCE 0.5f

// Lags lie as [node, round the ring][spectrum in the set][delay], each the points U and V.
DEVICE_FUNCTION uint32_t lag_index(const NodeSet *set, uint32_t place_in_ring, uint32_t spectrum_in_set,
                                   uint32_t delay) {
    if (place_in_ring >= set->kept_nodes) place_in_ring -= set->kept_nodes;
    return ((place_in_ring << set->log_spectra) + spectrum_in_set) * (set->length / 2) + delay;
}

// Parts the transform of the even and odd cells into E and O, and those into U and V.
KERNEL(256)
part_lags(NodeSet set, BUFFER(const float2, points), BUFFER(float4, lags), BUFFER(NodeSummary, summaries)) {
    OPEN(points), OPEN(lags), OPEN(summaries);
    SHARED float scratch[256];
    uint32_t first = block_in_grid() * 256 * DELAYS_A_THREAD, transform = first >> (set.log_length - 1);
    uint32_t node = set.first_node + (transform >> set.log_spectra),
             spectrum_in_set = transform & ((1 << set.log_spectra) - 1);
    uint32_t first_delay = (first & (set.length / 2 - 1)) + thread_in_block();
    points += 2 * transform * set.length;
    float2 ahead[DELAYS_A_THREAD], behind[DELAYS_A_THREAD];
#pragma unroll
    for (uint32_t i = 0; i < DELAYS_A_THREAD; i++) {
        ahead[i] = points[first_delay + 256 * i];
        behind[i] = points[-(first_delay + 256 * i) & (2 * set.length - 1)];
    }
    float squares[2] = {0, 0}, brightest[2] = {0, 0},
          unit = 0.25f / (LAG_SCALE * sqrtf((float)set.length / 2));
#pragma unroll
    for (uint32_t i = 0; i < DELAYS_A_THREAD; i++) {
        uint32_t delay = first_delay + 256 * i;
        float scale = delay ? unit : 0;
        float2 half_bin = turn_phasor(delay << (30 - set.log_length)), u[2], v[2];
        EACH_LANE(lane, set) {
            float2 a = lane_of_point(&set, ahead[i], lane), b = lane_of_point(&set, behind[i], lane);
            float2 even = make_float2(a.x + b.x, a.y - b.y),
                   odd = complex_product(make_float2(a.y + b.y, b.x - a.x), half_bin);
            u[lane] = make_float2((even.x + odd.x) * scale, (even.y + odd.y) * scale);
            v[lane] = make_float2((even.x - odd.x) * scale, (even.y - odd.y) * scale);
            squares[lane] += square_of(u[lane]) + square_of(v[lane]);
            brightest[lane] = fmaxf(brightest[lane], sqrtf(square_of(u[lane])) + sqrtf(square_of(v[lane])));
        }
        float2 us = point_of_lanes(&set, u), vs = point_of_lanes(&set, v);
        lags[lag_index(&set, node % set.kept_nodes, spectrum_in_set, delay)] =
            make_float4(us.x, us.y, vs.x, vs.y);
    }
    EACH_LANE(lane, set) {
        GLOBAL NodeSummary *summary = &summaries[summary_index(&set, node, spectrum_in_set, lane)];
        if (brightest[lane] > USUAL_BRIGHTEST_LAG) raise_to(&summary->brightest, brightest[lane]);
        float sum = block_sum(scratch, squares[lane]);
        if (thread_in_block() == 0) atomic_add_float(&summary->variance, sum);
    }
}

// Some delays of one spectrum and lane. A "window" is LAG_TAPS nodes, and is for the rates at its middle.
typedef struct {
    uint32_t first_window, spectrum_in_set, lane, first_delay;
    GLOBAL const float4 *lags;
} Delays;

// The limit on |s| at the bar, which is not above 0 where nothing can be cleared, and the error of s.
DEVICE_FUNCTION float2 window_limit(const NodeSet *set, const Delays *at, uint32_t window,
                                    GLOBAL const NodeSummary *summaries) {
    NodeSummary worst = {USUAL_BRIGHTEST_LAG, INFINITY, 0};
    bool believed = true;
#pragma unroll
    for (uint32_t j = 0; j < LAG_TAPS; j++) {
        NodeSummary node = summaries[summary_index(set, window + j, at->spectrum_in_set, at->lane)];
        node.variance /= (float)set->length;
        node.edge = sqrtf(node.edge / (float)set->length);
        believed &= node.variance > LEAST_LAG_VARIANCE && isfinite(node.variance);
        worst = worse_node(worst, node);
    }
    return make_float2(believed ? lag_limit(set->autocorr_bar, worst) - set->lag_error : 0,
                       lag_error(worst) + set->lag_error);
}

DEVICE_FUNCTION void read_lag(const NodeSet *set, const Delays *at, uint32_t place_in_ring, uint32_t delay,
                              float2 *u, float2 *v) {
    float4 both = at->lags[lag_index(set, place_in_ring, at->spectrum_in_set, delay)];
    *u = lane_of_point(set, make_float2(both.x, both.y), at->lane);
    *v = lane_of_point(set, make_float2(both.z, both.w), at->lane);
}

// What turns U, and V, of a node into those of a rate that lies `chirp` past it.
DEVICE_FUNCTION void lag_turns(const NodeSet *set, const Delays *at, uint64_t chirp, uint32_t delay,
                               float2 *u, float2 *v) {
    uint64_t half_shift = shift_of(chirp, set->length / 2, set->first_spectrum + at->spectrum_in_set);
    *u = complex_product(*u, turn_phasor((uint32_t)(-half_shift * delay >> 32)));
    *v = complex_product(*v, turn_phasor((uint32_t)(half_shift * (2 * set->length - delay) >> 32)));
}

// Turns all the window's nodes to the one before its middle, and then interpolates for each rate.
DEVICE_FUNCTION void try_delay(const NodeSet *set, const Delays *at, uint32_t window, uint32_t delay,
                               float2 limit, GLOBAL const LagInterpolator *interpolator,
                               GLOBAL Member *members, GLOBAL const Node *nodes) {
    uint32_t before = window + NODE_BEFORE, place_in_ring = window % set->kept_nodes;
    uint64_t size_before = set->least_chirp + before * set->spacing;
    float2 u[LAG_TAPS], v[LAG_TAPS], quarter_bin = turn_phasor(delay << (30 - set->log_length));
#pragma unroll
    for (uint32_t j = 0; j < LAG_TAPS; j++) {
        read_lag(set, at, place_in_ring + j, delay, &u[j], &v[j]);
        lag_turns(set, at, chirp_past_node(set, size_before, window + j, at->lane), delay, &u[j], &v[j]);
    }
    uint32_t end = nodes[before + 1].first_above;
    for (uint32_t member = nodes[before].first_above + thread_in_block() % THREADS_A_LAG; member < end;
         member += THREADS_A_LAG) {
        uint64_t size = members[member].chirp;
        GLOBAL const float *h = interpolator->taps[lag_position(size - size_before, set->spacing)];
        float2 us = make_float2(0, 0), vs = make_float2(0, 0);
#pragma unroll
        for (uint32_t j = 0; j < LAG_TAPS; j++) {
            us = make_float2(us.x + h[j] * u[j].x, us.y + h[j] * u[j].y);
            vs = make_float2(vs.x + h[j] * v[j].x, vs.y + h[j] * v[j].y);
        }
        lag_turns(set, at, chirp_past_node(set, size, before, at->lane), delay, &us, &vs);
        float sum = fabsf(quarter_bin.x * (us.x + vs.x) - quarter_bin.y * (us.y + vs.y));
        if (sum < limit.x) continue;
        float over_bar = (sum + limit.y) / (limit.x + limit.y);
        raise_ceiling(&members[member].lag_ceiling[sign_in_lane(set, at->lane)],
                      isfinite(sum) ? set->autocorr_bar * fmaxf(over_bar * over_bar, 1) : INFINITY);
    }
}

// `sizes` are the |U| + |V| of a window's nodes.
DEVICE_FUNCTION float lag_envelope(const float *sizes, const float *weights) {
    float first = sizes[NODE_BEFORE], second = sizes[NODE_BEFORE + 1];
    float envelope = fmaxf(first, second) + weights[NODE_BEFORE] * fminf(first, second);
#pragma unroll
    for (uint32_t j = 0; j < LAG_TAPS; j++)
        if (j != NODE_BEFORE && j != NODE_BEFORE + 1) envelope += weights[j] * sizes[j];
    return envelope;
}

// Takes the windows that end among the set's nodes. A thread bounds one delay in all of them, and then the
// block shares out those that are left.
KERNEL(256)
bound_lags(NodeSet set, BUFFER(const float4, lags), BUFFER(const NodeSummary, summaries),
           BUFFER(const LagInterpolator, interpolator), BUFFER(const float, means), BUFFER(Member, members),
           BUFFER(const Node, nodes)) {
    OPEN(lags), OPEN(summaries), OPEN(interpolator), OPEN(means), OPEN(members), OPEN(nodes);
    SHARED float2 limits[MOST_LAG_NODES];
    SHARED int swamped[MOST_LAG_NODES];
    SHARED uint32_t bright[MOST_BRIGHT_LAGS], bright_count;
    uint32_t thread = thread_in_block(), first = (block_in_grid() >> set.in_half) * 256;
    Delays at = {max(set.first_node, (uint32_t)LAG_TAPS - 1) - (LAG_TAPS - 1), first >> (set.log_length - 1),
                 block_in_grid() & set.in_half, first & (set.length / 2 - 1), lags};
    if (surely_silent(spectrum_mean(&set, means, at.spectrum_in_set))) return;
    uint32_t windows = set.first_node + set.node_count - (LAG_TAPS - 1) - at.first_window;
    if (thread < windows) {
        limits[thread] = window_limit(&set, &at, at.first_window + thread, summaries);
        swamped[thread] = !(limits[thread].x > 0);
    }
    if (thread == 0) bright_count = 0;

    float sizes[MOST_LAG_NODES + LAG_TAPS - 1], weights[LAG_TAPS];
    uint32_t place_in_ring = at.first_window % set.kept_nodes;
#pragma unroll
    for (uint32_t i = 0; i < MOST_LAG_NODES + LAG_TAPS - 1; i++) {
        float2 u, v;
        read_lag(&set, &at, place_in_ring + min(i, windows + LAG_TAPS - 2), at.first_delay + thread, &u, &v);
        sizes[i] = sqrtf(square_of(u)) + sqrtf(square_of(v));
    }
#pragma unroll
    for (uint32_t j = 0; j < LAG_TAPS; j++) weights[j] = interpolator->weights[j];
    block_barrier();
#pragma unroll
    for (uint32_t i = 0; i < MOST_LAG_NODES; i++) {
        if (i >= windows || !(limits[i].x > 0) || lag_envelope(sizes + i, weights) < limits[i].x) continue;
        uint32_t index = atomic_count(&bright_count, 1U);
        if (index < MOST_BRIGHT_LAGS)
            bright[index] = i * 256 + thread;
        else
            atomic_highest(&swamped[i], 1);
    }
    block_barrier();

    for (uint32_t i = thread / THREADS_A_LAG; i < min(bright_count, (uint32_t)MOST_BRIGHT_LAGS);
         i += 256 / THREADS_A_LAG) {
        uint32_t window = bright[i] / 256;
        if (!swamped[window])
            try_delay(&set, &at, at.first_window + window, at.first_delay + bright[i] % 256, limits[window],
                      interpolator, members, nodes);
    }
    for (uint32_t i = 0; i < windows; i++) {
        if (!swamped[i]) continue;
        GLOBAL const Node *before = &nodes[at.first_window + i + NODE_BEFORE];
        for (uint32_t member = before->first_above + thread; member < before[1].first_above; member += 256)
            raise_ceiling(&members[member].lag_ceiling[sign_in_lane(&set, at.lane)], INFINITY);
    }
}
