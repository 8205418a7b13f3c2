// The work is on logarithms to base 2, in which a filter's slope is straight and all errors are alike.
//
// The spectra in hand count towards their own shape. So its errors cancel theirs, and do not add to them,
// which the search for autocorrelations would see.
#include "recordings/noise_shape.h"

#include <math.h>
#include <stdalign.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

enum {
    LINE_WIDTH = 12, // what is narrower than this is a signal
    WIDE_LEVELS = 6, // of smoothing, which then spans about 90 places
    PAD = 1 << (WIDE_LEVELS - 1),
    MEMORY = 16,      // batches
    WELL_FOUNDED = 4, // after so many, every second batch is enough
};

static const float DEVIATION = 0.635F;       // of one place's logarithm in one batch
static const float PATCH_DEVIATION = 0.075F; // of their mean over a patch
static const float STEEPEST = 0.2F;          // of a ramp, from one place to the next
static const float DEEPEST = 40;             // how far the shape may stray from 1

// Finer detail is followed where it stands out by so much, which is four deviations of one batch.
static const struct {
    int levels;
    float least;
} DETAILS[] = {{4, 0.52F}, {2, 0.9F}, {0, 1.8F}};

typedef struct {
    alignas(64) float before[PAD];
    float at[SUBBAND_BINS], after[PAD];
} Curve;

// The result may be read for PAD places past either end.
INLINED float *padded(Curve *curve) {
    for (size_t i = 0; i < PAD; i++) {
        curve->before[i] = curve->at[0];
        curve->after[i] = curve->at[SUBBAND_BINS - 1];
    }
    return (float *)curve + PAD;
}

// These two are good to a part in a thousand, and unlike libm's give the same bits everywhere.
INLINED float rough_log2(float x) {
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    float t = (float)(bits & 0x7FFFFF) * 0x1p-23F;
    return (float)((bits >> 23) - 127) + t * (1.4208645F + t * (-0.57725065F + t * 0.15638611F));
}

INLINED float rough_exp2(float x) {
    int32_t biased = (int32_t)(x + 127), bits = biased << 23;
    float t = x + 127 - (float)biased, whole;
    memcpy(&whole, &bits, sizeof whole);
    return whole * (1 + t * (0.6951786F + t * (0.2261588F + t * 0.0786626F)));
}

// The value that `rank` of the patches lie below. Counting is quicker than sorting, as it has no branches.
INLINED float ranked(const float values[PATCHES], int32_t rank) {
    int32_t below[PATCHES] = {0};
    for (size_t other = 0; other < PATCHES; other++)
        for (size_t i = 0; i < PATCHES; i++) below[i] += values[other] < values[i];
    float highest = -INFINITY;
    for (size_t i = 0; i < PATCHES; i++) highest = MAX(highest, below[i] <= rank ? values[i] : -INFINITY);
    return highest;
}

ALSO_FOR_AVX2 void noise_levels(const Batch patch_powers[PATCHES], float levels[BATCH]) {
    for (size_t lane = 0; lane < BATCH; lane++) {
        float powers[PATCHES];
        for (size_t patch = 0; patch < PATCHES; patch++) powers[patch] = patch_powers[patch][lane];
        levels[lane] = ranked(powers, PATCHES / 2);
    }
}

INLINED void patch_means(const float *values, float means[PATCHES]) {
    for (size_t patch = 0; patch < PATCHES; patch++) {
        Batch sum = {0};
        for (size_t i = 0; i < PATCH; i += BATCH) sum += *(const Batch *)&values[patch * PATCH + i];
        means[patch] = (sum[0] + sum[1] + sum[2] + sum[3] + sum[4] + sum[5] + sum[6] + sum[7]) / PATCH;
    }
}

// Relative to the last shape, if there is one.
INLINED void measure_patches(const NoiseShape *known, const Points *spectra, Batch powers[PATCHES]) {
    for (size_t patch = 0; patch < PATCHES; patch++) {
        Batch re = {0}, im = {0};
        for (const Points *bin = &spectra[patch * PATCH]; bin < &spectra[(patch + 1) * PATCH]; bin++) {
            re += bin->re * bin->re;
            im += bin->im * bin->im;
        }
        powers[patch] = (re + im) / (PATCH * (known->batches[0] > 0 ? known->patch_powers[patch] : 1));
    }
}

// Whether the last shape is well founded, and no patch of this batch strays from it by five deviations.
INLINED bool still_fits(const NoiseShape *known, const Batch powers[PATCHES], const float levels[BATCH]) {
    for (size_t patch = 0; patch < PATCHES; patch++) {
        float sum = 0;
        for (size_t lane = 0; lane < BATCH; lane++) sum += powers[patch][lane] / MAX(levels[lane], SILENCE);
        if (known->batches[patch] < WELL_FOUNDED || fabsf(sum / BATCH - 1) > 0.22F) return false;
    }
    return true;
}

