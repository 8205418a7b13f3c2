// The pulse screen. A thread takes two columns and one FoldGroup at a time, and needs no other thread's help.
// The file that includes this says where the columns lie, by defining TILE_SPACE.
//
// Loads are what binds. So a point is a whole number of 16 bits, and a word has one of each column. And the
// periods of a group, which differ by less than a spectrum, share their loads: with five terms, 13 serve for
// 20 points added. A point of level k is the sum of two of level k - 1, so a thread works depth first and
// keeps one partial sum for each level.
#pragma once

#include "gpu/kernels/findings.h"
#include "gpu/opencl/kernels/numbers.h"

enum { UNROLLED_LEVEL = 3 }; // up to here the sums are straight code

// One position's sum for each period of a group, which has terms - 1 of them.
typedef struct {
    uint2 of[MOST_TERMS - 1];
} Sums;

typedef struct {
    uint32_t terms, width;
    uint32_t present[MOST_TERMS - 1]; // all ones, or 0 for a period that does not exist
    uint2 top[UNROLLED_LEVEL + 1];    // by level
    float2 step;                      // what 1 stands for, in units of the column's mean
    GLOBAL const float *scales;       // by level
} Folder;

#define EACH_PERIOD(folder, p)                                                                               \
    _Pragma("unroll") for (uint32_t p = 0; p < MOST_TERMS - 1; p++) if (p + 1 < (folder)->terms)

// The distance between the two halves of a level.
DEVICE_FUNCTION uint32_t second_half(const Folder *folder, uint32_t level) {
    return ((folder->width >> level) + 1) / 2;
}

DEVICE_FUNCTION float2 score_of(const Folder *folder, uint2 top, uint32_t level) {
    return (convert_float2(top) * folder->step - (float)(folder->terms << level)) * folder->scales[level];
}

// Adds `other` to the sums, and raises `top` to the highest of them.
DEVICE_FUNCTION Sums joined(const Folder *folder, Sums sums, Sums other, uint2 *top) {
    EACH_PERIOD(folder, p) {
        sums.of[p] += other.of[p];
        *top = max(*top, sums.of[p]);
    }
    return sums;
}

// Both columns are added at once, since the sums of this level fit 16 bits.
DEVICE_FUNCTION Sums level_0(Folder *folder, TILE_SPACE const uint32_t *point) {
    Sums sums = {{0}};
    EACH_PERIOD(folder, p) {
        Fold within = {folder->terms, p};
        uint32_t both = 0;
#pragma unroll
        for (uint32_t term = 0; term < MOST_TERMS; term++)
            if (term < folder->terms) both += (point + term * folder->width)[fold_offset(within, term)];
        both &= folder->present[p];
        sums.of[p] = (uint2)(both & 0xFFFF, both >> 16);
        folder->top[0] = max(folder->top[0], sums.of[p]);
    }
    return sums;
}

DEVICE_FUNCTION Sums level_1(Folder *folder, TILE_SPACE const uint32_t *point) {
    Sums first = level_0(folder, point);
    return joined(folder, first, level_0(folder, point + second_half(folder, 0)), &folder->top[1]);
}

DEVICE_FUNCTION Sums level_2(Folder *folder, TILE_SPACE const uint32_t *point) {
    Sums first = level_1(folder, point);
    return joined(folder, first, level_1(folder, point + second_half(folder, 1)), &folder->top[2]);
}

DEVICE_FUNCTION Sums level_3(Folder *folder, TILE_SPACE const uint32_t *point) {
    Sums first = level_2(folder, point);
    return joined(folder, first, level_2(folder, point + second_half(folder, 2)), &folder->top[3]);
}

// Makes one position of a level from UNROLLED_LEVEL up, by counting in binary through those of UNROLLED_LEVEL
// that go into it: each carry joins two halves. Returns the highest score above UNROLLED_LEVEL.
DEVICE_FUNCTION float2 deep_level(Folder *folder, TILE_SPACE const uint32_t *point, uint32_t top_level) {
    Sums waiting[MAX_FOLD_LEVELS - UNROLLED_LEVEL];
    float2 score = 0;
    for (uint32_t count = 0;; count++) {
        Sums sums = level_3(folder, point);
        uint32_t level = UNROLLED_LEVEL;
        for (uint32_t carries = count; carries & 1; carries >>= 1, level++) {
            uint2 top = 0;
            sums = joined(folder, sums, waiting[level - UNROLLED_LEVEL], &top);
            score = fmax(score, score_of(folder, top, level + 1));
            point -= second_half(folder, level);
        }
        if (level == top_level) return score;
        EACH_PERIOD(folder, p) waiting[level - UNROLLED_LEVEL].of[p] = sums.of[p];
        point += second_half(folder, level);
    }
}

