// De-chirp, FFT and power, for one spectrum at a time.
//
// The samples are the coefficients of a polynomial, and each pass splits a block into its remainders by
// factors of z^L - 1. So a block has one set of twiddles, works in place, and can be finished depth first
// while it is in cache. Lanes hold neighbouring samples until the last pass, which transposes. Nothing is
// ever put back in order: see slot_of_bin.
#pragma once

#include "client/cpu/kernels/complex.h"

enum { FIRST_RADIX = 8, LEAF_VECTORS = 16384 / sizeof(Complex) };

// Lane l is the de-chirping phasor of sample first + l.
static Complex chirp_phasors(Turn chirp, uint64_t first, float scale) {
    Words angles = {0};
    for (uint64_t l = 0; l < LANES; l++) angles[l] = (uint32_t)(chirp * (first + l) * (first + l) >> 32);
    Complex unit = phasors(angles);
    return (Complex){unit.re * scale, unit.im * scale};
}

static void prepare_transform(const Transform *job) {
    Complex *table = job->chirp_table;
    for (size_t step = 0; step < LANES; step++) {
        for (size_t q = 0; q < FIRST_RADIX; q++) {
            *table++ = chirp_phasors(job->chirp, q * (job->length / FIRST_RADIX) + step * LANES, job->scale);
        }
    }
}

// Sample a + u + qH, where a starts a tile and H is an eighth of the length, has the phase
// (u + qH)^2 + (a^2 + 2au) + 2aHq: a table that all tiles share, a ramp, and the pass's own twiddle.
static void dechirping_pass(const Transform *job, size_t first) {
    const size_t piece = job->length / FIRST_RADIX / LANES, steps = piece < LANES ? piece : LANES;
    const Complex *samples = (const Complex *)job->tables->samples + first / LANES;
    Complex *work = job->work;
    for (size_t tile = 0; tile < piece; tile += steps) {
        const uint64_t a = first + tile * LANES;
        const Turn slope = 2 * job->chirp * a;
        const Complex by_lane = ramp(job->chirp * a * a, slope), by_step = ramp(0, slope * LANES);
        const Complex *table = job->chirp_table;
        Complex twiddles[FIRST_RADIX / 2];
        derive_twiddles(ramp(slope * piece * LANES, 0), FIRST_RADIX, twiddles);
        for (size_t step = 0; step < steps; step++, table += FIRST_RADIX, samples++, work++) {
            Complex x[FIRST_RADIX], common = times(by_lane, lane_of(&by_step, step));
            UNROLL for (size_t q = 0; q < FIRST_RADIX; q++) {
                x[q] = times(load(samples + q * piece), load(table + q));
            }
            evaluate(x, FIRST_RADIX, twiddles);
            UNROLL for (size_t q = 0; q < FIRST_RADIX; q++) store(work + q * piece, times(x[q], common));
        }
    }
}

INLINE void split_by(size_t radix, Complex *data, size_t size, size_t block, size_t end,
                     const Sample *roots) {
    const size_t piece = size / radix;
    for (; block < end; block++) {
        Complex twiddles[4] = {broadcast(roots[block])}, *at = data + block * size;
        if (radix > 2) twiddles[1] = broadcast(roots[2 * block]);
        if (radix > 4) twiddles[2] = broadcast(roots[4 * block]);
        if (radix > 4) twiddles[3] = broadcast(roots[4 * block + 2]);
        for (size_t i = 0; i < piece; i++, at++) {
            Complex x[8];
            UNROLL for (size_t q = 0; q < radix; q++) x[q] = load(at + q * piece);
            evaluate(x, radix, twiddles);
            UNROLL for (size_t q = 0; q < radix; q++) store(at + q * piece, x[q]);
        }
    }
}