// Sums each place's power over the batch, but for the two highest: a burst, or a tone that swept past.
INLINED void sum_quiet_powers(const Points *spectra, const float levels[BATCH], const size_t lanes[BATCH],
                              float *restrict sums) {
    Batch scales;
    for (size_t lane = 0; lane < BATCH; lane++) scales[lane] = 1 / MAX(levels[lane], SILENCE);
    for (size_t first = 0; first < SUBBAND_BINS; first += BATCH) {
        Batch rows[BATCH];
#pragma GCC unroll 8
        for (size_t i = 0; i < BATCH; i++) {
            const Points *bin = &spectra[first + i];
            rows[i] = (bin->re * bin->re + bin->im * bin->im) * scales;
        }
        batch_transpose(rows);
        float powers[BATCH][BATCH];
        memcpy(powers, rows, sizeof powers);
        float highest[BATCH] = {0}, second[BATCH] = {0}, sum[BATCH] = {0};
        for (size_t j = 0; j < BATCH; j++) {
            const float *row = powers[lanes[j]];
            for (size_t i = 0; i < BATCH; i++) {
                float power = row[i], top = highest[i], next = second[i], lesser = MIN(top, power);
                highest[i] = MAX(top, power);
                second[i] = MAX(next, lesser);
                sum[i] += MIN(next, lesser);
            }
        }
        memcpy(sums + first, sum, sizeof sum);
    }
}

INLINED void take_logs_without_lines(Curve *powers, float *restrict logs) {
    for (size_t k = 0; k < SUBBAND_BINS; k++) powers->at[k] = rough_log2(powers->at[k]);
    const float *restrict at = padded(powers), *below = at - LINE_WIDTH, *above = at + LINE_WIDTH;
    for (size_t k = 0; k < SUBBAND_BINS; k++) {
        float beside = (below[k] + above[k]) / 2, is_line = at[k] > MAX(below[k], above[k]) + 2 * DEVIATION;
        logs[k] = at[k] + is_line * (beside - at[k]);
    }
}

// A patch forgets its past when it, or one beside it, has changed by more than chance allows.
INLINED void remember(NoiseShape *known, const float *restrict logs, float spread) {
    float changes[PATCHES], before[PATCHES];
    patch_means(logs, changes);
    patch_means(known->mean_log, before);
    for (size_t patch = 0; patch < PATCHES; patch++) changes[patch] -= before[patch];
    float common = ranked(changes, PATCHES / 2);
    bool has_changed[PATCHES + 2] = {0};
    for (size_t patch = 0; patch < PATCHES; patch++) {
        float chance = PATCH_DEVIATION * sqrtf(spread * spread + 1 / MAX(known->batches[patch], 1));
        has_changed[patch + 1] = fabsf(changes[patch] - common) > 5 * chance;
    }
    for (size_t patch = 0; patch < PATCHES; patch++) {
        bool forgets = has_changed[patch] || has_changed[patch + 1] || has_changed[patch + 2];
        float worth = 1 / (spread * spread), batches = forgets ? worth : known->batches[patch] + worth;
        known->batches[patch] = MIN(batches, MEMORY);
        float weight = worth / known->batches[patch], *mean = &known->mean_log[patch * PATCH];
        for (size_t i = 0; i < PATCH; i++) mean[i] += (logs[patch * PATCH + i] - common - mean[i]) * weight;
    }
}

INLINED void smooth_once(const float *restrict from, size_t stride, float *restrict to) {
    const float *below = from - stride, *above = from + stride;
    for (size_t k = 0; k < SUBBAND_BINS; k++) to[k] = (below[k] + above[k]) * 0.25F + from[k] * 0.5F;
}

// What the fit leaves of the target, smoothed over a span that doubles with each level. They are even.
INLINED const float *smooth_residue(const float *restrict target, const float *restrict fit, int levels,
                                    Curve room[restrict 2]) {
    for (size_t k = 0; k < SUBBAND_BINS; k++) room[0].at[k] = target[k] - fit[k];
    for (int level = 0; level < levels; level++)
        smooth_once(padded(&room[level % 2]), (size_t)1 << level, room[1 - level % 2].at);
    return room[0].at;
}

INLINED bool add_detail(const NoiseShape *known, const float *restrict detail, float least,
                        float *restrict fit) {
    int32_t any = 0;
    for (size_t patch = 0; patch < PATCHES; patch++) {
        float bar = least / sqrtf(known->batches[patch]);
        for (size_t i = 0; i < PATCH; i++) {
            size_t k = patch * PATCH + i;
            int32_t stands_out = fabsf(detail[k]) >= bar;
            fit[k] += (float)stands_out * detail[k];
            any |= stands_out;
        }
    }
    return any;
}

