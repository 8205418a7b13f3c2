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

// The mean, lowered by bin_slack for the powers, and by its relative part again for the rounding here.
INLINE Floats lowered_mean(Columns columns, Floats mean) {
    Floats audible = larger(choose(mean < columns.faintest, splat(0), mean), splat(0.25f * (float)SILENCE)),
           root = square_roots(audible);
    return audible * root / (root * (1 + 2 * columns.precision.relative) + columns.precision.leakage);
}

// The window trails the reading, so that its arithmetic fills the wait for memory.
INLINE uint32_t scan_runs(const GaussianScan *scan, size_t run, Columns columns, Profiles *profiles) {
    const size_t points = scan->points, reach = scan->reach;
    const float *row = columns.first;
    Floats *sums = (Floats *)profiles->sums, *windows = (Floats *)profiles->windows;
    Floats total = {0}, window = {0}, top = {0};
    for (size_t i = 0; i < points; i++, row += run * columns.stride) {
        Floats sum = read_ahead(row);
        if (run == 2) sum += read_ahead(row + columns.stride);
        if (run > 2) sum += tally_rows(row + columns.stride, columns.stride, run - 1).sum;
        sums[i] = sum;
        total += sum;
        if (i > 2 * reach) sum -= sums[i - 2 * reach - 1];
        window += sum;
        if (i >= reach) top = larger(top, windows[i - reach] = window * scan->weights[i - reach]);
    }
    for (size_t centre = points > reach ? points - reach : 0; centre < points; centre++) {
        if (centre > reach) window -= sums[centre - reach - 1];
        top = larger(top, windows[centre] = window * scan->weights[centre]);
    }
    const float spectra = (float)(points * run);
    const Floats least = lowered_mean(columns, total * (1 / spectra)) * spectra;
    store_floats(profiles->total, total);
    store_floats(profiles->least_window, least);
    return lane_bits(top >= least);
}

// Most pairs have one or two spectra in a run.
static uint32_t scan_gaussians(const GaussianScan *scan, Columns columns, Profiles *profiles) {
    if (scan->run == 1) return scan_runs(scan, 1, columns, profiles);
    if (scan->run == 2) return scan_runs(scan, 2, columns, profiles);
    return scan_runs(scan, scan->run, columns, profiles);
}

static CentreFit fit_gaussian(const GaussianSift *sift, const BeamShape shape, const float *sums,
                              int centre) {
    const float *weights = shape + MAX_PROFILE_LENGTH - centre;
    Floats outside = {0}, outside_count = {0}, weighted = {0}, weight_sum = {0}, fit = {0}, null = {0};
    for (int i = 0; i < sift->points; i += LANES) {
        Floats apart = signed_floats((Words)(LANE_NUMBERS + (i - centre))), distance = larger(apart, -apart);
        Ints exists = LANE_NUMBERS + i < sift->points;
        Floats is_outside = choose(exists & (distance > (float)(2 * sift->half_width)), splat(1), splat(0)),
               weight =
                   choose(exists & (distance <= (float)sift->half_width), load_floats(weights + i), splat(0));
        outside += load_floats(sums + i) * is_outside, outside_count += is_outside;
        weighted += load_floats(sums + i) * weight, weight_sum += weight;
    }
    const float count = lane_sum(outside_count), base = lane_sum(outside) / (count > 1 ? count : 1);
    if (!(base > 0)) return (CentreFit){0};
    const float rise = lane_sum(weighted) / lane_sum(weight_sum) / base - 1;
    for (int i = 0; i < sift->points; i += LANES) {
        Floats model = larger(splat(rise), splat(0)) * load_floats(weights + i),
               above_base = load_floats(sums + i) * (1 / base) - 1;
        Floats trust = choose(LANE_NUMBERS + i < sift->points, 1 / (1 + 2 * square_roots(model)), splat(0));
        fit += (above_base - model) * (above_base - model) * trust;
        null += above_base * above_base * trust;
    }
    return (CentreFit){base, rise, lane_sum(fit), lane_sum(null)};
}

static uint32_t scan_triplets(Columns columns, size_t count, float threshold) {
    Tally tally = tally_rows(columns.first, columns.stride, count);
    Floats hot = threshold * lowered_mean(columns, tally.sum * (1 / (float)count));
    if (!lane_bits(tally.top >= hot)) return 0;
    Ints hot_points = {0};
    for (size_t i = 0; i < count; i++) hot_points -= load_floats(columns.first + i * columns.stride) >= hot;
    return lane_bits(hot_points >= 3);
}

static uint32_t scan_excess(Columns columns, size_t count, float limit) {
    const Floats mean =
        lowered_mean(columns, tally_rows(columns.first, columns.stride, count).sum * (1 / (float)count));
    Floats raised = {0};
    for (size_t i = 0; i < count; i++)
        raised += larger(load_floats(columns.first + i * columns.stride), FOLD_HINGE * mean);
    return lane_bits(raised >= (limit + FOLD_HINGE * (float)count) * mean);
}
