// The pulse screen: shares out tiles and groups of folds (see gpu/fold_layout.h), and sends the high scores.
#include "gpu/kernels/fold_group.cuh"
#include "gpu/kernels/ledger.cuh"

namespace {

constexpr uint32_t MOST_THREADS = FOLD_WARPS * WARP, MOST_LIGHT_THREADS = LIGHT_FOLD_WARPS * WARP,
                   TABLE_THREADS = 128;

// One thread's column of one tile.
template <class Value>
struct Seat {
    uint32_t job, segment, column;
    uint32_t member, team; // among the warp's threads that share the column
    float mean[LANES<Value>];

    __device__ Seat(const Batch &batch, const FoldLayout &layout, uint32_t tile) {
        uint32_t log_tiles = batch.log_length - layout.log_columns, segment_in_batch = tile >> log_tiles;
        job = segment_in_batch / batch.at.segment_count;
        segment = segment_in_batch % batch.at.segment_count;
        column = ((tile & ((1 << log_tiles) - 1)) << layout.log_columns) + column_in_tile(layout);
        member = threadIdx.x % WARP >> layout.log_columns;
        team = WARP >> layout.log_columns;
        for (int lane = 0; lane < LANES<Value>; lane++)
            mean[lane] =
                batch.means[((size_t(segment_in_batch) << batch.log_length) + column) * LANES<Value> + lane];
    }

