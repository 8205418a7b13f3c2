// Folding in 16-bit lanes, to find the few widths that are worth folding again in single precision.
//
// The terms - 1 periods of one width share their loads and their limits, and the first three levels are
// summed as a tree in registers. Sums may wrap: downward that only overstates them, and upward they cannot
// without having passed the limit of the level before.
#pragma once

#include "client/cpu/kernels/columns.h"

enum { SHORT_LANES = 2 * LANES, MOST_PERIODS = MOST_TERMS - 1 };

// Leaves the rounded point in the low half of each word.
INLINE Words rounded_points(Floats powers, Floats gain, float unit) {
    const float rounder = 0x1.8p23f;
    return (Words)(rounder - larger(unit - powers * gain, splat(-HIGHEST_POINT)));
}

static void round_points(Columns columns, size_t count, float unit, int16_t *points) {
    Floats gain[2];
    for (size_t half = 0; half < 2; half++) {
        Floats sum = tally_rows(columns.first + half * LANES, columns.stride, count).sum;
        gain[half] = unit / lowered_mean(columns, sum * (1 / (float)count));
    }
    const float *row = columns.first;
    for (size_t i = 0; i < count; i++, row += columns.stride) {
        ((Words *)points)[i] = (rounded_points(load_floats(row), gain[0], unit) & 0xFFFF) |
                               rounded_points(load_floats(row + LANES), gain[1], unit) << 16;
    }
}

