// Folds one column at all the periods of one width and at all their levels, and finds the highest score.
//
// Points are power / mean - 1. A point of level k is the sum of two of level k - 1, so a thread works depth
// first and keeps one partial sum for each level.
//
// Nearly every group is ruled out by a bound on its score that takes half the work:
// - Level 0 is left out. A sum of level 1 adds TERMS points to one of level 0, and none is below -1.
// - So each term's two halves can be added first, once for all the periods.
// - With the top level's width rounded up, the levels below take in the middles that odd widths drop.
// - A thread takes several neighbouring positions, which share loads and partial sums.
// - An even width and the next have the same halves from level 1 on, so a bundle of the two shares its loads.
// It also tries a few folds that do not exist, which can only raise it.
#pragma once

#include "gpu/cuda/fold_layout.h"
#include "gpu/cuda/values.cuh"

// The distance between the two halves of a level.
__device__ inline uint32_t second_half(uint32_t width, uint32_t level) {
    return ((width >> level) + 1) / 2;
}

// One thread's part in a group.
template <class Value>
struct FoldShare {
    const Value *column;
    Quad<Value> *scratch; // the periods of one position lie together
    uint32_t width, log_columns;
    uint32_t member, team; // among the threads that share the column
    uint32_t thread_level, levels;
    float own_scale; // each thread of the warp holds one level's
};

// A place in a fold: a thread's own first point of each term, and an offset that its whole warp shares. A
// load adds the two for nothing, if the compiler is kept from seeing through the offset.
template <class Value, int TERMS>
struct FoldCursor {
    const Value *own[TERMS];
    uint32_t bytes;

    __device__ FoldCursor operator+(uint32_t points) const {
        FoldCursor moved = *this;
        moved.bytes += points * sizeof(Value);
        asm("" : "+r"(moved.bytes));
        return moved;
    }

    __device__ const Value *term(uint32_t k) const {
        return reinterpret_cast<const Value *>(reinterpret_cast<const char *>(own[k]) + bytes);
    }
};

template <class Value, int TERMS, int DEEPEST, bool BOUND>
struct GroupFolder : FoldShare<Value> {
    static constexpr int WIDTHS = BOUND ? BUNDLED_WIDTHS(TERMS) : 1, PERIODS = WIDTHS * (TERMS - 1);
    using Share = FoldShare<Value>;
    using Cursor = FoldCursor<Value, TERMS>;
    using Share::member, Share::team, Share::thread_level, Share::width;

    // Of each period at SPAN neighbouring positions.
    template <int SPAN>
    struct Sums {
        Value of[PERIODS * SPAN];

        __device__ void add(const Sums &other) {
            for (int i = 0; i < PERIODS * SPAN; i++) of[i] += other.of[i];
        }
    };

    Value top[DEEPEST + 1] = {}; // by level
    Value present[PERIODS] = {}; // 1, or for a period that does not exist NaN, which is never the higher

    // The sums are bracketed so that neighbouring periods and positions have parts in common.
    template <int SPAN>
    __device__ __forceinline__ Sums<SPAN> lowest_level(Cursor point) const {
        Cursor later = point + second_half(width, 0);
        Value terms[WIDTHS][TERMS][SPAN + PERIODS];
#pragma unroll
        for (uint32_t j = 0; j < WIDTHS * TERMS; j++) {
            uint32_t wider = j / TERMS, term = j % TERMS;
            const Value *first = point.term(term), *second = later.term(term) + wider;
#pragma unroll
            for (uint32_t i = 0; i < SPAN + fold_offset({TERMS, PERIODS - 1}, term); i++)
                terms[wider][term][i] = BOUND ? first[i] + second[i] : first[i];
        }
        Sums<SPAN> sums;
#pragma unroll
        for (uint32_t i = 0; i < PERIODS * SPAN; i++) {
            auto term = [&](uint32_t k) {
                return terms[i % PERIODS / (TERMS - 1)][k]
                            [i / PERIODS + fold_offset({TERMS, i % PERIODS}, k)];
            };
            Value front = TERMS == 3 ? term(0) : term(0) + term(1), back = term(TERMS - 2) + term(TERMS - 1);
            if constexpr (TERMS == 5) back = term(2) + back;
            sums.of[i] = BOUND ? front + back : multiply_add(back, present[i % PERIODS], front);
        }
        return sums;
    }

    template <int LEVEL, int SPAN>
    __device__ __forceinline__ Sums<SPAN> subtree(Cursor point, uint32_t level) {
        Sums<SPAN> sums = {};
        if constexpr (LEVEL == (BOUND ? 1 : 0)) {
            sums = lowest_level<SPAN>(point);
        } else if constexpr (LEVEL <= UNROLLED_LEVEL) {
            sums = subtree<LEVEL - 1, SPAN>(point, level);
            sums.add(subtree<LEVEL - 1, SPAN>(point + second_half(width, LEVEL - 1), level));
        } else {
            // Above the level that was asked for there is only a first half, which does not count.
#pragma unroll 1
            for (uint32_t halves = LEVEL <= level ? 2 : 1; halves > 0;
                 halves--, point = point + second_half(width, LEVEL - 1))
                sums.add(subtree<LEVEL - 1, SPAN>(point, level));
            if (LEVEL > level) return sums;
        }
#pragma unroll
        for (Value sum : sums.of) top[LEVEL] = higher(top[LEVEL], sum);
        return sums;
    }

