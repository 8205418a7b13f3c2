// Folding in 16-bit lanes, to find the few widths that are worth folding again in single precision.
//
// The terms - 1 periods of one width share their loads and their limits. They also share the additions that
// take level 0 to level 1, if those are done first. Level 0 itself is summed only when level 1, which holds
// it, is high enough to leave a doubt.
//
// Levels are summed depth first, in runs as long as a level that is short enough to stay in cache. That
// level's width is rounded up, so the levels below take in the middles that odd widths drop, and a few sums
// that do not exist. Neighbouring widths read nearly the same points, so a bundle of them goes run by run.
//
// Sums may wrap: downward that only overstates them, and upward they cannot without having passed the limit
// of the level before.
#pragma once

#include <sys/param.h>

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

// What the code below is specialised for.
typedef struct {
    uint32_t terms;
    size_t row;  // 16-bit numbers from one point in time to the next
    size_t span; // neighbouring vectors that are summed together, to share their loads
} Shape;

enum { MOST_SPAN = 3, LEAF_LEVEL = 3 }; // the level that leaves the registers

INLINE HalfWords load_points(Shape shape, const int16_t *from) {
    if (shape.row > 1) return *(const HalfWords *)from;
    HalfWords loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

// Of each period.
typedef struct {
    HalfWords of[MOST_SPAN][MOST_PERIODS];
} Sums;

typedef HalfWords Run[MOST_PERIODS][FOLD_RUN_ROOM];

#define LOWEST_SUMS ((Shorts){0} + INT16_MIN)

// Declares `i` and `period`.
#define EACH_SUM(shape)                                                                                      \
    UNROLL for (size_t i = 0; i < (shape).span; i++)                                                         \
        UNROLL for (uint32_t period = 0; period < (shape).terms - 1; period++)

// By how many 16-bit numbers a period's term lies beyond that many widths.
INLINE size_t lateness(Shape shape, uint32_t period, uint32_t term) {
    return fold_offset((Fold){shape.terms, period}, term) * shape.row;
}

INLINE size_t second_half(Shape shape, size_t width, uint32_t level) {
    return ((width >> level) + 1) / 2 * shape.row;
}

// Hides how a pointer was made. A compiler would keep one for each term of each half, and run out of
// registers.
INLINE const int16_t *opaque(const int16_t *points) {
    __asm__("" : "+r"(points));
    return points;
}

// The sums are bracketed so that neighbouring periods and vectors have parts in common.
INLINE void sum_level_1(Shape shape, const int16_t *points, size_t width, Sums *sums, Shorts *tops) {
    const int16_t *first = opaque(points), *second = opaque(first + second_half(shape, width, 0));
    EACH_SUM(shape) {
        HalfWords terms[MOST_TERMS];
        UNROLL for (uint32_t k = 0; k < shape.terms; k++) {
            const size_t whole = k * width * shape.row, rest = i * SHORT_LANES + lateness(shape, period, k);
            terms[k] = load_points(shape, opaque(first + whole) + rest) +
                       load_points(shape, opaque(second + whole) + rest);
        }
        HalfWords sum = (HalfWords)in_register((Words)(terms[shape.terms - 2] + terms[shape.terms - 1]));
        if (shape.terms != 4) sum += terms[shape.terms - 3];
        if (shape.terms > 3) sum += (HalfWords)in_register((Words)(terms[0] + terms[1]));
        sums->of[i][period] = sum;
        tops[1] = larger_shorts(tops[1], (Shorts)sum);
    }
}

INLINE void add_sums(Shape shape, Sums *sums, const Sums *more, Shorts *top) {
    EACH_SUM(shape) {
        *top = larger_shorts(*top, (Shorts)(sums->of[i][period] += more->of[i][period]));
    }
}

INLINE void sum_level_2(Shape shape, const int16_t *points, size_t width, Sums *sums, Shorts *tops) {
    Sums more;
    sum_level_1(shape, points, width, sums, tops);
    sum_level_1(shape, points + second_half(shape, width, 1), width, &more, tops);
    add_sums(shape, sums, &more, tops + 2);
}

// One width's folds, as they stand.
typedef struct {
    size_t width, vectors; // of a run
    const uint32_t *limits;
    const int16_t *points; // of the next run
    Shorts alarms, top_of_level_1;
} Folds;

typedef struct {
    const FoldSweep *sweep;
    size_t count;
    Folds folds[FOLD_BUNDLE];
} Bundle;

INLINE Shorts passes(Shorts top, uint32_t limit) {
    return top > (Shorts)(limit + (Words){0});
}

INLINE void sum_run(Shape shape, uint32_t levels, Folds *folds, Run run) {
    Shorts tops[LEAF_LEVEL + 1] = {LOWEST_SUMS, folds->top_of_level_1, LOWEST_SUMS, LOWEST_SUMS};
    const size_t width = folds->width, vectors = folds->vectors;
    const int16_t *points = folds->points;
    for (size_t v = 0; v < vectors; v += shape.span, points += shape.span * SHORT_LANES) {
        Sums sums, more;
        sum_level_2(shape, points, width, &sums, tops);
        sum_level_2(shape, points + second_half(shape, width, 2), width, &more, tops);
        add_sums(shape, &sums, &more, tops + 3);
        EACH_SUM(shape) run[period][v + i] = sums.of[i][period];
    }
    folds->top_of_level_1 = tops[1];
    UNROLL for (uint32_t level = 1; level <= LEAF_LEVEL; level++) {
        if (level < levels) folds->alarms |= passes(tops[level], folds->limits[level]);
    }
}

INLINE Shorts add_runs(Shape shape, size_t vectors, Run run, Run more) {
    Shorts top = LOWEST_SUMS;
    for (size_t v = 0; v < vectors; v += shape.span) {
        EACH_SUM(shape) {
            top = larger_shorts(top, (Shorts)(run[period][v + i] += more[period][v + i]));
        }
    }
    return top;
}

// Leaves each width's level `top` in the first runs of the scratch space. The later runs are a stack: two
// halves are joined as soon as the second is whole.
INLINE void sum_down_to(Shape shape, uint32_t top, Bundle *bundle) {
    Run(*stack)[FOLD_BUNDLE] = (Run(*)[FOLD_BUNDLE])bundle->sweep->scratch;
    for (uint32_t leaf = 0; leaf < 1U << (top - LEAF_LEVEL); leaf++) {
        const uint32_t height = __builtin_popcount(leaf), joins = __builtin_ctz(~leaf);
        for (size_t j = 0; j < bundle->count; j++) {
            Folds *folds = &bundle->folds[j];
            sum_run(shape, bundle->sweep->levels, folds, stack[height][j]);
            for (uint32_t k = 0; k < joins; k++) {
                Shorts highest =
                    add_runs(shape, folds->vectors, stack[height - k - 1][j], stack[height - k][j]);
                folds->alarms |= passes(highest, folds->limits[LEAF_LEVEL + k + 1]);
                folds->points -= second_half(shape, folds->width, LEAF_LEVEL + k);
            }
            folds->points += second_half(shape, folds->width, LEAF_LEVEL + joins);
        }
    }
}

#define LANE_PAIR(l) 2 * (l), 2 * (l) + 1

INLINE HalfWords leading_lanes(size_t count) {
    return (HalfWords)((Shorts){EACH_LANE(LANE_PAIR)} < (int16_t)count);
}

// Folds a run that holds a whole level in half. Returns the next level's tops.
INLINE Shorts halve(Shape shape, Run run, size_t width, uint32_t level) {
    const size_t end = (width >> (level + 1)) * shape.row, later = second_half(shape, width, level);
    Shorts top = LOWEST_SUMS;
    for (size_t i = 0; i < end; i += SHORT_LANES) {
        UNROLL for (uint32_t period = 0; period < shape.terms - 1; period++) {
            int16_t *at = (int16_t *)run[period] + i;
            HalfWords sum = load_points(shape, at) + load_points(shape, at + later);
            if (shape.row == 1 && end - i < SHORT_LANES) sum &= leading_lanes(end - i);
            *(HalfWords *)at = sum;
            top = larger_shorts(top, (Shorts)sum);
        }
    }
    return top;
}

INLINE Shorts sum_level_0(Shape shape, const int16_t *points, size_t width) {
    Shorts top = LOWEST_SUMS;
    for (size_t i = 0; i < width * shape.row; i += SHORT_LANES)
        UNROLL for (uint32_t period = 0; period < shape.terms - 1; period++) {
            HalfWords sum = {0};
            UNROLL for (uint32_t k = 0; k < shape.terms; k++) sum +=
                load_points(shape, points + i + k * width * shape.row + lateness(shape, period, k));
            top = larger_shorts(top, (Shorts)sum);
        }
    return top;
}

// Checks the levels beyond `top`, and level 0. Returns the lanes of all the alarms.
INLINE uint32_t finish_width(Shape shape, uint32_t top, const FoldSweep *sweep, const Folds *folds, Run run) {
    Shorts alarms = folds->alarms;
    for (uint32_t level = top; level + 1 < sweep->levels; level++)
        alarms |= passes(halve(shape, run, folds->width, level), folds->limits[level + 1]);
    const int32_t doubtful = (int16_t)folds->limits[0] - (int32_t)shape.terms * sweep->unit;
    if (lane_bits((Ints)(folds->top_of_level_1 >= (int16_t)(doubtful > INT16_MIN ? doubtful : INT16_MIN))))
        alarms |= passes(sum_level_0(shape, sweep->points, folds->width), folds->limits[0]);
    if (!lane_bits((Ints)alarms)) return 0;
    return lane_bits((Ints)((Words)alarms & 0xFFFF)) | lane_bits((Ints)((Words)alarms >> 16)) << LANES;
}

INLINE size_t covering_vectors(Shape shape, size_t width, uint32_t level) {
    return ((((width - 1) >> level) + 1) * shape.row + SHORT_LANES - 1) / SHORT_LANES;
}

INLINE bool sweep_shaped(Shape shape, FoldSweep *sweep) {
    for (; sweep->width < sweep->end_width; sweep->width += FOLD_BUNDLE) {
        Bundle bundle;
        bundle.sweep = sweep;
        bundle.count = MIN(sweep->end_width - sweep->width, FOLD_BUNDLE);
        uint32_t top = LEAF_LEVEL, alarms = 0;
        while (covering_vectors(shape, sweep->width + bundle.count - 1, top) > LONGEST_FOLD_RUN) top++;
        for (size_t j = 0, width = sweep->width; j < bundle.count; j++, width++)
            bundle.folds[j] = (Folds){width,
                                      covering_vectors(shape, width, top),
                                      sweep->limits + width * sweep->levels,
                                      sweep->points,
                                      {0},
                                      LOWEST_SUMS};
        sum_down_to(shape, top, &bundle);
        for (size_t j = 0; j < FOLD_BUNDLE; j++)
            alarms |= sweep->alarms[j] = j < bundle.count ? finish_width(shape, top, sweep, &bundle.folds[j],
                                                                         ((Run *)sweep->scratch)[j])
                                                          : 0;
        if (alarms) return true;
    }
    return false;
}

INLINE bool sweep_terms(uint32_t terms, FoldSweep *sweep) {
    if (sweep->one_bin) return sweep_shaped((Shape){terms, 1, 1}, sweep);
    return sweep_shaped((Shape){terms, SHORT_LANES, terms == FEWEST_TERMS ? MOST_SPAN : 2}, sweep);
}

static bool sweep_folds(FoldSweep *sweep) {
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