// Splits blocks `block` to `end` - 1, of `size` vectors each. Returns into how many pieces.
static size_t split(Complex *data, size_t size, size_t block, size_t end, const Sample *roots) {
    size_t radix = pass_radix(size);
    if (radix == 8)
        split_by(8, data, size, block, end, roots);
    else if (radix == 4)
        split_by(4, data, size, block, end, roots);
    else
        split_by(2, data, size, block, end, roots);
    return radix;
}

static void split_fully(Complex *data, size_t size, size_t block, size_t end, const Sample *roots) {
    while (size > 1) {
        size_t radix = split(data, size, block, end, roots);
        size /= radix, block *= radix, end *= radix;
    }
}

// Each group of LANES vectors becomes LANES^2 powers.
static Tally power_pass(const Transform *job, size_t group, size_t end, Floats *powers) {
    const Complex *work = job->work, *lane_roots = job->tables->lane_roots;
    Tally tally = {{0}, {0}};
    for (; group < end; group++) {
        Complex x[LANES], twiddles[LANES / 2];
        UNROLL for (size_t i = 0; i < LANES; i++) x[i] = load(work + group * LANES + i);
        transpose_complex(x);
        derive_twiddles(load(lane_roots + group), LANES, twiddles);
        evaluate(x, LANES, twiddles);
        Floats lowest = power_of(x[0]);
        Tally own = {lowest,
                     choose(LANE_NUMBERS + (int32_t)group > 0, lowest, splat(0))}; // bin 0 is no spike
        powers[group * LANES] = lowest;
        UNROLL for (size_t i = 1; i < LANES; i++) {
            Floats power = power_of(x[i]);
            powers[group * LANES + i] = power;
            own = tally_with(own, power);
        }
        tally = merged(tally, own);
    }
    return tally;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is a third of log2 of the length
static Tally finish_blocks(const Transform *job, size_t size, size_t block, size_t end, Floats *powers) {
    const Sample *roots = job->tables->roots;
    if (size * (end - block) <= LEAF_VECTORS) {
        split_fully(job->work, size, block, end, roots);
        return power_pass(job, size * block / LANES, size * end / LANES, powers);
    }
    if (end - block == 1) {
        size_t radix = split(job->work, size, block, end, roots);
        return finish_blocks(job, size / radix, block * radix, end * radix, powers);
    }
    Tally first_half = finish_blocks(job, size, block, (block + end) / 2, powers);
    return merged(first_half, finish_blocks(job, size, (block + end) / 2, end, powers));
}

static Summary transform_long(const Transform *job, size_t spectrum, float *powers) {
    dechirping_pass(job, spectrum * job->length);
    Tally tally = finish_blocks(job, job->length / FIRST_RADIX / LANES, 0, FIRST_RADIX, (Floats *)powers);
    return (Summary){lane_sum(tally.sum), lane_max(tally.top)};
}

// Short spectra are few in any plan, so they take a simple way: one in each lane.
static void transform_short(const Transform *job, size_t spectrum, float *powers, size_t stride,
                            Summary *summaries) {
    const size_t length = job->length, first = spectrum * length;
    const Complex *samples = (const Complex *)job->tables->samples + first / LANES;
    Complex *work = job->work;
    for (size_t i = 0; i < length; i++) {
        Complex z = times(samples[i], chirp_phasors(job->chirp, first + i * LANES, job->scale));
        for (size_t l = 0; l < LANES; l++) {
            size_t n = i * LANES + l, lane = n >> __builtin_ctzl(length);
            work[n & (length - 1)].re[lane] = z.re[l];
            work[n & (length - 1)].im[lane] = z.im[l];
        }
    }
    split_fully(work, length, 0, 1, job->tables->roots);
    Tally tally = {{0}, {0}};
    for (size_t slot = 0; slot < length; slot++) {
        Floats power = power_of(work[slot]);
        tally = slot ? tally_with(tally, power) : (Tally){power, {0}};
        for (size_t l = 0; l < LANES; l++) powers[l * stride + slot] = power[l];
    }
    for (size_t l = 0; l < LANES; l++) summaries[l] = (Summary){tally.sum[l], tally.top[l]};
}
