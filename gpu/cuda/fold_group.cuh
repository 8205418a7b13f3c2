// Folds one column at all the periods of one width and at all their levels, and finds the highest score.
//
// Points are power / mean - 1. A point of level k is the sum of two of level k - 1, so a thread works depth
// first and keeps one partial sum for each level. Shared memory is what binds, so loads are shared: the
// periods of a width differ by less than a spectrum, and a thread takes up to three neighbouring positions,
// which with five terms is 23 loads for 60 points added. The LIGHT kind takes one position at a time.
#pragma once

#include "gpu/cuda/values.cuh"

// The distance between the two halves of a level.
__device__ inline uint32_t second_half(uint32_t width, uint32_t level) {
    return ((width >> level) + 1) / 2;
}

template <class Value, int TERMS, bool LIGHT>
struct GroupFolder {
    static constexpr int PERIODS = TERMS - 1, DEEPEST = LIGHT ? DEEPEST_LIGHT_LEVEL : DEEPEST_THREAD_LEVEL;

    // Of each period at SPAN neighbouring positions.
    template <int SPAN>
    struct Sums {
        Value of[PERIODS * SPAN];

        __device__ void add(const Sums &other) {
            for (int i = 0; i < PERIODS * SPAN; i++) of[i] += other.of[i];
        }
    };

    const FoldLayout &layout;
    const Value *column;
    Value *scratch;
    uint32_t width;
    uint32_t member, team;       // among the threads that share the column
    Value top[DEEPEST + 1] = {}; // by level
    Value present[PERIODS] = {}; // 1, or for a period that does not exist NaN, which is never the higher

    __device__ uint32_t thread_level() const {
        return layout.thread_level[TERMS - FEWEST_TERMS];
    }

    template <int LEVEL, int SPAN>
    __device__ __forceinline__ Sums<SPAN> subtree(const Value *point, uint32_t level) {
        Sums<SPAN> sums = {};
        if constexpr (LEVEL == 0) {
#pragma unroll
            for (int i = 0; i < PERIODS * SPAN; i++) {
                sums.of[i] = point[i / PERIODS];
#pragma unroll
                for (int term = 1; term < TERMS; term++) {
                    Value added =
                        (point +
                         term * width)[i / PERIODS + fold_offset({TERMS, uint32_t(i % PERIODS)}, term)];
                    // The last term is the one that no two periods share.
                    sums.of[i] = term < PERIODS ? sums.of[i] + added
                                                : multiply_add(added, present[i % PERIODS], sums.of[i]);
                }
            }
        } else if constexpr (LEVEL <= UNROLLED_LEVEL) {
            sums = subtree<LEVEL - 1, SPAN>(point, level);
            sums.add(subtree<LEVEL - 1, SPAN>(point + second_half(width, LEVEL - 1), level));
        } else {
            // Above the level that was asked for there is only a first half, which does not count.
#pragma unroll 1
            for (uint32_t halves = LEVEL <= level ? 2 : 1; halves > 0;
                 halves--, point += second_half(width, LEVEL - 1))
                sums.add(subtree<LEVEL - 1, SPAN>(point, level));
            if (LEVEL > level) return sums;
        }
#pragma unroll
        for (Value sum : sums.of) top[LEVEL] = higher(top[LEVEL], sum);
        return sums;
    }

    // One round of SPAN positions a thread, from `first` up to `end`. Spare threads repeat the last
    // positions.
    template <int SPAN>
    __device__ __forceinline__ uint32_t fold_round(uint32_t level, uint32_t first, uint32_t end, bool keep) {
        uint32_t own = first + SPAN * member, position = min(own, end - SPAN);
        Sums<SPAN> sums;
        if (SPAN > 1 || level >= UNROLLED_LEVEL)
            sums = subtree<DEEPEST, SPAN>(column + position, level);
        else if (level == 2)
            sums = subtree<2, SPAN>(column + position, level);
        else if (level == 1)
            sums = subtree<1, SPAN>(column + position, level);
        else
            sums = subtree<0, SPAN>(column + position, level);
        if (keep) {
#pragma unroll
            for (int i = 0; i < PERIODS * SPAN; i++)
                if (position + i / PERIODS >= own)
                    scratch_at(position + i / PERIODS)[i % PERIODS * period_stride()] = sums.of[i];
        }
        return SPAN * team;
    }

