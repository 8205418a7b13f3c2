// De-chirp, FFT and power, for one spectrum at a time.
//
// The samples are the coefficients of a polynomial, and each pass splits a block into its remainders by
// factors of z^L - 1. So a block has one set of twiddles, works in place, and can be finished depth first
// while it is in cache. Lanes hold neighbouring samples until the last pass, which transposes. Nothing is
// ever put back in order: see slot_of_bin.
#pragma once

#include "base/memory.h"
#include "client/cpu/kernels/complex.h"

enum { FIRST_RADIX = 8, LEAF_VECTORS = 16384 / sizeof(Complex) };

// Lane l is the de-chirping phasor of sample first + l.
static Complex chirp_phasors(Turn chirp, uint64_t first, float scale) {
    Words angles = {0};
    for (uint64_t l = 0; l < LANES; l++) angles[l] = (uint32_t)(chirp * (first + l) * (first + l) >> 32);
    Complex unit = phasors(angles);
    return (Complex){unit.re * scale, unit.im * scale};
}

static void prepare_transform(const Transform *transform) {
    Complex *table = transform->chirp_table;
    for (size_t step = 0; step < LANES; step++) {
        for (size_t q = 0; q < FIRST_RADIX; q++) {
            *table++ = chirp_phasors(transform->chirp, q * (transform->length / FIRST_RADIX) + step * LANES,
                                     transform->scale);
        }
    }
}

// Sample a + u + qH, where a starts a tile and H is an eighth of the length, has the phase
// (u + qH)^2 + (a^2 + 2au) + 2aHq: the table that all tiles share, a ramp, and the pass's own twiddle.
typedef struct {
    Complex by_lane, by_step, twiddles[FIRST_RADIX / 2];
} TilePhasors;

// Of the tile from vector `tile` on, in the spectrum whose first sample is `first`.
INLINE TilePhasors tile_phasors(const Transform *transform, uint64_t first, size_t tile, Turn tone) {
    const uint64_t a = first + tile * LANES;
    const Turn slope = 2 * transform->chirp * a + tone;
    TilePhasors turns = {.by_lane = ramp(transform->chirp * a * a + tone * (a - first), slope),
                         .by_step = ramp(0, slope * LANES)};
    derive_twiddles(ramp(slope * (transform->length / FIRST_RADIX), 0), FIRST_RADIX, turns.twiddles);
    return turns;
}

INLINE Complex phasors_at_step(const TilePhasors *turns, size_t step) {
    return times(turns->by_lane, lane_of(&turns->by_step, step));
}

INLINE void fetch_ahead(const Complex *vector) {
    UNROLL for (size_t byte = 0; byte < sizeof *vector; byte += CACHE_LINE)
        __builtin_prefetch((const char *)vector + byte, 0, 2);
}

static void dechirping_pass(const Transform *transform, size_t first) {
    const size_t piece = transform->length / FIRST_RADIX / LANES, steps = piece < LANES ? piece : LANES;
    const Complex *samples = (const Complex *)transform->tables->samples + first / LANES;
    // Short pieces end before the hardware has foreseen them, so they fetch the next spectrum's.
    enum { SHORT_PIECE = 2048 / LANES, USUALLY_AHEAD = 128 / LANES };
    const size_t ahead = piece <= SHORT_PIECE ? FIRST_RADIX * piece : USUALLY_AHEAD;
    Complex *work = transform->work;
    for (size_t tile = 0; tile < piece; tile += steps) {
        const TilePhasors turns = tile_phasors(transform, first, tile, transform->tone);
        const Complex *table = transform->chirp_table;
        for (size_t step = 0, i = tile; step < steps; step++, i++, table += FIRST_RADIX) {
            Complex x[FIRST_RADIX], common = phasors_at_step(&turns, step);
            UNROLL for (size_t q = 0; q < FIRST_RADIX; q++) {
                const Complex *sample = samples + i + q * piece;
                fetch_ahead(sample + ahead);
                x[q] = times(load(sample), load(table + q));
            }
            evaluate(x, FIRST_RADIX, turns.twiddles);
            UNROLL for (size_t q = 0; q < FIRST_RADIX; q++) store(work + i + q * piece, times(x[q], common));
        }
    }
}

INLINE void block_twiddles(const Sample *roots, size_t block, size_t radix, Complex *twiddles) {
    twiddles[0] = broadcast(roots[block]);
    if (radix > 2) twiddles[1] = broadcast(roots[2 * block]);
    if (radix > 4) twiddles[2] = broadcast(roots[4 * block]), twiddles[3] = broadcast(roots[4 * block + 2]);
}

// Splits one block of `size` vectors.
INLINE void split_block(size_t radix, Complex *data, size_t size, size_t block, const Sample *roots) {
    const size_t piece = size / radix;
    Complex twiddles[4];
    block_twiddles(roots, block, radix, twiddles);
    for (size_t i = 0; i < piece; i++) {
        Complex x[8];
        UNROLL for (size_t q = 0; q < radix; q++) x[q] = load(data + i + q * piece);
        evaluate(x, radix, twiddles);
        UNROLL for (size_t q = 0; q < radix; q++) store(data + i + q * piece, x[q]);
    }
}

