// The pulse screen: shares out tiles and groups of folds (see gpu/cuda/fold_layout.h), and sends the high
// scores.
#include "client/sift/fold_scales.h"
#include "gpu/cuda/fold_group.cuh"

namespace {

constexpr uint32_t LAYING_THREADS = 384;

// One thread's column of one tile.
template <class Value>
struct TileColumn {
    uint32_t rate, segment, column;
    float mean[LANES<Value>];

    __device__ TileColumn(const BoundSet &set, const FoldLayout &layout, uint32_t tile) {
        uint32_t log_tiles = layout.log_row - layout.log_columns, segment_in_set = tile >> log_tiles;
        rate = segment_in_set / set.segment_count;
        segment = segment_in_set % set.segment_count;
        column = ((tile & ((1 << log_tiles) - 1)) << layout.log_columns) + in_tile(layout);
        for (int lane = 0; lane < LANES<Value>; lane++)
            mean[lane] =
                set.means[((size_t(segment_in_set) << layout.log_row) + column) * LANES<Value> + lane];
    }

    __device__ static uint32_t in_tile(const FoldLayout &layout) {
        return threadIdx.x & ((1 << layout.log_columns) - 1);
    }

    __device__ uint32_t pair(const BoundSet &set, int lane) const {
        return __ldg(&set.rates[rate].pair[set.in_half ? lane : 0]);
    }

    __device__ uint32_t bin(const BoundSet &set, int lane) const {
        return set.in_half ? bin_in_column(&set, column) : column * LANES<Value> + lane;
    }
};

// With the tile's other threads, of which there are `threads`, copies the column as power / mean - 1.
template <int AT_ONCE, class Stored, class Value>
__device__ void copy_column(const BoundSet &set, const FoldLayout &layout, const TileColumn<Value> &own,
                            uint32_t threads, Value *copy) {
    const Stored *power =
        static_cast<const Stored *>(set.power) + own.column +
        ((size_t(own.rate) * set.spectra + first_of_segment(&set, own.segment)) << layout.log_row);
    constexpr int LAST = LANES<Value> - 1;
    float first_scale = set.unit / own.mean[0], last_scale = set.unit / own.mean[LAST];
    int n = set.segment_length, sharers = threads >> layout.log_columns, row = 1 << layout.log_row;
    int sharer = threadIdx.x % threads >> layout.log_columns;
#pragma unroll 1
    for (int first = sharer * AT_ONCE; first < n; first += sharers * AT_ONCE) {
        const Stored *from = power + first * row;
        Stored values[AT_ONCE];
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++) values[i] = __ldcg(from + min(i, n - 1 - first) * row);
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++) {
            Value point = from_lanes<Value>(lane_of(values[i], 0) * first_scale - 1,
                                            lane_of(values[i], LAST) * last_scale - 1);
            if (i < n - first) copy[first + i] = point;
        }
    }
    for (int i = sharer; i < TILE_PADDING; i += sharers) copy[n + i] = splat<Value>(0);
}

// Odd numbers of loads at once keep the threads of one column out of each other's banks.
template <TileKind TILES, class Value>
__device__ void fill_column(const BoundSet &set, const FoldLayout &layout, const TileColumn<Value> &own,
                            uint32_t threads, Value *copy) {
    if constexpr (LANES<Value> == 2)
        if (!set.in_half) return copy_column<17, float2>(set, layout, own, threads, copy);
    copy_column<TILES == TILES_SHARED ? 33 : 17, Value>(set, layout, own, threads, copy);
}

template <class Value>
__device__ float pulse_slack(const BoundSet &set, float mean) {
    Precision precision = set.precision;
    if (LANES<Value> == 2) precision.relative = HALF_PRECISION_RELATIVE;
    return bin_slack(precision, mean) + set.fold_scale_error;
}

// Scores below these are not worth sending.
template <class Value>
__device__ Value least_scores(const BoundSet &set, const TileColumn<Value> &own) {
    float bar = fminf(read_bar(&set.findings->bars.pulse), 1), least[LANES<Value>];
    for (int lane = 0; lane < LANES<Value>; lane++) {
        bool searched =
            own.pair(set, lane) != NO_PAIR && own.bin(set, lane) != 0 && !surely_silent(own.mean[lane]);
        least[lane] = searched ? bar - pulse_slack<Value>(set, own.mean[lane]) : NAN; // which nothing reaches
    }
    return from_lanes<Value>(least[0], least[LANES<Value> - 1]);
}