    template <int SPAN, int LEVEL = UNROLLED_LEVEL>
    __device__ __forceinline__ Sums<SPAN> tree(Cursor point, uint32_t level) {
        if constexpr (LEVEL > DEEPEST)
            return tree<SPAN, DEEPEST>(point, level);
        else {
            if constexpr (!BOUND && LEVEL > 0)
                if (level < LEVEL) return tree<SPAN, LEVEL - 1>(point, level);
            return subtree<(LEVEL == UNROLLED_LEVEL ? DEEPEST : LEVEL), SPAN>(point, level);
        }
    }

    __device__ Quad<Value> *scratch_at(uint32_t position) const {
        return Share::scratch + (position << Share::log_columns);
    }

    // One round of SPAN positions a thread, from `first` up to `end`. Spare threads repeat the last
    // positions. The thread level is left in the scratch, if there are more.
    template <int SPAN>
    __device__ __forceinline__ uint32_t fold_round(uint32_t level, uint32_t first, uint32_t end) {
        uint32_t own = first + SPAN * member, position = min(own, end - SPAN);
        Cursor point = {};
#pragma unroll
        for (uint32_t term = 0; term < TERMS; term++)
            point.own[term] = Share::column + position + term * width;
        Sums<SPAN> sums = tree<SPAN>(point, level);
        if (DEEPEST >= UNROLLED_LEVEL && level == thread_level && level + 1 < Share::levels) {
#pragma unroll
            for (int i = 0; i < SPAN; i++) {
                Quad<Value> kept = {};
                for (int p = 0; p < PERIODS; p++) kept.of[p] = sums.of[i * PERIODS + p];
                if (position + i >= own) kept.store(scratch_at(position + i));
            }
        }
        return SPAN * team;
    }

    // An even span would put a team's threads in each other's banks, and more kinds of round would not stay
    // in the instruction cache.
    __device__ __forceinline__ void bound_alone() {
        uint32_t end = covering_width(width + WIDTHS - 1, thread_level), done = 0;
#pragma unroll 1
        while (done + team < end) done += fold_round<BOUND_SPAN>(thread_level, done, end);
        if (done < end) fold_round<1>(thread_level, done, end);
    }

    // Halving an odd width drops its middle point, which still counts at its own level and those below.
    __device__ __forceinline__ void fold_alone() {
        uint32_t top_width = width >> thread_level, dropping_levels = width & ((1 << thread_level) - 1);
#pragma unroll 1
        for (uint32_t done = 0; done < top_width || dropping_levels;) {
            bool at_top = done < top_width;
            uint32_t level = at_top ? thread_level : __ffs(dropping_levels) - 1,
                     first = at_top ? done : width >> (level + 1);
            done += fold_round<1>(level, first, at_top ? top_width : first + 1);
            if (!at_top) dropping_levels &= dropping_levels - 1;
        }
    }

    // One of the last levels, with the threads that share the column. Returns its top.
    __device__ __forceinline__ Value fold_together(uint32_t level) {
        Value highest = splat<Value>(0);
        __syncwarp();
#pragma unroll 1
        for (uint32_t position = member; position < width >> level; position += team) {
            auto sums = Quad<Value>::load(scratch_at(position)),
                 later = Quad<Value>::load(scratch_at(position + second_half(width, level - 1)));
            for (int p = 0; p < PERIODS; p++) highest = higher(highest, sums.of[p] += later.of[p]);
            sums.store(scratch_at(position));
        }
        return highest;
    }

    // Of this thread's share of the positions, or 0 if that is higher.
    __device__ __forceinline__ Value score(uint32_t segment_length) {
        if constexpr (BOUND) {
            bound_alone();
            top[0] = top[1] + splat<Value>(TERMS);
        } else {
#pragma unroll
            for (int p = 0; p < PERIODS; p++)
                present[p] =
                    splat<Value>(fold_exists(fold_in_group({TERMS, width}, p), segment_length) ? 1 : NAN);
            fold_alone();
        }
        Value highest = splat<Value>(0);
        auto count = [&, scale = splat<Value>(Share::own_scale)](uint32_t level, Value highest_sum) {
            highest = higher(highest, highest_sum * __shfl_sync(WHOLE_WARP, scale, level));
        };
#pragma unroll
        for (uint32_t level = 0; level <= DEEPEST; level++) count(level, top[level]);
#pragma unroll 1
        for (uint32_t level = thread_level + 1; DEEPEST >= UNROLLED_LEVEL && level < Share::levels; level++)
            count(level, fold_together(level));
        __syncwarp();
        return highest;
    }
};
