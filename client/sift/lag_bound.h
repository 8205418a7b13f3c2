// Autocorrelations at many rates from the transforms at a few, the "nodes": the coarse rates of groups whose
// reach is LAG_REACH, and LAG_TAPS / 2 more beyond each end.
//
// Let Q be a spectrum's powers over their mean, less 1. The cosine sum for delay d, in standard deviations,
// is
//
//     s = Re(exp(i pi d / 2L) E),   E = sum of Q[b] exp(i pi b d / L) / sqrt(L / 2),
//
// and its peak_power is s^2 / (2 + variance / 2), where the variance is the mean of s^2 over the delays.
//
// E is the samples' circular correlation at a lag of d / 2 samples. That has two parts: U, from the samples
// that lie d / 2 apart, and V, from those that wrap round. The same sum O over the odd cells (see
// interpolation.h), at b + 1/2, is U - V, so a node gives both. A rate that shifts the bins by `shift` turns
// U by exp(-i pi shift d / L), and V by that and exp(2 pi i shift). What is left of each varies slowly. At a
// lag of a share t of the spectrum it is a sum over 1 - t of it, in which a drift D is a tone of D t cycles.
// So it has no more than t (1 - t) / 2, or 3/32, cycles for each unit of drift, and nodes 4 apart sample it
// amply. Hence, with a windowed sinc h,
//
//     E = sum over the nodes of h exp(-i pi shift d / L) (U + V exp(2 pi i shift)),
//
// and |s| is at most the sum of |h| (|U| + |V|), which clears nearly every delay without any phases.
//
// Three things are allowed for, in lag_limit:
// - h is wrong by a small share of the nodes' magnitudes, and those are capped.
// - For odd d the cosine changes sign at bin 0, and a shift moves power across that edge. A line there adds
// twice its
//   power to the error, so the error is bounded from the powers near the edge.
// - The variance is known only at the nodes. Noise gives 1 and steady signals more. What lowers it, such as a
//   click or a sweep, does so over many nodes; if one shows it, only 0 is assumed.
#pragma once

#include "client/sift/interpolation.h"

enum {
    LAG_TAPS = 10,
    LAG_POSITIONS = 256,
    SHORTEST_SHARED_AUTOCORRELATION = 16384, // a shorter one's variance is too unsteady
};

#define LAG_REACH 2.0f
#define BRIGHTEST_LAG 8.0f // a node with a larger |U| + |V| clears nothing

// For the rates between two nodes, which are taps LAG_TAPS / 2 - 1 and LAG_TAPS / 2. Has no pointers.
typedef struct {
    float taps[LAG_POSITIONS + 1][LAG_TAPS]; // h, from the first of the two nodes to the second
    // |s| is at most the larger of those two nodes' |U| + |V|, plus the lesser times its weight, plus each of
    // the other nodes' times theirs.
    float weights[LAG_TAPS];
} LagInterpolator;

#ifndef __OPENCL_VERSION__
void lag_interpolator_init(LagInterpolator *interpolator);
#endif

// The row of taps for a rate that lies `chirp` past a node, when nodes are `spacing` apart. Both are sizes.
DEVICE_INLINE uint32_t lag_position(uint64_t chirp, uint64_t spacing) {
    return (uint32_t)((float)chirp / (float)spacing * LAG_POSITIONS + 0.5f);
}

// The cells to either side of bin 0 that make up a node's `edge`. Past L / 2 the spectrum is better not
// shared.
DEVICE_INLINE uint32_t edge_cells(uint64_t spacing, uint32_t length, uint32_t spectrum) {
    return (uint32_t)(LAG_TAPS * drift_of(spacing, length) * ((float)spectrum + 0.5f)) + MOST_TAPS;
}

// Of one spectrum at one node, over all delays from 1 on.
typedef struct {
    float brightest; // the largest |U| + |V|
    float variance;  // the mean of (|U|^2 + |V|^2) / 2
    float edge;      // the root of the sum of Q^2 / L over the edge's cells
} NodeSummary;

DEVICE_INLINE NodeSummary worse_node(NodeSummary a, NodeSummary b) {
    NodeSummary worse = {fmaxf(a.brightest, b.brightest), fminf(a.variance, b.variance),
                         fmaxf(a.edge, b.edge)};
    return worse;
}

// How far an interpolated s may be from the true one. `nodes` is the worst of those that it is made from.
DEVICE_INLINE float lag_error(NodeSummary nodes) {
    return 0.025f * nodes.brightest + 3 * nodes.edge;
}

// No autocorrelation reaches `bar` while |s|, or its bound, stays below this. A screen takes off its own
// rounding.
DEVICE_INLINE float lag_limit(float bar, NodeSummary nodes) {
    float least_variance = nodes.variance > 0.95f ? 0.9f : 0;
    if (!(nodes.brightest <= BRIGHTEST_LAG)) return 0;
    return sqrtf(fmaxf(bar, 0) * (2 + least_variance / 2)) - lag_error(nodes);
}