    __device__ Value *scratch_at(uint32_t position) const {
        return scratch + (position << layout.log_columns);
    }

    __device__ uint32_t period_stride() const {
        return width >> thread_level() << layout.log_columns;
    }

    // Folds up to the thread level, and leaves that level in the scratch if there are more.
    // Halving an odd width drops its middle point, which still counts at its own level and those below.
    __device__ __forceinline__ void fold_alone() {
        uint32_t top_level = thread_level(), dropping_levels = width & ((1 << top_level) - 1);
        uint32_t top_width = width >> top_level, done = 0;
        bool keep = !LIGHT && top_level + 1 < layout.levels, wide = !LIGHT && top_level >= UNROLLED_LEVEL;
        // Two positions each would put a team's threads in each other's banks, so only a lone one takes two.
        uint32_t too_few_for_three = team > 1 ? team : 2;
#pragma unroll 1
        while (wide && done + too_few_for_three < top_width)
            done += fold_round<3>(top_level, done, top_width, keep);
        if (wide && team == 1 && done + 2 == top_width)
            done += fold_round<2>(top_level, done, top_width, keep);
#pragma unroll 1
        while (done < top_width || dropping_levels) {
            bool at_top = done < top_width;
            uint32_t level = at_top ? top_level : __ffs(dropping_levels) - 1,
                     first = at_top ? done : width >> (level + 1);
            done += fold_round<1>(level, first, at_top ? top_width : first + 1, keep && at_top);
            if (!at_top) dropping_levels &= dropping_levels - 1;
        }
    }

    // One of the last levels, with the threads that share the column. Returns its top.
    __device__ __forceinline__ Value fold_together(uint32_t level) {
        Value highest = splat<Value>(0);
        __syncwarp();
#pragma unroll 1
        for (uint32_t position = member; position < width >> level; position += team) {
            Value *point = scratch_at(position),
                  *partner = scratch_at(position + second_half(width, level - 1));
            Sums<1> sums;
            for (int p = 0; p < PERIODS; p++)
                sums.of[p] = point[p * period_stride()] + partner[p * period_stride()];
            for (int p = 0; p < PERIODS; p++) point[p * period_stride()] = sums.of[p];
            for (Value sum : sums.of) highest = higher(highest, sum);
        }
        return highest;
    }

    // Of this thread's share of the positions, or 0 if that is higher. `scales` are by level.
    __device__ __forceinline__ Value score(const float *scales, uint32_t segment_length) {
        // Each thread fetches one level's scale, long before it is needed.
        float own_scale = __ldg(scales + min(threadIdx.x % WARP, layout.levels - 1));
#pragma unroll
        for (int p = 0; p < PERIODS; p++)
            present[p] =
                splat<Value>(fold_exists(fold_in_group({TERMS, width}, p), segment_length) ? 1 : NAN);
        fold_alone();
        Value highest = splat<Value>(0);
        auto count = [&, scale = splat<Value>(own_scale)](uint32_t level, Value highest_sum) {
            highest = higher(highest, highest_sum * __shfl_sync(WHOLE_WARP, scale, level));
        };
#pragma unroll
        for (uint32_t level = 0; level <= DEEPEST; level++) {
            if (level > thread_level()) break;
            count(level, top[level]);
        }
#pragma unroll 1
        for (uint32_t level = thread_level() + 1; !LIGHT && level < layout.levels; level++)
            count(level, fold_together(level));
        __syncwarp();
        return highest;
    }
};
