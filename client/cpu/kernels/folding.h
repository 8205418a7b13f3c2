// Folding in 16-bit lanes, to find the few widths that are worth folding again in single precision.
//
// The terms - 1 periods of one width share their loads and their limits. They also share the additions that
// take level 0 to level 1, if those are done first. Level 0 itself is summed only when level 1, which holds
// it, is high enough to leave a doubt.
//
// Sums may wrap: downward that only overstates them, and upward they cannot without having passed the limit
// of the level before.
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

// Where the scratch space keeps the vector at `i` of a period's fold. Along time each period has `pitch` to
// itself.
INLINE int16_t *in_scratch(Shape shape, int16_t *scratch, size_t pitch, uint32_t period, size_t i) {
    return scratch + (shape.row == 1 ? period * pitch + i : i * (shape.terms - 1) + period * SHORT_LANES);
}

// By how many points a period's term lies beyond that many widths.
INLINE size_t lateness(Shape shape, uint32_t period, uint32_t term) {
    return fold_offset((Fold){shape.terms, period}, term);
}

#define LOWEST_SUMS ((Shorts){0} + INT16_MIN)

// The folds of one width.
typedef struct {
    const int16_t *points;
    size_t width;
    int16_t *scratch;
    size_t pitch;
} Folds;

// From `first` to `end`, which count 16-bit numbers. Returns the tops.
INLINE Shorts sum_level_0(Shape shape, Folds folds, size_t first, size_t end, bool keeps) {
    Shorts top = LOWEST_SUMS;
    for (size_t i = first; i < end; i += SHORT_LANES) UNROLL for (uint32_t r = 0; r < shape.terms - 1; r++) {
            HalfWords sum = {0};
            UNROLL for (uint32_t term = 0; term < shape.terms; term++) sum +=
                load_points(folds.points + i + (term * folds.width + lateness(shape, r, term)) * shape.row);
            if (keeps) *(HalfWords *)in_scratch(shape, folds.scratch, folds.pitch, r, i) = sum;
            top = larger_shorts(top, (Shorts)sum);
        }
    return top;
}

// The two points of a term that level 1 adds.
INLINE HalfWords term_of_level_1(Shape shape, Folds folds, uint32_t term, size_t i) {
    const int16_t *point = folds.points + term * folds.width * shape.row + i;
    return load_points(point) + load_points(point + (folds.width + 1) / 2 * shape.row);
}

// Keeps the first half of level 1, or adds the second to it to make level 2. Where a vector is one point in
// time, what was late for one place is on time for the next, and stays in a register.
INLINE void sum_level_1(Shape shape, Folds folds, bool second_half, Shorts *tops) {
    const size_t end = (folds.width / 2 + !second_half) / 2 * shape.row;
    HalfWords terms[MOST_TERMS][MOST_TERMS];
    if (second_half) folds.points += (folds.width / 2 + 1) / 2 * shape.row;
    UNROLL for (uint32_t term = 0; term < shape.terms; term++)
        UNROLL for (size_t late = 0; late < lateness(shape, shape.terms - 2, term); late++)
            terms[term][late + 1] = term_of_level_1(shape, folds, term, late * shape.row);
    for (size_t i = 0; i < end; i += SHORT_LANES) {
        UNROLL for (uint32_t term = 0; term < shape.terms; term++) {
            const size_t latest = lateness(shape, shape.terms - 2, term);
            UNROLL for (size_t late = 0; late < MOST_PERIODS; late++) {
                if (late < latest && shape.row > 1)
                    terms[term][late] = terms[term][late + 1];
                else if (late <= latest)
                    terms[term][late] = term_of_level_1(shape, folds, term, i + late * shape.row);
            }
        }
        UNROLL for (uint32_t r = 0; r < shape.terms - 1; r++) {
            HalfWords sum = {0}, *kept = (HalfWords *)in_scratch(shape, folds.scratch, folds.pitch, r, i);
            UNROLL for (uint32_t term = 0; term < shape.terms; term++) sum +=
                terms[term][lateness(shape, r, term)];
            tops[1] = larger_shorts(tops[1], (Shorts)sum);
            if (second_half) sum += *kept, tops[2] = larger_shorts(tops[2], (Shorts)sum);
            *kept = sum;
        }
    }
}

INLINE Shorts passes(Shorts top, uint32_t limit) {
    return top > (Shorts)(limit + (Words){0});
}

#define LANE_PAIR(l) 2 * (l), 2 * (l) + 1

INLINE HalfWords leading_lanes(size_t count) {
    return (HalfWords)((Shorts){EACH_LANE(LANE_PAIR)} < (int16_t)count);
}

// Folds the level that lies in the scratch space, which is `width` wide, in half. Returns its tops.
INLINE Shorts halve(Shape shape, Folds folds, size_t width) {
    const size_t end = width / 2 * shape.row, later = (width + 1) / 2 * shape.row;
    Shorts top = LOWEST_SUMS;
    for (size_t i = 0; i < end; i += SHORT_LANES) {
        UNROLL for (uint32_t r = 0; r < shape.terms - 1; r++) {
            int16_t *at = in_scratch(shape, folds.scratch, folds.pitch, r, i);
            HalfWords sum =
                load_points(at) + load_points(in_scratch(shape, folds.scratch, folds.pitch, r, i + later));
            if (shape.row == 1 && end - i < SHORT_LANES) sum &= leading_lanes(end - i);
            *(HalfWords *)at = sum;
            top = larger_shorts(top, (Shorts)sum);
        }
    }
    return top;
}

// Folds at every period of one width. The scratch space begins with level `depth`, which is 0 or 2. Along
// time, the last vector of the levels down to there runs past the width, which can only raise a false alarm.
INLINE Shorts fold_one_width(Shape shape, uint32_t depth, const FoldSweep *sweep, size_t width) {
    const uint32_t *limits = sweep->limits + width * sweep->levels;
    const Folds folds = {sweep->points, width, sweep->scratch, (width / 4 / SHORT_LANES + 3) * SHORT_LANES};
    Shorts tops[3] = {LOWEST_SUMS, LOWEST_SUMS, LOWEST_SUMS}, alarms = {0};
    size_t first = 0, end = width * shape.row; // what level 0 must be summed for
    if (depth) {
        sum_level_1(shape, folds, false, tops);
        sum_level_1(shape, folds, true, tops);
        // The middle of an odd width goes into no deeper level.
        const int32_t doubtful = (int16_t)limits[0] - (int32_t)shape.terms * sweep->unit;
        if (!lane_bits((Ints)(tops[1] >= (int16_t)(doubtful > INT16_MIN ? doubtful : INT16_MIN))))
            first = width / 2 * shape.row, end = (width + 1) / 2 * shape.row;
    }
    tops[0] = sum_level_0(shape, folds, first, end, depth == 0);
    UNROLL for (uint32_t level = 0; level <= depth; level++) alarms |= passes(tops[level], limits[level]);
    for (uint32_t level = depth + 1; level < sweep->levels; level++)
        alarms |= passes(halve(shape, folds, width >> (level - 1)), limits[level]);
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
