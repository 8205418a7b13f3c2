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

static void prepare_transform(const Transform *transform) {
    Complex *table = transform->chirp_table;
    for (size_t step = 0; step < LANES; step++) {
        for (size_t q = 0; q < FIRST_RADIX; q++) {
            *table++ = chirp_phasors(transform->chirp, q * (transform->length / FIRST_RADIX) + step * LANES,
                                     transform->scale);
        }
    }
}

// They lie in the order in which the first pass reads them, and small enough for it to add eight.
static float pack_samples(const Tables *tables, size_t length, size_t spectrum, uint32_t *packed) {
    const size_t count = length / LANES, piece = count / FIRST_RADIX;
    const Complex *samples = (const Complex *)tables->samples + spectrum * count;
    Floats top = {0};
    for (size_t i = 0; i < count; i++) top = larger(top, power_of(load(samples + i)));
    const float gain = (float)(INT16_MAX - FIRST_RADIX) / FIRST_RADIX / sqrtf(lane_max(top));
    for (size_t i = 0; i < count; i++)
        ((Words *)packed)[i % piece * FIRST_RADIX + i / piece] =
            rounded_halves(samples[i].re * gain, samples[i].im * gain);
    return gain;
}

// Sample a + u + qH, where a starts a tile and H is an eighth of the length, has the phase
// (u + qH)^2 + (a^2 + 2au) + 2aHq: a table that all tiles share, a ramp, and the pass's own twiddle.
// Packed samples go to the cells, packed again, and others to the work space.
INLINE void dechirping_pass(const Transform *transform, size_t first, bool packs) {
    enum { AHEAD = 128 / LANES };
    const size_t piece = transform->length / FIRST_RADIX / LANES, steps = piece < LANES ? piece : LANES;
    const Complex *samples = (const Complex *)transform->tables->samples + first / LANES;
    const Words *packed = (const Words *)transform->packed;
    Words *cells = (Words *)transform->cells;
    Complex *work = transform->work;
    for (size_t tile = 0; tile < piece; tile += steps) {
        const uint64_t a = first + tile * LANES;
        const Turn slope = 2 * transform->chirp * a + transform->tone;
        const Complex by_lane = ramp(transform->chirp * a * a + transform->tone * (a - first), slope),
                      by_step = ramp(0, slope * LANES);
        const Complex *table = transform->chirp_table;
        Complex twiddles[FIRST_RADIX / 2];
        derive_twiddles(ramp(slope * piece * LANES, 0), FIRST_RADIX, twiddles);
        for (size_t step = 0, i = tile; step < steps; step++, i++, table += FIRST_RADIX) {
            Complex x[FIRST_RADIX], common = times(by_lane, lane_of(&by_step, step));
            UNROLL for (size_t q = 0; q < FIRST_RADIX; q++) {
                if (packs) __builtin_prefetch(packed + (i + AHEAD) * FIRST_RADIX + q, 0, 2);
                if (packs) __builtin_prefetch(cells + i + AHEAD + q * piece, 0, 2);
                x[q] = times(packs ? unpacked_complex(packed[i * FIRST_RADIX + q])
                                   : load(samples + i + q * piece),
                             load(table + q));
            }
            evaluate(x, FIRST_RADIX, twiddles);
            UNROLL for (size_t q = 0; q < FIRST_RADIX; q++) {
                if (packs)
                    cells[i + q * piece] = packed_complex(times(x[q], common));
                else
                    store(work + i + q * piece, times(x[q], common));
            }
        }
    }
}

// Splits one block of `size` vectors, which it takes from `packed` if it `unpacks`.
INLINE void split_block(size_t radix, bool unpacks, const Words *packed, Complex *data, size_t size,
                        size_t block, const Sample *roots) {
    const size_t piece = size / radix;
    Complex twiddles[4] = {broadcast(roots[block])};
    if (radix > 2) twiddles[1] = broadcast(roots[2 * block]);
    if (radix > 4) twiddles[2] = broadcast(roots[4 * block]);
    if (radix > 4) twiddles[3] = broadcast(roots[4 * block + 2]);
    for (size_t i = 0; i < piece; i++) {
        Complex x[8];
        UNROLL for (size_t q = 0; q < radix; q++) x[q] =
            unpacks ? unpacked_complex(packed[i + q * piece]) : load(data + i + q * piece);
        evaluate(x, radix, twiddles);
        UNROLL for (size_t q = 0; q < radix; q++) store(data + i + q * piece, x[q]);
    }
}

// Splits blocks `block` to `end` - 1, of `size` vectors each, which begin at `data`. Returns into how many
// pieces.
static size_t split(Complex *data, size_t size, size_t block, size_t end, const Sample *roots) {
    size_t radix = pass_radix(size);
    for (; radix == 8 && block < end; block++, data += size)
        split_block(8, false, NULL, data, size, block, roots);
    for (; radix == 4 && block < end; block++, data += size)
        split_block(4, false, NULL, data, size, block, roots);
    for (; radix == 2 && block < end; block++, data += size)
        split_block(2, false, NULL, data, size, block, roots);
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
    Tally tally = {{0}, {0}};
    if (transform->packed) {
        dechirping_pass(transform, spectrum * transform->length, true);
        for (size_t block = 0; block < FIRST_RADIX; block++) {
            const Words *packed = (const Words *)transform->cells + block * size;
            split_block(8, true, packed, transform->work, size, block, transform->tables->roots);
            tally = merged(
                tally, finish_blocks(transform, transform->work, size / 8, 8 * block, 8 * block + 8, NULL));
        }
    } else {
        dechirping_pass(transform, spectrum * transform->length, false);
        tally = finish_blocks(transform, transform->work, size, 0, FIRST_RADIX, (Floats *)powers);
    }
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