    __device__ static uint32_t column_in_tile(const FoldLayout &layout) {
        return threadIdx.x & ((1 << layout.log_columns) - 1);
    }
};

// With the rest of the block, copies the column as power / mean - 1.
template <class Value>
__device__ void fill_column(const Batch &batch, const FoldLayout &layout, const Seat<Value> &seat,
                            Value *column) {
    const Value *power = static_cast<const Value *>(batch.power) + (size_t(seat.job) << batch.log_samples) +
                         (segment_start(&batch.at, seat.segment) << batch.log_length) + seat.column;
    constexpr int LAST = LANES<Value> - 1;
    float first_scale = batch.unit / seat.mean[0], last_scale = batch.unit / seat.mean[LAST];
    constexpr uint32_t AT_ONCE = 20;
    uint32_t n = batch.at.segment_length, apart = blockDim.x >> layout.log_columns;
#pragma unroll 1
    for (uint32_t first = threadIdx.x >> layout.log_columns; first < n + TILE_PADDING;
         first += AT_ONCE * apart) {
        Value values[AT_ONCE];
#pragma unroll
        for (uint32_t i = 0; i < AT_ONCE; i++)
            values[i] = __ldcg(power + (min(first + i * apart, n - 1) << batch.log_length));
#pragma unroll
        for (uint32_t i = 0; i < AT_ONCE; i++)
            if (first + i * apart < n + TILE_PADDING)
                column[first + i * apart] = from_lanes<Value>(lane_of(values[i], 0) * first_scale - 1,
                                                              lane_of(values[i], LAST) * last_scale - 1);
    }
}

__device__ float pulse_slack(const Batch &batch, const FoldLayout &layout, float mean) {
    return bin_slack(batch.precision, mean) + layout.scale_error;
}

// Scores below these are not worth sending.
template <class Value>
__device__ Value least_scores(const Batch &batch, const FoldLayout &layout, const Seat<Value> &seat) {
    float bar = fminf(*static_cast<volatile float *>(&batch.ledger->bars.pulse), 1), least[LANES<Value>];
    for (int lane = 0; lane < LANES<Value>; lane++) {
        bool searched = __ldg(&batch.jobs[seat.job].pair[lane]) != NO_PAIR && seat.column != 0 &&
                        !surely_silent(seat.mean[lane]);
        least[lane] =
            searched ? bar - pulse_slack(batch, layout, seat.mean[lane]) : NAN; // which nothing reaches
    }
    return from_lanes<Value>(least[0], least[LANES<Value> - 1]);
}

// Sends the group for each column and lane in which it scores high. Returns the new least scores.
template <class Value>
__device__ __forceinline__ Value offer_group(const Batch &batch, const FoldLayout &layout, Seat<Value> seat,
                                             FoldGroup group, Value scores) {
    for (uint32_t bit = 1 << layout.log_columns; bit < WARP; bit *= 2)
        scores = higher(scores, __shfl_xor_sync(WHOLE_WARP, scores, bit));
    Value least = least_scores(batch, layout, seat);
#pragma unroll
    for (int lane = 0; lane < LANES<Value>; lane++) {
        float score = lane_of(scores, lane), mean = seat.mean[lane];
        if (seat.member != 0 || !(score >= lane_of(least, lane))) continue;
        distrust_half_unless(batch, isfinite(score));
        Place place{PULSE, batch.jobs[seat.job].pair[lane], bin_in_column(batch, seat.column), seat.segment,
                    group_code(group)};
        float slack = pulse_slack(batch, layout, mean) * fmaxf(score, 1);
        offer(batch, ranked_proposal(place, score, slack, 1), &batch.ledger->bars.pulse, mean);
    }
    return least;
}

// Takes this warp's groups of TERMS terms, from `group` on. Returns its first group of the next kind.
template <class Value, int TERMS, bool LIGHT>
__device__ __forceinline__ uint32_t fold_groups(const Batch &batch, const FoldLayout &layout,
                                                const Seat<Value> &seat, const Value *column, Value *scratch,
                                                const float *scales, uint32_t group, Value &least) {
    constexpr int KIND = TERMS - FEWEST_TERMS;
    uint32_t member = LIGHT ? 0 : seat.member, team = LIGHT ? 1 : seat.team, first_group = 0;
    if constexpr (KIND > 0) first_group = layout.group_end[KIND - 1];
#pragma unroll 1
    for (; group < layout.group_end[KIND]; group += layout.parts * layout.warps) {
        uint32_t width = layout.first_width[KIND] + group - first_group;
        GroupFolder<Value, TERMS, LIGHT> folder{layout, column, scratch, width, member, team};
        Value scores = folder.score(scales + group * layout.levels, batch.at.segment_length);
        if (__any_sync(WHOLE_WARP, any_reaches(scores, least)))
            least = offer_group(batch, layout, seat, {TERMS, width}, scores);
    }
    return group;
}

template <class Value, bool TILE_IN_SHARED, bool LIGHT>
__global__ void __launch_bounds__(LIGHT ? MOST_LIGHT_THREADS : MOST_THREADS, 1)
    folds(const __grid_constant__ Batch batch, const __grid_constant__ FoldLayout layout, const float *scales,
          const Value *tiles, uint32_t first_block) {
    uint32_t tile = (first_block + blockIdx.x) / layout.parts,
             part = (first_block + blockIdx.x) % layout.parts;
    // Taken from one thread, so that the compiler knows it for the same in all.
    uint32_t warp = __shfl_sync(WHOLE_WARP, threadIdx.x / WARP, 0);
    Seat<Value> seat(batch, layout, tile);
    Value *scratch = shared_memory<Value>() + warp * layout.scratch_values + seat.column_in_tile(layout);
    Value *copy = shared_memory<Value>() + layout.warps * layout.scratch_values +
                  seat.column_in_tile(layout) * layout.column_stride;
    const Value *column = TILE_IN_SHARED ? copy : tiles + size_t(tile) * layout.column_stride;
    Value least = least_scores(batch, layout, seat);
    if constexpr (TILE_IN_SHARED) {
        fill_column(batch, layout, seat, copy);
        __syncthreads();
    }
    uint32_t group = part * layout.warps + warp;
    group = fold_groups<Value, 3, LIGHT>(batch, layout, seat, column, scratch, scales, group, least);
    group = fold_groups<Value, 4, LIGHT>(batch, layout, seat, column, scratch, scales, group, least);
    fold_groups<Value, 5, LIGHT>(batch, layout, seat, column, scratch, scales, group, least);
}

template <class Value>
__global__ void lay_out_tiles(const __grid_constant__ Batch batch, const __grid_constant__ FoldLayout layout,
                              Value *tiles) {
    fill_column(batch, layout, Seat<Value>(batch, layout, blockIdx.x),
                tiles + size_t(blockIdx.x) * layout.column_stride);
}

template <class Value>
cudaError_t launch_in_pieces(const Batch &batch, const FoldLayout &layout, const float *scales, Value *tiles,
                             cudaStream_t stream) {
    uint32_t tile_count = batch.job_count * batch.at.segment_count * (batch.at.length >> layout.log_columns);
    cudaError_t status = cudaSuccess;
    if (!layout.tile_in_shared)
        status = launch(lay_out_tiles<Value>, {tile_count, MOST_THREADS, 0}, stream, batch, layout, tiles);
    uint32_t blocks = tile_count * layout.parts;
    auto kernel = layout.light            ? folds<Value, true, true>
                  : layout.tile_in_shared ? folds<Value, true, false>
                                          : folds<Value, false, false>;
    for (uint32_t first = 0; first < blocks && !status; first += layout.blocks_a_launch) {
        Grid grid{min(blocks - first, layout.blocks_a_launch), layout.warps * WARP, layout.shared_bytes};
        status = launch(kernel, grid, stream, batch, layout, scales, tiles, first);
    }
    return status;
}

__global__ void tabulate_scales(const __grid_constant__ FoldLayout layout,
                                const __grid_constant__ FoldScales lines, float *scales) {
    uint32_t index = thread_in_grid(), group = index / layout.levels, level = index % layout.levels,
             first_group = 0;
    for (uint32_t kind = 0; kind < FOLD_KINDS; first_group = layout.group_end[kind++])
        if (group >= first_group && group < layout.group_end[kind])
            scales[index] = fold_scale(&lines, FEWEST_TERMS + kind, level,
                                       (layout.first_width[kind] + group - first_group) >> level);
}

} // namespace

cudaError_t launch_fold_scales(const FoldLayout *layout, const FoldScales *lines, float *scales,
                               cudaStream_t stream) {
    Grid grid{fold_group_count(layout) * layout->levels / TABLE_THREADS + 1, TABLE_THREADS, 0};
    return launch(tabulate_scales, grid, stream, *layout, *lines, scales);
}

cudaError_t launch_folds(const Batch *batch, const FoldLayout *layout, const float *scales, void *tiles,
                         cudaStream_t stream) {
    if (batch->half) return launch_in_pieces(*batch, *layout, scales, static_cast<half2 *>(tiles), stream);
    return launch_in_pieces(*batch, *layout, scales, static_cast<float *>(tiles), stream);
}
