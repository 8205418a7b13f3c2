// The pulse screen: shares out tiles and groups of folds (see gpu/cuda/fold_layout.h), and sends the high
// scores.
#include "gpu/cuda/fold_group.cuh"
#include "gpu/cuda/values.cuh"

namespace {

constexpr uint32_t MOST_THREADS = FOLD_WARPS * WARP, MOST_LIGHT_THREADS = LIGHT_FOLD_WARPS * WARP;

// One thread's column of one tile.
template <class Value>
struct Seat {
    uint32_t rate, segment, column;
    uint32_t member, team; // among the warp's threads that share the column
    float mean[LANES<Value>];

    __device__ Seat(const BoundSet &set, const FoldLayout &layout, uint32_t tile) {
        uint32_t log_tiles = set.log_length - layout.log_columns, segment_in_set = tile >> log_tiles;
        rate = segment_in_set / set.segment_count;
        segment = segment_in_set % set.segment_count;
        column = ((tile & ((1 << log_tiles) - 1)) << layout.log_columns) + column_in_tile(layout);
        member = threadIdx.x % WARP >> layout.log_columns;
        team = WARP >> layout.log_columns;
        for (int lane = 0; lane < LANES<Value>; lane++)
            mean[lane] =
                set.means[((size_t(segment_in_set) << set.log_length) + column) * LANES<Value> + lane];
    }

