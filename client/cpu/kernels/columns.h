// First looks at power over time, one bin in each lane. They only rule bins out.
#pragma once

#include "client/cpu/kernels.h"
#include "client/cpu/kernels/lanes.h"

// Hardware does not foresee a walk down columns, so each walk fetches a later one's line.
INLINE Floats read_ahead(const float *at) {
    __builtin_prefetch(at + 32, 0, 2);
    return load_floats(at);
}

// Sums in chunks, which keeps a long column's rounding far inside the slack.
INLINE Tally tally_rows(const float *row, size_t stride, size_t count) {
    enum { CHUNK = 1024 };
    Tally all = {{0}, {0}};
    for (size_t done = 0; done < count; done += CHUNK) {
        size_t left = count - done < CHUNK ? count - done : CHUNK;
        Tally chunk = {{0}, {0}};
        for (; left >= 2; left -= 2, row += 2 * stride) {
            Floats a = read_ahead(row), b = read_ahead(row + stride);
            chunk = merged(chunk, (Tally){a + b, larger(a, b)});
        }
        all = merged(all, left ? tally_with(chunk, read_ahead(row)) : chunk);
    }
    return all;
}

// The mean, lowered by twice bin_slack: once for the powers, and once for the rounding here.
INLINE Floats lowered_mean(Precision precision, Floats mean) {
    Floats audible = larger(mean, splat(0.25f * (float)SILENCE)), root = square_roots(audible);
    return audible * root / (root * (1 + 2 * precision.relative) + 2 * precision.leakage);
}

static uint32_t scan_gaussians(const GaussianSift *sift, const float *floors, uint32_t run, Columns columns,
                               float *sums) {
    const int points = sift->points, reach = 2 * sift->half_width;
    Floats before[MAX_PROFILE_LENGTH + 1], total = {0}, *profile = (Floats *)sums;
    const float *row = columns.first;
    before[0] = total;
    for (int i = 0; i < points; i++, row += run * columns.stride) {
        Floats sum = read_ahead(row);
        if (run > 1) sum += tally_rows(row + columns.stride, columns.stride, run - 1).sum;
        profile[i] = sum;
        before[i + 1] = total += sum;
    }
    profile[points] = total;

    const float spectra = (float)points * (float)run;
    Floats least_total = lowered_mean(columns.precision, total * (1 / spectra)) * spectra, excess = splat(-1);
    for (int centre = sift->edge; centre < points - sift->edge; centre++) {
        int first = centre > reach ? centre - reach : 0,
            end = centre + reach < points ? centre + reach + 1 : points;
        excess = larger(excess, before[end] - before[first] - floors[centre] * least_total);
    }
    return lane_bits(excess >= 0);
}

static uint32_t scan_triplets(Columns columns, size_t count, float threshold) {
    Tally tally = tally_rows(columns.first, columns.stride, count);
    Floats hot = threshold * lowered_mean(columns.precision, tally.sum * (1 / (float)count));
    if (!lane_bits(tally.top >= hot)) return 0;
    Ints hot_points = {0};
    for (size_t i = 0; i < count; i++) hot_points -= load_floats(columns.first + i * columns.stride) >= hot;
    return lane_bits(hot_points >= 3);
}
