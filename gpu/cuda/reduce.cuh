// The parallel reduction of a spectrum to its sum and its peak, and the proposals that those make.
#pragma once

#include "gpu/cuda/values.cuh"

template <class Value>
struct Totals {
    float sum[LANES<Value>];
    Value top;

    __device__ void add(const Totals &other) {
        for (int lane = 0; lane < LANES<Value>; lane++) sum[lane] += other.sum[lane];
        top = higher(top, other.top);
    }

    // Adds the totals of the threads whose numbers differ in the bits from `first` up to `end`.
    __device__ void add_across_warp(uint32_t first, uint32_t end) {
        for (uint32_t bit = first; bit < end; bit *= 2) {
            Totals other;
            for (int lane = 0; lane < LANES<Value>; lane++)
                other.sum[lane] = __shfl_xor_sync(WHOLE_WARP, sum[lane], bit);
            other.top = __shfl_xor_sync(WHOLE_WARP, top, bit);
            add(other);
        }
    }

    // Puts each warp's totals where the whole block, all of which must call it, can read them.
    __device__ const Totals *share_with_block() const {
        __shared__ Totals of_warp[WARP];
        if (threadIdx.x % WARP == 0) of_warp[threadIdx.x / WARP] = *this;
        __syncthreads();
        return of_warp;
    }

    __device__ static Totals of_all(const Totals *totals, uint32_t count) {
        Totals all = totals[0];
        for (uint32_t i = 1; i < count; i++) all.add(totals[i]);
        return all;
    }

    // Afterwards the first of every `team` threads has its team's totals. The whole block must call it.
    __device__ void add_across(uint32_t team) {
        add_across_warp(1, min(team, WARP));
        if (team <= WARP) return;
        const Totals *of_warp = share_with_block();
        if (threadIdx.x % team == 0) *this = of_all(of_warp + threadIdx.x / WARP, team / WARP);
    }
};

// One thread's share of a spectrum. Bin 0 counts toward the sum, but is never a peak.
template <class Value, int COUNT>
__device__ inline Totals<Value> totals_of(const Value (&values)[COUNT], bool begins_with_bin_0) {
    Totals<Value> totals;
    Value sum = tree_sum<COUNT>(values);
    for (int lane = 0; lane < LANES<Value>; lane++) totals.sum[lane] = lane_of(sum, lane);
    totals.top = begins_with_bin_0 ? splat<Value>(0) : values[0];
#pragma unroll
    for (int i = 1; i < COUNT; i++) totals.top = higher(totals.top, values[i]);
    return totals;
}

// The thread holds the powers of bins `first`, `first + stride`, and so on.
template <class Value, int COUNT>
__device__ inline void inspect_bins(const BoundSet &set, const Rate &rate, uint32_t spectrum,
                                    const Value (&power)[COUNT], uint32_t first, uint32_t stride) {
    for (int lane = 0; lane < LANES<Value> && first == 0 && set.power; lane++)
        distrust_half_unless(&set, set.findings, lane_of(power[0], lane) * set.unit < BRIGHTEST_IN_HALF);

    if (spectrum != __ldg(&set.findings->probe.spectrum)) return;
    Probe probe = set.findings->probe;
    if (rate.pair[0] != probe.pair && rate.pair[1] != probe.pair) return;
    uint32_t index = (probe.bin - first) / stride;
    if (index >= COUNT || first + index * stride != probe.bin) return;
    Value probed = power[0];
#pragma unroll
    for (uint32_t i = 1; i < COUNT; i++) probed = i == index ? power[i] : probed;
    set.findings->probed_power = lane_of(probed, rate.pair[1] == probe.pair) * set.unit;
}

// Finishes spectra that each lie within one team of threads. The whole block must call it.
template <class Value>
__device__ inline void conclude_in_block(const BoundSet &set, const Rate &rate, uint32_t spectrum,
                                         Totals<Value> totals, uint32_t team) {
    totals.add_across_warp(1, min(team, WARP));
    Totals<Value> of_team = totals;
    totals.add_across_warp(team, WARP);
    const Totals<Value> *of_warp = totals.share_with_block();
    if (threadIdx.x == blockDim.x - 1) {
        totals = Totals<Value>::of_all(of_warp, blockDim.x / WARP);
        for (int lane = 0; lane < LANES<Value>; lane++)
            add_to_mean_power(&set, set.findings, rate.pair[lane], totals.sum[lane]);
    }
    if (threadIdx.x % team != 0) return;
    if (team > WARP) of_team = Totals<Value>::of_all(of_warp + threadIdx.x / WARP, team / WARP);
    for (int lane = 0; lane < LANES<Value>; lane++)
        offer_spike(&set, set.findings, rate.pair[lane], spectrum, of_team.sum[lane],
                    lane_of(of_team.top, lane));
}

// Adds part of a spectrum to its SpectrumSums, for conclude_spectra to finish. `spectrum` counts through
// the set.
template <class Value>
__device__ inline void add_to_sums(const BoundSet &set, size_t spectrum, const Totals<Value> &totals) {
    for (int lane = 0; lane < LANES<Value>; lane++) {
        SpectrumSums &sums = set.sums[spectrum * LANES<Value> + lane];
        atomicAdd(&sums.sum, totals.sum[lane]);
        raise_to(&sums.top, lane_of(totals.top, lane));
    }
}

// `scale` brings the squares to those of a cosine sum of the stored powers.
template <class Value>
__device__ inline void add_to_autocorrelation(const BoundSet &set, size_t spectrum,
                                              const Totals<Value> &totals, float scale) {
    for (int lane = 0; lane < LANES<Value>; lane++) {
        SpectrumSums &sums = set.sums[spectrum * LANES<Value> + lane];
        atomicAdd(&sums.autocorrelation_sum, totals.sum[lane] * scale);
        raise_to(&sums.autocorrelation_top, lane_of(totals.top, lane) * scale);
    }
}