// The group's highest score, or 0 if that is higher.
DEVICE_FUNCTION float2 group_score(const PairSet *set, Folder *folder, TILE_SPACE const uint32_t *points) {
    FoldGroup group = {folder->terms, folder->width};
    EACH_PERIOD(folder, p) {
        folder->present[p] = fold_exists(fold_in_group(group, p), set->segment_length) ? UINT32_MAX : 0;
    }
    float2 score = 0;
    // Halving an odd width drops its middle point, which still counts at its own level and those below.
    for (uint32_t level = 0; level < set->fold_levels; level++) {
        uint32_t width = group.width >> level;
        bool last = level + 1 == set->fold_levels;
        for (uint32_t position = last ? 0 : width / 2; position < (last ? width : (width + 1) / 2);
             position++) {
            if (level >= UNROLLED_LEVEL)
                score = fmax(score, deep_level(folder, points + position, level));
            else if (level == 2)
                level_2(folder, points + position);
            else if (level == 1)
                level_1(folder, points + position);
            else
                level_0(folder, points + position);
        }
    }
#pragma unroll
    for (uint32_t level = 0; level <= UNROLLED_LEVEL; level++)
        if (level < set->fold_levels) score = fmax(score, score_of(folder, folder->top[level], level));
    return score;
}

// One thread's two columns of one tile.
typedef struct {
    uint32_t rate, segment, bin; // of the first
    float2 mean, step;
} Twins;

DEVICE_FUNCTION uint32_t twins_in_tile(const Folding *job) {
    return thread_in_block() & ((1 << job->log_twins) - 1);
}

// The step is the finest at which any sum of level 0 fits 16 bits, and any higher one 32.
DEVICE_FUNCTION Twins own_twins(const Folding *job, uint32_t tile, GLOBAL const float *means,
                                GLOBAL const float *peaks) {
    uint32_t index = (tile << job->log_twins) + twins_in_tile(job),
             segment = 2 * index >> job->set.log_length;
    float2 mean = vload2(index, means), step = vload2(index, peaks) / (mean * (0xFFFF / MOST_TERMS - 1));
    Twins twins = {segment / job->set.segment_count, segment % job->set.segment_count,
                   2 * index & (job->set.length - 1), mean, fmax(step, 0x1p-11f)};
    return twins;
}

// With the rest of the block, rounds the columns to their steps.
DEVICE_FUNCTION void fill_twins(const Folding *job, Twins twins, GLOBAL const float *power,
                                TILE_SPACE uint32_t *points) {
    const PairSet *set = &job->set;
    power += (twins.rate << set->log_samples) + (first_of_segment(set, twins.segment) << set->log_length) +
             twins.bin;
    float2 scale = (float2)(surely_silent(twins.mean.x) ? 0 : 1 / (twins.mean.x * twins.step.x),
                            surely_silent(twins.mean.y) ? 0 : 1 / (twins.mean.y * twins.step.y));
#pragma unroll 8
    for (uint32_t i = thread_in_block() >> job->log_twins; i < set->segment_length + COLUMN_PADDING;
         i += THREADS >> job->log_twins) {
        float2 both = *(GLOBAL const float2 *)(power + (min(i, set->segment_length - 1) << set->log_length));
        uint2 rounded = convert_uint2(both * scale + 0.5f);
        points[i] = rounded.x | rounded.y << 16;
    }
}

// Sends a group if it may be reported or beat the bar, and returns the bar. `rounding` is the most that the
// steps can move the score.
DEVICE_FUNCTION float offer_group(const PairSet *set, GLOBAL Findings *findings, Place place, float score,
                                  float rounding, float mean, float bar) {
    float slack =
        (bin_slack(set->precision, mean) + set->fold_scale_error) * fmaxf(score + rounding, 1) + rounding;
    if (score + slack < fminf(bar, 1) || place.row == 0 || surely_silent(mean)) return bar;
    offer(set, findings, ranked_proposal(place, score, slack, 1), &findings->bars.pulse, mean);
    return read_bar(&findings->bars.pulse);
}

// Takes this thread's share of the columns' groups.
DEVICE_FUNCTION void fold_twins(const Folding *job, Twins twins, TILE_SPACE const uint32_t *points, float bar,
                                GLOBAL const Rate *rates, GLOBAL const float *scales,
                                GLOBAL Findings *findings) {
    const PairSet *set = &job->set;
    uint32_t abreast = THREADS >> job->log_twins, part = (job->first_block + block_in_grid()) % job->parts;
    uint32_t number = part * abreast + (thread_in_block() >> job->log_twins), first_of_kind = 0;
    uint32_t pair = rates[twins.rate].pair[0], top_level = set->fold_levels - 1;
#pragma unroll
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++) {
        uint32_t narrowest = narrowest_group(terms, set->segment_length),
                 end = first_of_kind + groups_with(terms, set->segment_length);
        for (; number < end; number += job->parts * abreast) {
            Folder folder = {terms,      narrowest + number - first_of_kind, {0}, {0},
                             twins.step, scales + number * set->fold_levels};
            float2 score = group_score(set, &folder, points);
            // Each point is off by half a step at most, which weighs most at the top level.
            float2 rounding = twins.step / 2 * (float)(terms << top_level) * folder.scales[top_level];
            Place place = {PULSE, pair, twins.bin, twins.segment,
                           group_code((FoldGroup){terms, folder.width})};
            bar = offer_group(set, findings, place, score.x, rounding.x, twins.mean.x, bar);
            place.row++;
            bar = offer_group(set, findings, place, score.y, rounding.y, twins.mean.y, bar);
        }
        first_of_kind = end;
    }
}