// Smoothing flattens ripples, so what it leaves is smoothed again. It also blurs edges, which the details
// restore; and as those disturb their surroundings, the whole is then repeated. False if there were none.
INLINED bool fit_shape(const NoiseShape *known, float *restrict fit) {
    Curve room[2];
    float edges[SUBBAND_BINS]; // a median of three, which keeps edges and drops even the faintest line
    memcpy(room->at, known->mean_log, sizeof room->at);
    const float *at = padded(room), *below = at - LINE_WIDTH, *above = at + LINE_WIDTH;
    for (size_t k = 0; k < SUBBAND_BINS; k++) {
        float low = MIN(below[k], above[k]), high = MAX(below[k], above[k]), capped = MIN(at[k], high);
        edges[k] = MAX(low, capped);
    }
    memset(fit, 0, SUBBAND_BINS * sizeof *fit);
    bool has_detail = true;
    int round = 0;
    for (; round < 4 && has_detail; round++) {
        for (int again = 0; again < 2; again++)
            add_detail(known, smooth_residue(known->mean_log, fit, WIDE_LEVELS, room), 0, fit);
        has_detail = false;
        for (size_t i = 0; i < COUNT_OF(DETAILS); i++)
            has_detail |=
                add_detail(known, smooth_residue(edges, fit, DETAILS[i].levels, room), DETAILS[i].least, fit);
    }
    return round > 1;
}

INLINED void add_ramps(const float *restrict logs, float *restrict ramped) {
    Curve from;
    memcpy(ramped, logs, sizeof from.at);
    for (size_t stride = 1; stride <= PAD; stride *= 2) {
        memcpy(from.at, ramped, sizeof from.at);
        const float *at = padded(&from), *below = at - stride, *above = at + stride;
        for (size_t k = 0; k < SUBBAND_BINS; k++) {
            float beside = MAX(below[k], above[k]) - STEEPEST * (float)stride;
            ramped[k] = MAX(at[k], beside);
        }
    }
}

INLINED void take_powers(float logs[SUBBAND_BINS], float usual) {
    for (size_t k = 0; k < SUBBAND_BINS; k++) {
        float capped = MIN(logs[k] - usual, DEEPEST);
        logs[k] = MAX(capped, -DEEPEST);
    }
    for (size_t k = 0; k < SUBBAND_BINS; k++) logs[k] = rough_exp2(logs[k]);
}

// Spectra that do not count are replaced by copies of those that do. Returns how many do.
static size_t choose_lanes(unsigned usable, const float levels[BATCH], size_t lanes[BATCH]) {
    size_t count = 0;
    for (size_t lane = 0; lane < BATCH; lane++)
        if (usable >> lane & 1 && levels[lane] > SILENCE) lanes[count++] = lane;
    for (size_t lane = count; count > 0 && lane < BATCH; lane++) lanes[lane] = lanes[lane - count];
    return count;
}

ALSO_FOR_AVX2 void noise_shape_update(NoiseShape *known, const Points *spectra, unsigned usable) {
    FittedShape *fitted = &known->fitted;
    float *shape = fitted->powers;
    float levels[BATCH], patch_logs[PATCHES];
    size_t lanes[BATCH];
    Batch patch_powers[PATCHES];
    measure_patches(known, spectra, patch_powers);
    noise_levels(patch_powers, levels);
    known->is_resting = !known->is_resting && still_fits(known, patch_powers, levels);
    if (known->is_resting) return;
    size_t count = choose_lanes(usable, levels, lanes);
    if (count > 0) {
        Curve powers;
        sum_quiet_powers(spectra, levels, lanes, powers.at);
        take_logs_without_lines(&powers, shape);
        remember(known, shape, sqrtf((float)BATCH / (float)count));
    }
    if (known->batches[0] == 0) {
        for (size_t k = 0; k < SUBBAND_BINS; k++) shape[k] = fitted->ramped[k] = 1;
        return;
    }
    bool may_have_cliffs = fit_shape(known, shape);
    patch_means(shape, patch_logs);
    float usual = ranked(patch_logs, PATCHES * 3 / 4);
    if (may_have_cliffs) add_ramps(shape, fitted->ramped);
    take_powers(shape, usual);
    if (may_have_cliffs)
        take_powers(fitted->ramped, usual);
    else
        memcpy(fitted->ramped, shape, sizeof fitted->ramped);
    patch_means(shape, known->patch_powers);
}