    __device__ static uint32_t column_in_tile(const FoldLayout &layout) {
        return threadIdx.x & ((1 << layout.log_columns) - 1);
    }
};

// With the rest of the block, copies the column as power / mean - 1.
template <class Value>
__device__ void fill_column(const BoundSet &set, const FoldLayout &layout, const Seat<Value> &seat,
                            Value *column) {
    const Value *power = static_cast<const Value *>(set.power) + (size_t(seat.rate) << set.log_samples) +
                         (first_of_segment(&set, seat.segment) << set.log_length) + seat.column;
    constexpr int LAST = LANES<Value> - 1;
    float first_scale = set.unit / seat.mean[0], last_scale = set.unit / seat.mean[LAST];
    constexpr uint32_t AT_ONCE = 20;
    uint32_t n = set.segment_length, apart = blockDim.x >> layout.log_columns;
#pragma unroll 1
    for (uint32_t first = threadIdx.x >> layout.log_columns; first < n + TILE_PADDING;
         first += AT_ONCE * apart) {
        Value values[AT_ONCE];
#pragma unroll
        for (uint32_t i = 0; i < AT_ONCE; i++)
            values[i] = __ldcg(power + (min(first + i * apart, n - 1) << set.log_length));
#pragma unroll
        for (uint32_t i = 0; i < AT_ONCE; i++)
            if (first + i * apart < n + TILE_PADDING)
                column[first + i * apart] = from_lanes<Value>(lane_of(values[i], 0) * first_scale - 1,
                                                              lane_of(values[i], LAST) * last_scale - 1);
    }
}

__device__ float pulse_slack(const BoundSet &set, float mean) {
    return bin_slack(set.precision, mean) + set.fold_scale_error;
}

// Scores below these are not worth sending.
template <class Value>
__device__ Value least_scores(const BoundSet &set, const Seat<Value> &seat) {
    float bar = fminf(*static_cast<volatile float *>(&set.findings->bars.pulse), 1), least[LANES<Value>];
    for (int lane = 0; lane < LANES<Value>; lane++) {
        bool searched = __ldg(&set.rates[seat.rate].pair[lane]) != NO_PAIR && seat.column != 0 &&
                        !surely_silent(seat.mean[lane]);
        least[lane] = searched ? bar - pulse_slack(set, seat.mean[lane]) : NAN; // which nothing reaches
    }
    return from_lanes<Value>(least[0], least[LANES<Value> - 1]);
}

// Sends the group for each column and lane in which it scores high. Returns the new least scores.
template <class Value>
__device__ __forceinline__ Value offer_group(const BoundSet &set, const FoldLayout &layout, Seat<Value> seat,
                                             FoldGroup group, Value scores) {
    for (uint32_t bit = 1 << layout.log_columns; bit < WARP; bit *= 2)
        scores = higher(scores, __shfl_xor_sync(WHOLE_WARP, scores, bit));
    Value least = least_scores(set, seat);
#pragma unroll
    for (int lane = 0; lane < LANES<Value>; lane++) {
        float score = lane_of(scores, lane), mean = seat.mean[lane];
        if (seat.member != 0 || !(score >= lane_of(least, lane))) continue;
        distrust_half_unless(&set, set.findings, isfinite(score));
        Place place{PULSE, set.rates[seat.rate].pair[lane], bin_in_column(&set, seat.column), seat.segment,
                    group_code(group)};
        float slack = pulse_slack(set, mean) * fmaxf(score, 1);
        offer(&set, set.findings, ranked_proposal(place, score, slack, 1), &set.findings->bars.pulse, mean);
    }
    return least;
}

// Takes this warp's groups of TERMS terms, from `group` on. Returns its first group of the next kind.
template <class Value, int TERMS, bool LIGHT>
__device__ __forceinline__ uint32_t fold_groups(const BoundSet &set, const FoldLayout &layout,
                                                const Seat<Value> &seat, const Value *column, Value *scratch,
                                                const float *scales, uint32_t group, Value &least) {
    constexpr int KIND = TERMS - FEWEST_TERMS;
    uint32_t member = LIGHT ? 0 : seat.member, team = LIGHT ? 1 : seat.team, first_group = 0;
    if constexpr (KIND > 0) first_group = layout.group_end[KIND - 1];
#pragma unroll 1
    for (; group < layout.group_end[KIND]; group += layout.parts * layout.warps) {
        uint32_t width = layout.first_width[KIND] + group - first_group;
        GroupFolder<Value, TERMS, LIGHT> folder{layout, column, scratch, width, member, team};
        Value scores = folder.score(scales + group * layout.levels, set.segment_length);
        if (__any_sync(WHOLE_WARP, any_reaches(scores, least)))
            least = offer_group(set, layout, seat, {TERMS, width}, scores);
    }
    return group;
}

template <class Value, bool TILE_IN_SHARED, bool LIGHT>
__global__ void __launch_bounds__(LIGHT ? MOST_LIGHT_THREADS : MOST_THREADS, 1)
    folds(const __grid_constant__ BoundSet set, const __grid_constant__ FoldLayout layout,
          const float *scales, const Value *tiles, uint32_t first_block) {
    uint32_t tile = (first_block + blockIdx.x) / layout.parts,
             part = (first_block + blockIdx.x) % layout.parts;
    // Taken from one thread, so that the compiler knows it for the same in all.
    uint32_t warp = __shfl_sync(WHOLE_WARP, threadIdx.x / WARP, 0);
    Seat<Value> seat(set, layout, tile);
    Value *scratch = shared_memory<Value>() + warp * layout.scratch_values + seat.column_in_tile(layout);
    Value *copy = shared_memory<Value>() + layout.warps * layout.scratch_values +
                  seat.column_in_tile(layout) * layout.column_stride;
    const Value *column = TILE_IN_SHARED ? copy : tiles + size_t(tile) * layout.column_stride;
    Value least = least_scores(set, seat);
    if constexpr (TILE_IN_SHARED) {
        fill_column(set, layout, seat, copy);
        __syncthreads();
    }
    uint32_t group = part * layout.warps + warp;
    group = fold_groups<Value, 3, LIGHT>(set, layout, seat, column, scratch, scales, group, least);
    group = fold_groups<Value, 4, LIGHT>(set, layout, seat, column, scratch, scales, group, least);
    fold_groups<Value, 5, LIGHT>(set, layout, seat, column, scratch, scales, group, least);
}

template <class Value>
__global__ void lay_out_tiles(const __grid_constant__ BoundSet set, const __grid_constant__ FoldLayout layout,
                              Value *tiles) {
    fill_column(set, layout, Seat<Value>(set, layout, blockIdx.x),
                tiles + size_t(blockIdx.x) * layout.column_stride);
}

template <class Value>
cudaError_t launch_in_pieces(const BoundSet &set, const FoldLayout &layout, const float *scales, Value *tiles,
                             cudaStream_t stream) {
    uint32_t tile_count = set.rate_count * set.segment_count * (set.length >> layout.log_columns);
    cudaError_t status = cudaSuccess;
    if (!layout.tile_in_shared)
        status = launch(lay_out_tiles<Value>, {tile_count, MOST_THREADS, 0}, stream, set, layout, tiles);
    uint32_t blocks = tile_count * layout.parts;
    auto kernel = layout.light            ? folds<Value, true, true>
                  : layout.tile_in_shared ? folds<Value, true, false>
                                          : folds<Value, false, false>;
    for (uint32_t first = 0; first < blocks && !status; first += layout.blocks_a_launch) {
        Blocks grid{min(blocks - first, layout.blocks_a_launch), layout.warps * WARP, layout.shared_bytes};
        status = launch(kernel, grid, stream, set, layout, scales, tiles, first);
    }
    return status;
}

} // namespace

cudaError_t launch_folds(const PairSet *set, const Operands *at, const FoldLayout *layout,
                         cudaStream_t stream) {
    const float *scales = items_at<float>(at->fold_scales);
    if (set->in_half)
        return launch_in_pieces({set, at}, *layout, scales, items_at<half2>(at->scratch), stream);
    return launch_in_pieces({set, at}, *layout, scales, items_at<float>(at->scratch), stream);
}