INLINE HalfWords load_points(const int16_t *from) {
    HalfWords loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

// What the code below is specialised for.
typedef struct {
    uint32_t terms;
    size_t row; // 16-bit numbers from one point in time to the next
} Shape;

// One place in the folds of one width, at one level.
typedef struct {
    HalfWords of_period[MOST_PERIODS];
} Sums;

INLINE void note_tops(Shape shape, const Sums *sums, Shorts *top) {
    UNROLL for (uint32_t r = 0; r < shape.terms - 1; r++) *top =
        larger_shorts(*top, (Shorts)sums->of_period[r]);
}

INLINE void add_sums(Shape shape, Sums *sums, const Sums *more, Shorts *top) {
    UNROLL for (uint32_t r = 0; r < shape.terms - 1; r++) sums->of_period[r] += more->of_period[r];
    note_tops(shape, sums, top);
}

INLINE void sum_level_0(Shape shape, const int16_t *at, size_t width, Sums *sums, Shorts *tops) {
    UNROLL for (uint32_t r = 0; r < shape.terms - 1; r++) {
        HalfWords sum = load_points(at);
        UNROLL for (uint32_t term = 1; term < shape.terms; term++) {
            sum += load_points(at + (term * width + fold_offset((Fold){shape.terms, r}, term)) * shape.row);
        }
        sums->of_period[r] = sum;
    }
    note_tops(shape, sums, &tops[0]);
}

INLINE void sum_level_1(Shape shape, const int16_t *at, size_t width, Sums *sums, Shorts *tops) {
    Sums later;
    sum_level_0(shape, at, width, sums, tops);
    sum_level_0(shape, at + (width + 1) / 2 * shape.row, width, &later, tops);
    add_sums(shape, sums, &later, &tops[1]);
}

INLINE void sum_level_2(Shape shape, const int16_t *at, size_t width, Sums *sums, Shorts *tops) {
    Sums later;
    sum_level_1(shape, at, width, sums, tops);
    sum_level_1(shape, at + (width / 2 + 1) / 2 * shape.row, width, &later, tops);
    add_sums(shape, sums, &later, &tops[2]);
}

INLINE Shorts passes(Shorts top, uint32_t limit) {
    return top > (Shorts)(limit + (Words){0});
}

#define LANE_PAIR(l) 2 * (l), 2 * (l) + 1

INLINE HalfWords leading_lanes(size_t count) {
    return (HalfWords)((Shorts){EACH_LANE(LANE_PAIR)} < (int16_t)count);
}

#define LOWEST_SUMS ((Shorts){0} + INT16_MIN)

// Folds the level that lies in the scratch space, a period every `pitch`, in half. Returns its tops.
INLINE Shorts halve(Shape shape, int16_t *scratch, size_t pitch, size_t width) {
    const size_t end = width / 2 * shape.row, later = (width + 1) / 2 * shape.row;
    Shorts top = LOWEST_SUMS;
    for (size_t i = 0; i < end; i += SHORT_LANES) {
        UNROLL for (uint32_t r = 0; r < shape.terms - 1; r++) {
            int16_t *at = scratch + r * pitch + i;
            HalfWords sum = load_points(at) + load_points(at + later);
            if (shape.row == 1 && end - i < SHORT_LANES) sum &= leading_lanes(end - i);
            *(HalfWords *)at = sum;
            top = larger_shorts(top, (Shorts)sum);
        }
    }
    return top;
}

// Folds at every period of one width, `depth` levels down in registers. Along time, the last vector of
// those levels runs past the width, which can only raise a false alarm.
INLINE Shorts fold_one_width(Shape shape, uint32_t depth, const FoldSweep *sweep, size_t width) {
    const int16_t *points = sweep->points;
    const uint32_t *limits = sweep->limits + width * sweep->levels;
    const size_t end = (width >> depth) * shape.row, pitch = (end / SHORT_LANES + 2) * SHORT_LANES;
    int16_t *scratch = sweep->scratch;
    Shorts tops[3] = {LOWEST_SUMS, LOWEST_SUMS, LOWEST_SUMS}, alarms = {0};
    Sums sums;
    for (size_t i = 0; i < end; i += SHORT_LANES) {
        if (depth == 0)
            sum_level_0(shape, points + i, width, &sums, tops);
        else
            sum_level_2(shape, points + i, width, &sums, tops);
        UNROLL for (uint32_t r = 0; r < shape.terms - 1; r++) {
            *(HalfWords *)(scratch + r * pitch + i) = sums.of_period[r];
        }
    }
    // The middle of an odd width goes into no deeper level.
    if (depth && width & 1) sum_level_0(shape, points + width / 2 * shape.row, width, &sums, tops);
    if (depth && width & 2) sum_level_1(shape, points + width / 4 * shape.row, width, &sums, tops);
    UNROLL for (uint32_t level = 0; level <= depth; level++) alarms |= passes(tops[level], limits[level]);
    for (uint32_t level = depth + 1; level < sweep->levels; level++) {
        alarms |= passes(halve(shape, scratch, pitch, width >> (level - 1)), limits[level]);
    }
    return alarms;
}

INLINE uint32_t sweep_shaped(Shape shape, uint32_t depth, FoldSweep *sweep) {
    const FoldSweep fixed = *sweep; // the vectors' stores may alias anything else
    for (uint32_t width = fixed.width; width < fixed.end_width; width++) {
        Words alarms = (Words)fold_one_width(shape, depth, &fixed, width);
        if (!lane_bits((Ints)alarms)) continue;
        sweep->width = width;
        return lane_bits((Ints)(alarms & 0xFFFF)) | lane_bits((Ints)(alarms >> 16)) << LANES;
    }
    return 0;
}

INLINE uint32_t sweep_terms(uint32_t terms, FoldSweep *sweep) {
    if (sweep->one_bin) return sweep_shaped((Shape){terms, 1}, 2, sweep);
    if (sweep->levels > 2) return sweep_shaped((Shape){terms, SHORT_LANES}, 2, sweep);
    return sweep_shaped((Shape){terms, SHORT_LANES}, 0, sweep);
}

static uint32_t sweep_folds(FoldSweep *sweep) {
    return sweep->terms == 3   ? sweep_terms(3, sweep)
           : sweep->terms == 4 ? sweep_terms(4, sweep)
                               : sweep_terms(5, sweep);
}

// Returns the highest of the sums.
static float add_series(float *sums, const float *a, const float *b, size_t count) {
    Floats tops = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        Floats sum = load_floats(a + i) + load_floats(b + i);
        store_floats(sums + i, sum);
        tops = larger(tops, sum);
    }
    float top = lane_max(tops);
    for (; i < count; i++) {
        sums[i] = a[i] + b[i];
        top = sums[i] > top ? sums[i] : top;
    }
    return top;
}

static void refold(const float *series, Fold fold, uint32_t levels, float *scratch, float *tops) {
    size_t width = fold_width(fold);
    for (uint32_t term = 1; term < fold.terms; term++) {
        tops[0] = add_series(scratch, term == 1 ? series : scratch, series + fold_offset(fold, term), width);
    }
    for (uint32_t level = 1; level < levels; level++, width /= 2) {
        tops[level] = add_series(scratch, scratch, scratch + (width + 1) / 2, width / 2);
    }
}