// Splits blocks `block` to `end` - 1, of `size` vectors each, which begin at `data`. Returns into how many
// pieces.
static size_t split(Complex *data, size_t size, size_t block, size_t end, const Sample *roots) {
    size_t radix = pass_radix(size);
    for (; radix == 8 && block < end; block++, data += size) split_block(8, data, size, block, roots);
    for (; radix == 4 && block < end; block++, data += size) split_block(4, data, size, block, roots);
    for (; radix == 2 && block < end; block++, data += size) split_block(2, data, size, block, roots);
    return radix;
}

static void split_fully(Complex *data, size_t size, size_t block, size_t end, const Sample *roots) {
    while (size > 1) {
        size_t radix = split(data, size, block, end, roots);
        size /= radix, block *= radix, end *= radix;
    }
}

// Each group of LANES vectors from `data` on becomes LANES^2 powers, or cells.
static Tally last_pass(const Transform *transform, const Complex *data, size_t group, size_t end,
                       Floats *powers) {
    const Complex *lane_roots = transform->tables->lane_roots;
    const float gain = transform->cell_gain;
    Words *cells = (Words *)transform->cells;
    Tally tally = {{0}, {0}};
    for (; group < end; group++, data += LANES) {
        Complex x[LANES], twiddles[LANES / 2];
        UNROLL for (size_t i = 0; i < LANES; i++) x[i] = load(data + i);
        transpose_complex(x);
        derive_twiddles(load(lane_roots + group), LANES, twiddles);
        evaluate(x, LANES, twiddles);
        Tally own = {{0}, {0}};
        if (cells) {
            UNROLL for (size_t i = 0; i < LANES; i++) {
                cells[group * LANES + i] = rounded_halves(x[i].re * gain, x[i].im * gain);
                own = tally_with(own, power_of(x[i]));
            }
        } else {
            UNROLL for (size_t i = 0; i < LANES; i++) {
                own = tally_with(own, powers[group * LANES + i] = power_of(x[i]));
                if (i == 0 && group == 0) own.top[0] = 0; // bin 0 is no spike
            }
        }
        tally = merged(tally, own);
    }
    return tally;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is a third of log2 of the length
static Tally finish_blocks(const Transform *transform, Complex *data, size_t size, size_t block, size_t end,
                           Floats *powers) {
    const Sample *roots = transform->tables->roots;
    if (size * (end - block) <= LEAF_VECTORS) {
        split_fully(data, size, block, end, roots);
        return last_pass(transform, data, size * block / LANES, size * end / LANES, powers);
    }
    if (end - block == 1) {
        size_t radix = split(data, size, block, end, roots);
        return finish_blocks(transform, data, size / radix, block * radix, end * radix, powers);
    }
    const size_t half = (end - block) / 2;
    Tally first_half = finish_blocks(transform, data, size, block, block + half, powers);
    return merged(first_half, finish_blocks(transform, data + half * size, size, block + half, end, powers));
}

static Summary transform_long(const Transform *transform, size_t spectrum, float *powers) {
    const size_t size = transform->length / FIRST_RADIX / LANES;
    dechirping_pass(transform, spectrum * transform->length);
    Tally tally = finish_blocks(transform, transform->work, size, 0, FIRST_RADIX, (Floats *)powers);
    return (Summary){lane_sum(tally.sum), lane_max(tally.top)};
}

// Short spectra are few in any plan, so they take a simple way: one in each lane.
static void transform_short(const Transform *transform, size_t spectrum, float *powers, size_t stride,
                            Summary *summaries) {
    const size_t length = transform->length, first = spectrum * length;
    const Complex *samples = (const Complex *)transform->tables->samples + first / LANES;
    Complex *work = transform->work;
    for (size_t i = 0; i < length; i++) {
        Complex z = times(samples[i], chirp_phasors(transform->chirp, first + i * LANES, transform->scale));
        for (size_t l = 0; l < LANES; l++) {
            size_t n = i * LANES + l, lane = n >> __builtin_ctzl(length);
            work[n & (length - 1)].re[lane] = z.re[l];
            work[n & (length - 1)].im[lane] = z.im[l];
        }
    }
    split_fully(work, length, 0, 1, transform->tables->roots);
    Tally tally = {{0}, {0}};
    for (size_t slot = 0; slot < length; slot++) {
        Floats power = power_of(work[slot]);
        tally = slot ? tally_with(tally, power) : (Tally){power, {0}};
        for (size_t l = 0; l < LANES; l++) powers[l * stride + slot] = power[l];
    }
    for (size_t l = 0; l < LANES; l++) summaries[l] = (Summary){tally.sum[l], tally.top[l]};
}
