// The pulse screen. A thread takes one column and one FoldGroup at a time, and needs no other thread's help.
// The file that includes this says where the columns lie, by defining TILE_SPACE.
//
// Points are power / mean - 1. A point of level k is the sum of two of level k - 1, so a thread works depth
// first and keeps one partial sum for each level. The periods of a group differ by less than a spectrum and
// share their loads: with five terms, 13 serve for 20 points added.
#pragma once

#include "gpu/kernels/findings.h"
#include "gpu/opencl/kernels/numbers.h"

enum { UNROLLED_LEVEL = 3 }; // up to here the sums are straight code

// One position's sum for each period of a group, which has terms - 1 of them.
typedef struct {
    float of[MOST_TERMS - 1];
} Sums;

typedef struct {
    uint32_t terms, width;
    Sums present;                  // 1, or for a period that does not exist NaN, which is never the higher
    float top[UNROLLED_LEVEL + 1]; // by level
} Folder;

#define EACH_PERIOD(folder, p)                                                                               \
    _Pragma("unroll") for (uint32_t p = 0; p < MOST_TERMS - 1; p++) if (p + 1 < (folder)->terms)

// The distance between the two halves of a level.
DEVICE_FUNCTION uint32_t second_half(const Folder *folder, uint32_t level) {
    return ((folder->width >> level) + 1) / 2;
}

// Adds `other` to the sums, and raises `top` to the highest of them.
DEVICE_FUNCTION Sums joined(const Folder *folder, Sums sums, Sums other, float *top) {
    EACH_PERIOD(folder, p) {
        sums.of[p] += other.of[p];
        *top = fmaxf(*top, sums.of[p]);
    }
    return sums;
}

DEVICE_FUNCTION Sums level_0(Folder *folder, TILE_SPACE const float *point) {
    Sums sums = {{0}};
    EACH_PERIOD(folder, p) {
        Fold within = {folder->terms, p};
        sums.of[p] = *point;
#pragma unroll
        for (uint32_t term = 1; term < MOST_TERMS - 1; term++)
            if (term + 1 < folder->terms)
                sums.of[p] += (point + term * folder->width)[fold_offset(within, term)];
        // The last term is the one that no two periods share.
        sums.of[p] += (point + (folder->terms - 1) * folder->width)[p] * folder->present.of[p];
        folder->top[0] = fmaxf(folder->top[0], sums.of[p]);
    }
    return sums;
}

DEVICE_FUNCTION Sums level_1(Folder *folder, TILE_SPACE const float *point) {
    Sums first = level_0(folder, point);
    return joined(folder, first, level_0(folder, point + second_half(folder, 0)), &folder->top[1]);
}

DEVICE_FUNCTION Sums level_2(Folder *folder, TILE_SPACE const float *point) {
    Sums first = level_1(folder, point);
    return joined(folder, first, level_1(folder, point + second_half(folder, 1)), &folder->top[2]);
}

DEVICE_FUNCTION Sums level_3(Folder *folder, TILE_SPACE const float *point) {
    Sums first = level_2(folder, point);
    return joined(folder, first, level_2(folder, point + second_half(folder, 2)), &folder->top[3]);
}

// Makes one position of a level from UNROLLED_LEVEL up, by counting in binary through those of UNROLLED_LEVEL
// that go into it: each carry joins two halves. Returns the highest score above UNROLLED_LEVEL.
DEVICE_FUNCTION float deep_level(Folder *folder, TILE_SPACE const float *point, uint32_t top_level,
                                 GLOBAL const float *scales) {
    Sums waiting[MAX_FOLD_LEVELS - UNROLLED_LEVEL];
    float score = 0;
    for (uint32_t count = 0;; count++) {
        Sums sums = level_3(folder, point);
        uint32_t level = UNROLLED_LEVEL;
        for (uint32_t carries = count; carries & 1; carries >>= 1, level++) {
            float top = 0;
            sums = joined(folder, sums, waiting[level - UNROLLED_LEVEL], &top);
            score = fmaxf(score, top * scales[level + 1]);
            point -= second_half(folder, level);
        }
        if (level == top_level) return score;
        EACH_PERIOD(folder, p) waiting[level - UNROLLED_LEVEL].of[p] = sums.of[p];
        point += second_half(folder, level);
    }
}

