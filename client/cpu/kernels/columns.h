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

// The window trails the reading, so that its arithmetic fills the wait for memory.
INLINE uint32_t scan_runs(const GaussianScan *scan, size_t run, Columns columns, Floats *profile) {
    const size_t points = scan->points, reach = scan->reach;
    const float *row = columns.first;
    Floats total = {0}, window = {0}, top = {0};
    for (size_t i = 0; i < points; i++, row += run * columns.stride) {
        Floats sum = tally_rows(row, columns.stride, run).sum;
        profile[i] = sum;
        total += sum;
        if (i > 2 * reach) sum -= profile[i - 2 * reach - 1];
        window += sum;
        if (i >= reach) top = larger(top, window * scan->weights[i - reach]);
    }
    for (size_t centre = points > reach ? points - reach : 0; centre < points; centre++) {
        if (centre > reach) window -= profile[centre - reach - 1];
        top = larger(top, window * scan->weights[centre]);
    }
    profile[points] = total;
    const float spectra = (float)(points * run);
    return lane_bits(top >= lowered_mean(columns.precision, total * (1 / spectra)) * spectra);
}

// Most pairs have one or two spectra in a run.
static uint32_t scan_gaussians(const GaussianScan *scan, Columns columns, float *sums) {
    if (scan->run == 1) return scan_runs(scan, 1, columns, (Floats *)sums);
    if (scan->run == 2) return scan_runs(scan, 2, columns, (Floats *)sums);
    return scan_runs(scan, scan->run, columns, (Floats *)sums);
}

static uint32_t scan_triplets(Columns columns, size_t count, float threshold) {
    Tally tally = tally_rows(columns.first, columns.stride, count);
    Floats hot = threshold * lowered_mean(columns.precision, tally.sum * (1 / (float)count));
    if (!lane_bits(tally.top >= hot)) return 0;
    Ints hot_points = {0};
    for (size_t i = 0; i < count; i++) hot_points -= load_floats(columns.first + i * columns.stride) >= hot;
    return lane_bits(hot_points >= 3);
}
