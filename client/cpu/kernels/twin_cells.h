// A coarse rate's even and odd cells at once, as twins in 16 bits: the passes of spectrum.h, each scaled so
// that noise keeps its size. They work where the cells will lie.
#pragma once

#include "client/cpu/kernels/spectrum.h"

// The amplitude of noise: between the passes, where TWIN_LIMIT is eight standard deviations, and after the
// last.
enum { PASSING_UNIT = 724, FINAL_SHIFT = 2, FINAL_UNIT = CELL_UNIT >> FINAL_SHIFT };

// They lie in the order in which the first pass reads them, and small enough for it to add eight.
static float pack_samples(const Tables *tables, size_t length, size_t spectrum, uint32_t *packed) {
    enum { LARGEST = INT16_MAX / FIRST_RADIX - 8 };
    const size_t count = length / LANES, piece = count / FIRST_RADIX;
    const Complex *samples = (const Complex *)tables->samples + spectrum * count;
    Floats top = {0};
    for (size_t i = 0; i < count; i++) top = larger(top, power_of(load(samples + i)));
    const float gain = LARGEST / sqrtf(lane_max(top));
    for (size_t i = 0; i < count; i++)
        ((Words *)packed)[i % piece * FIRST_RADIX + i / piece] =
            rounded_halves(samples[i].re * gain, samples[i].im * gain);
    return PASSING_UNIT / gain / sqrtf(FIRST_RADIX * spectrum_mean(tables, length, spectrum));
}

INLINE Complex twins_of(Complex even, Complex odd, float scale) {
    return (Complex){(Floats)twin_fractions(even.re * scale, odd.re * scale),
                     (Floats)twin_fractions(even.im * scale, odd.im * scale)};
}

static void dechirp_twins(const Transform *transform, size_t first) {
    enum { AHEAD = 64 / LANES };
    const size_t piece = transform->length / FIRST_RADIX / LANES;
    const Words *packed = (const Words *)transform->packed;
    const float scale = transform->cell_gain;
    Complex *table = transform->chirp_table, *data = (Complex *)transform->cells;
    for (size_t i = 0; i < FIRST_RADIX * LANES; i++) store(table + i, twin_twiddle(load(table + i)));
    for (size_t tile = 0; tile < piece; tile += LANES) {
        const TilePhasors even = tile_phasors(transform, first, tile, 0),
                          odd = tile_phasors(transform, first, tile, half_a_bin(transform->length));
        Complex twiddles[FIRST_RADIX / 2];
        UNROLL for (size_t k = 0; k < FIRST_RADIX / 2; k++) twiddles[k] =
            twins_of(even.twiddles[k], odd.twiddles[k], 1);
        for (size_t step = 0, i = tile; step < LANES; step++, i++) {
            Complex x[FIRST_RADIX],
                common = twins_of(phasors_at_step(&even, step), phasors_at_step(&odd, step), scale);
            UNROLL for (size_t q = 0; q < FIRST_RADIX; q++) {
                __builtin_prefetch(packed + (i + 2 * AHEAD) * FIRST_RADIX + q, 0, 2);
                fetch_ahead(data + i + AHEAD + q * piece);
                const Words sample = packed[i * FIRST_RADIX + q];
                x[q] = twin_times(
                    (Complex){(Floats)both_lows(sample, sample), (Floats)both_highs(sample, sample)},
                    load(table + step * FIRST_RADIX + q));
            }
            evaluate_twins(x, FIRST_RADIX, twiddles);
            UNROLL for (size_t q = 0; q < FIRST_RADIX; q++)
                store(data + i + q * piece, twin_times(x[q], common));
        }
    }
}

typedef struct {
    const Tables *tables;
    Complex *data;
    HalfWords sizes;
    Tally tally;
} TwinCells;