// The group's highest score, or 0 if that is higher. `scales` are by level.
DEVICE_FUNCTION float group_score(const PairSet *set, FoldGroup group, TILE_SPACE const float *column,
                                  GLOBAL const float *scales) {
    Folder folder = {group.terms, group.width, {{0}}, {0}};
    EACH_PERIOD(&folder, p)
    folder.present.of[p] = fold_exists(fold_in_group(group, p), set->segment_length) ? 1 : NAN;
    float score = 0;
    // Halving an odd width drops its middle point, which still counts at its own level and those below.
    for (uint32_t level = 0; level < set->fold_levels; level++) {
        uint32_t width = group.width >> level;
        bool last = level + 1 == set->fold_levels;
        for (uint32_t position = last ? 0 : width / 2; position < (last ? width : (width + 1) / 2);
             position++) {
            if (level >= UNROLLED_LEVEL)
                score = fmaxf(score, deep_level(&folder, column + position, level, scales));
            else if (level == 2)
                level_2(&folder, column + position);
            else if (level == 1)
                level_1(&folder, column + position);
            else
                level_0(&folder, column + position);
        }
    }
#pragma unroll
    for (uint32_t level = 0; level <= UNROLLED_LEVEL; level++)
        if (level < set->fold_levels) score = fmaxf(score, folder.top[level] * scales[level]);
    return score;
}

// One thread's column of one tile.
typedef struct {
    uint32_t rate, segment, bin;
    float mean;
} Column;

DEVICE_FUNCTION uint32_t column_in_tile(const Folding *job) {
    return thread_in_block() & ((1 << job->log_columns) - 1);
}

DEVICE_FUNCTION Column own_column(const Folding *job, uint32_t tile, GLOBAL const float *means) {
    uint32_t in_set = (tile << job->log_columns) + column_in_tile(job),
             segment = in_set >> job->set.log_length;
    Column column = {segment / job->set.segment_count, segment % job->set.segment_count,
                     in_set & (job->set.length - 1), means[in_set]};
    return column;
}

// With the rest of the block, copies the column as power / mean - 1.
DEVICE_FUNCTION void fill_column(const Folding *job, Column column, GLOBAL const float *power,
                                 TILE_SPACE float *points) {
    const PairSet *set = &job->set;
    power += (column.rate << set->log_samples) + (first_of_segment(set, column.segment) << set->log_length) +
             column.bin;
    float scale = 1 / column.mean;
#pragma unroll 8
    for (uint32_t i = thread_in_block() >> job->log_columns; i < set->segment_length + COLUMN_PADDING;
         i += THREADS >> job->log_columns)
        points[i] = power[min(i, set->segment_length - 1) << set->log_length] * scale - 1;
}

// Takes this thread's share of the column's groups, and sends those that may be reported or beat the bar.
DEVICE_FUNCTION void fold_column(const Folding *job, Column column, TILE_SPACE const float *points, float bar,
                                 GLOBAL const Rate *rates, GLOBAL const float *scales,
                                 GLOBAL Findings *findings) {
    const PairSet *set = &job->set;
    if (column.bin == 0 || surely_silent(column.mean)) return;
    uint32_t abreast = THREADS >> job->log_columns, part = (job->first_block + block_in_grid()) % job->parts;
    uint32_t number = part * abreast + (thread_in_block() >> job->log_columns), first_of_kind = 0;
    float slack = bin_slack(set->precision, column.mean) + set->fold_scale_error;
#pragma unroll
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++) {
        uint32_t narrowest = narrowest_group(terms, set->segment_length),
                 end = first_of_kind + groups_with(terms, set->segment_length);
        for (; number < end; number += job->parts * abreast) {
            FoldGroup group = {terms, narrowest + number - first_of_kind};
            float score = group_score(set, group, points, scales + number * set->fold_levels);
            if (score + slack < fminf(bar, 1)) continue;
            Place place = {PULSE, rates[column.rate].pair[0], column.bin, column.segment, group_code(group)};
            offer(set, findings, ranked_proposal(place, score, slack * fmaxf(score, 1), 1),
                  &findings->bars.pulse, column.mean);
            bar = read_bar(&findings->bars.pulse);
        }
        first_of_kind = end;
    }
}