// Sends the group for each column and lane in which it scores high. Returns the new least scores.
template <class Value>
__device__ __forceinline__ Value offer_group(const BoundSet &set, const FoldLayout &layout,
                                             TileColumn<Value> own, FoldGroup group, Value scores) {
    for (uint32_t bit = 1 << layout.log_columns; bit < WARP; bit *= 2)
        scores = higher(scores, __shfl_xor_sync(WHOLE_WARP, scores, bit));
    Value least = least_scores(set, own);
    bool sends = threadIdx.x % WARP >> layout.log_columns == 0;
#pragma unroll
    for (int lane = 0; lane < LANES<Value>; lane++) {
        float score = lane_of(scores, lane), mean = own.mean[lane];
        if (!sends || !(score >= lane_of(least, lane))) continue;
        distrust_half_unless(&set, set.findings, isfinite(score));
        Place place{PULSE, own.pair(set, lane), own.bin(set, lane), own.segment, group_code(group)};
        float slack = pulse_slack<Value>(set, mean) * fmaxf(score, 1);
        offer(&set, set.findings, ranked_proposal(place, score, slack, 1), &set.findings->bars.pulse, mean);
    }
    return least;
}

// At least the column's excess: see client/sift/fold_scales.h.
template <class Value>
__device__ Value excess_of(const Value *column, uint32_t segment_length) {
    constexpr float FOR_ROUNDING = 1.03f; // less than half of the points add anything
    Value excess = splat<Value>(0);
#pragma unroll 8
    for (uint32_t i = 0; i < segment_length; i++)
        excess += higher(splat<Value>(0), column[i] - splat<Value>(FOLD_HINGE - 1));
    return excess * splat<Value>(FOR_ROUNDING);
}

// No fold of the column scores more. Each kind's narrowest group has the highest scales.
template <class Value>
__device__ Value score_ceiling(const BoundSet &set, const FoldLayout &layout, const float *scales,
                               Value excess) {
    Value ceiling = splat<Value>(0);
#pragma unroll
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++) {
        const FoldRange &range = layout.ranges[terms - FEWEST_TERMS];
        for (uint32_t level = 0; level < set.fold_levels && range.narrowest <= range.widest; level++)
            ceiling = higher(ceiling,
                             (excess + splat<Value>((FOLD_HINGE - 1) * float(terms << level))) *
                                 splat<Value>(__ldg(scales + range.first_group * set.fold_levels + level)));
    }
    return ceiling;
}

// Takes this warp's bundles of TERMS terms, from `bundle` on. Returns its first bundle of the next kind.
template <class Value, int TERMS, TileKind TILES>
__device__ __forceinline__ uint32_t fold_bundles(const BoundSet &set, const FoldLayout &layout, uint32_t tile,
                                                 FoldShare<Value> share, const float *scales, uint32_t bundle,
                                                 Value &least) {
    constexpr uint32_t WIDTHS = BUNDLED_WIDTHS(TERMS), DEEPEST = DEEPEST_THREAD_LEVEL(TILES);
    const FoldRange &range = layout.ranges[TERMS - FEWEST_TERMS];
    uint32_t stride = layout.parts * layout.warps;
    uint32_t first = (range.narrowest / WIDTHS + bundle - range.first_bundle) * WIDTHS;
    share.thread_level = range.thread_level;
    // A strong signal scores high at most widths, and then the bound is work thrown away.
    bool scored_high = false;
    auto scale_of = [&](uint32_t width) {
        uint32_t group = range.first_group + min(max(width, range.narrowest), range.widest) - range.narrowest;
        return __ldg(scales + group * set.fold_levels + min(threadIdx.x % WARP, set.fold_levels - 1));
    };
    // Fetched a bundle ahead, so that none waits for it. The narrower group's is the higher.
    float next_scale = bundle < range.end_bundle ? scale_of(first) : 0;
#pragma unroll 1
    for (; bundle < range.end_bundle; bundle += stride, first += stride * WIDTHS) {
        share.width = first;
        share.own_scale = next_scale;
        next_scale = scale_of(first + stride * WIDTHS);
        if constexpr (TILES != TILES_SHORT) {
            if (share.thread_level >= UNROLLED_LEVEL && !scored_high) {
                Value bounds = GroupFolder<Value, TERMS, DEEPEST, true>{share}.score(set.segment_length);
                if (!__any_sync(WHOLE_WARP, any_reaches(bounds, least))) continue;
            }
        }
#pragma unroll 1
        for (share.width = max(first, range.narrowest); share.width < min(first + WIDTHS, range.widest + 1);
             share.width++) {
            if (share.width > first) share.own_scale = scale_of(share.width);
            Value scores = GroupFolder<Value, TERMS, DEEPEST, false>{share}.score(set.segment_length);
            scored_high = __any_sync(WHOLE_WARP, any_reaches(scores, least));
            if (scored_high || TILES != TILES_SHORT)
                least = offer_group(set, layout, TileColumn<Value>(set, layout, tile), {TERMS, share.width},
                                    scores);
        }
    }
    return bundle;
}