INLINE void split_twins_by(size_t radix, TwinCells *cells, size_t size, size_t block, size_t end) {
    const size_t piece = size / radix;
    const float scale = 1 / sqrtf((float)radix);
    const Sample *roots = cells->tables->roots;
    HalfWords sizes = {0};
    for (Complex *data = cells->data + block * size; block < end; block++, data += size) {
        Complex twiddles[4];
        block_twiddles(roots, block, radix, twiddles);
        make_twin_twiddles(twiddles, radix, scale);
        for (size_t i = 0; i < piece; i++) {
            Complex x[8];
            UNROLL for (size_t q = 0; q < radix; q++) x[q] = load(data + i + q * piece);
            sizes |= evaluate_scaled_twins(x, radix, twiddles, twin_fraction(splat(scale)));
            UNROLL for (size_t q = 0; q < radix; q++) store(data + i + q * piece, x[q]);
        }
    }
    cells->sizes |= sizes;
}

// As split.
static size_t split_twins(TwinCells *cells, size_t size, size_t block, size_t end) {
    const size_t radix = pass_radix(size);
    if (radix == 8) split_twins_by(8, cells, size, block, end);
    if (radix == 4) split_twins_by(4, cells, size, block, end);
    if (radix == 2) split_twins_by(2, cells, size, block, end);
    return radix;
}

// Each group of LANES vectors becomes a row of even cells and a row of odd ones.
static void part_twins(TwinCells *cells, size_t group, size_t end) {
    const Complex *lane_roots = cells->tables->lane_roots;
    const float scale = (float)FINAL_UNIT / PASSING_UNIT / sqrtf(LANES);
    for (Complex *data = cells->data + group * LANES; group < end; group++, data += LANES) {
        Complex x[LANES], twiddles[LANES / 2];
        UNROLL for (size_t i = 0; i < LANES; i++) x[i] = load(data + i);
        transpose_complex(x);
        derive_twiddles(load(lane_roots + group), LANES, twiddles);
        make_twin_twiddles(twiddles, LANES, scale);
        cells->sizes |= evaluate_scaled_twins(x, LANES, twiddles, twin_fraction(splat(scale)));
        Tally own[2] = {{{0}, {0}}, {{0}, {0}}};
        UNROLL for (size_t i = 0; i < LANES; i++) {
            const Words re = (Words)x[i].re, im = (Words)x[i].im,
                        both[2] = {both_lows(re, im), both_highs(re, im)};
            UNROLL for (size_t odd = 0; odd < 2; odd++) {
                own[odd] = tally_with(own[odd], signed_floats(dot_halves(both[odd], both[odd])));
                ((HalfWords *)data)[odd * LANES + i] = (HalfWords)both[odd] << FINAL_SHIFT;
            }
        }
        cells->tally = merged(cells->tally, merged(own[0], own[1]));
    }
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is a third of log2 of the length
static void finish_twins(TwinCells *cells, size_t size, size_t block, size_t end) {
    if (size * (end - block) <= LEAF_VECTORS) {
        for (size_t radix; size > 1; size /= radix, block *= radix, end *= radix)
            radix = split_twins(cells, size, block, end);
        part_twins(cells, block / LANES, end / LANES);
    } else if (end - block == 1) {
        const size_t radix = split_twins(cells, size, block, end);
        finish_twins(cells, size / radix, block * radix, end * radix);
    } else {
        finish_twins(cells, size, block, (block + end) / 2);
        finish_twins(cells, size, (block + end) / 2, end);
    }
}

static Summary transform_twins(const Transform *transform, size_t spectrum) {
    const float unit = 1.0f / (FINAL_UNIT * FINAL_UNIT);
    TwinCells cells = {transform->tables, .data = (Complex *)transform->cells};
    dechirp_twins(transform, spectrum * transform->length);
    finish_twins(&cells, transform->length / FIRST_RADIX / LANES, 0, FIRST_RADIX);
    if (lane_bits((Ints)beyond_twin_limit(cells.sizes))) return (Summary){NAN, INFINITY};
    return (Summary){lane_sum(cells.tally.sum) * unit, lane_max(cells.tally.top) * unit};
}