template <class Value, TileKind TILES>
__global__ void __launch_bounds__(FOLD_WARPS(TILES) * WARP, 1)
    folds(const __grid_constant__ BoundSet set, const __grid_constant__ FoldLayout layout,
          const float *scales, const Value *tiles, uint32_t first_block) {
    // Taken from one thread, so that the compiler knows it for the same in all.
    uint32_t warp = __shfl_sync(WHOLE_WARP, threadIdx.x / WARP, 0), tile_in_block = warp / layout.warps;
    uint32_t tile = (first_block + blockIdx.x) / layout.parts * layout.tiles + tile_in_block,
             part = (first_block + blockIdx.x) % layout.parts;
    uint32_t log_columns = TILES == TILES_SHORT ? 5 : layout.log_columns;
    TileColumn<Value> own(set, layout, tile);
    Value *copy = shared_memory<Value>() + layout.tiles * layout.warps * layout.scratch_values +
                  ((tile_in_block << log_columns) + own.in_tile(layout)) * layout.column_stride;
    FoldShare<Value> share = {};
    share.column = TILES == TILES_GLOBAL ? tiles + size_t(tile) * layout.column_stride : copy;
    share.scratch =
        shared_memory<Quad<Value>>() + warp * layout.scratch_values / SCRATCH_PERIODS + own.in_tile(layout);
    share.log_columns = log_columns;
    share.member = threadIdx.x % WARP >> log_columns;
    share.team = WARP >> log_columns;
    share.levels = set.fold_levels;
    Value least = least_scores(set, own);
    if constexpr (TILES != TILES_GLOBAL) {
        fill_column<TILES>(set, layout, own, layout.warps * WARP, copy);
        __syncthreads();
    }
    if (TILES == TILES_SHORT && set.segment_length <= LONGEST_HINGED_SEGMENT) {
        Value ceiling = score_ceiling(set, layout, scales, excess_of(share.column, set.segment_length));
        if (!__any_sync(WHOLE_WARP, any_reaches(ceiling, least))) return;
    }
    uint32_t bundle = part * layout.warps + warp % layout.warps;
    bundle = fold_bundles<Value, 3, TILES>(set, layout, tile, share, scales, bundle, least);
    bundle = fold_bundles<Value, 4, TILES>(set, layout, tile, share, scales, bundle, least);
    fold_bundles<Value, 5, TILES>(set, layout, tile, share, scales, bundle, least);
}

template <class Value>
__global__ void lay_out_tiles(const __grid_constant__ BoundSet set, const __grid_constant__ FoldLayout layout,
                              Value *tiles) {
    fill_column<TILES_GLOBAL>(set, layout, TileColumn<Value>(set, layout, blockIdx.x), LAYING_THREADS,
                              tiles + size_t(blockIdx.x) * layout.column_stride);
}

template <class Value>
cudaError_t launch_in_pieces(const BoundSet &set, const FoldLayout &layout, const float *scales, Value *tiles,
                             cudaStream_t stream) {
    uint32_t tile_count = set.rate_count * set.segment_count << (layout.log_row - layout.log_columns);
    cudaError_t status = cudaSuccess;
    if (layout.kind == TILES_GLOBAL)
        status = launch(lay_out_tiles<Value>, {tile_count, LAYING_THREADS, 0}, stream, set, layout, tiles);
    uint32_t blocks = tile_count / layout.tiles * layout.parts;
    auto kernel = layout.kind == TILES_SHORT    ? folds<Value, TILES_SHORT>
                  : layout.kind == TILES_SHARED ? folds<Value, TILES_SHARED>
                                                : folds<Value, TILES_GLOBAL>;
    for (uint32_t first = 0; first < blocks && !status; first += layout.blocks_a_launch) {
        Blocks grid{min(blocks - first, layout.blocks_a_launch), layout.tiles * layout.warps * WARP,
                    layout.shared_bytes};
        status = launch(kernel, grid, stream, set, layout, scales, tiles, first);
    }
    return status;
}

} // namespace

cudaError_t launch_folds(const PairSet *set, const Operands *at, const FoldLayout *layout,
                         cudaStream_t stream) {
    const float *scales = items_at<float>(at->fold_scales);
    if (layout->in_half)
        return launch_in_pieces({set, at}, *layout, scales, items_at<half2>(at->scratch), stream);
    return launch_in_pieces({set, at}, *layout, scales, items_at<float>(at->scratch), stream);
}
