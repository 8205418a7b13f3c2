// The autocorrelation: a cosine transform of L powers, by a complex FFT of L / 2 points.
//
// Its input is z[m] = P[4m] + i P[4m + 2], followed by P[4m + 3] + i P[4m + 1] backwards. The spectrum's
// scrambled slots keep those four sets in four quarters, and in just the order that a decimation in time
// wants, so the output comes in natural order without a permutation.
//
// A node (see sift/lag_bound.h) wants the sine sums too, which come from the same transform with the odd bins
// negated. The two are made together, as twins in 16 bits. Each pass scales them so that noise keeps its
// size.
#pragma once

#include "client/cpu/kernels/spectrum.h"

enum { SEED_VECTORS = 2, SEED_POINTS = SEED_VECTORS * LANES };

// A twin's points are (power - 1) * TWIN_UNIT.
enum { TWIN_SHIFT = LANES > 4 ? 16 : 15, TWIN_UNIT = CELL_UNIT * CELL_UNIT >> TWIN_SHIFT };

typedef struct {
    const Words *points; // powers, or for twins every other row of cells
    bool twins;
    Words overflows; // not all zeros if twins may have overflowed
} Series;

// Adds the power to `total`.
INLINE Floats seed_point(Words point, bool twins, bool odd, Words *total) {
    if (!twins) return (Floats)point;
    Words power = (dot_halves(point, point) + (1U << (TWIN_SHIFT - 1))) >> TWIN_SHIFT;
    *total += power;
    if (odd)
        return (Floats)((HalfWords)(power - (power << 16)) +
                        (HalfWords)((Words){0} + (TWIN_UNIT << 16 | (uint16_t)-TWIN_UNIT)));
    return (Floats)((HalfWords)(power | power << 16) - TWIN_UNIT);
}

// The registers cannot hold a seed, so it is first cut into SEED_BLOCKS blocks.
enum { SEED_BLOCKS = 4, BLOCK_POINTS = SEED_POINTS / SEED_BLOCKS };

INLINE void evaluate_either(bool twins, Complex *x, size_t radix, const Complex *twiddles) {
    if (twins)
        evaluate_twins(x, radix, twiddles);
    else
        evaluate(x, radix, twiddles);
}

// Reads LANES interleaved subsequences of SEED_POINTS points each. Twins fetch the next group as they go.
INLINE void cut_seeds(Series *series, bool twins, size_t quarter, size_t group, Complex *blocks) {
    const size_t spread = twins ? 2 : 1, apart = spread * quarter;
    const Words *rising = series->points + spread * group * LANES,
                *falling = series->points + spread * (3 * quarter - (group + 1) * LANES) + LANES - 1;
    Words rising_total = {0}, falling_total = {0};
    for (size_t h = 0; h < BLOCK_POINTS; h++) {
        Complex x[SEED_BLOCKS];
        UNROLL for (size_t q = 0; q < 2; q++) {
            const Words *up = rising + mirrored(h, LANES) + q, *down = falling - mirrored(h, LANES) - q;
            UNROLL for (size_t k = 0; k < 4 * twins; k++)
                __builtin_prefetch((k < 2 ? up + 2 * LANES : down - 2 * LANES) + k % 2 * apart, 0, 2);
            x[q] = (Complex){seed_point(*up, twins, false, &rising_total),
                             seed_point(up[apart], twins, false, &rising_total)};
            x[2 + q] = (Complex){reversed(seed_point(down[apart], twins, true, &falling_total)),
                                 reversed(seed_point(*down, twins, true, &falling_total))};
        }
        evaluate_either(twins, x, SEED_BLOCKS, NULL);
        UNROLL for (size_t q = 0; q < SEED_BLOCKS; q++) store(blocks + q * BLOCK_POINTS + h, x[q]);
    }
    // No sum is larger than that of its points' sizes.
    if (twins)
        series->overflows |=
            (rising_total + (Words)reversed((Floats)falling_total) + (2 * SEED_POINTS + 1) * TWIN_UNIT) >> 15;
}

// Leaves each subsequence's transform in SEED_VECTORS vectors of its own.
INLINE void finish_seeds(bool twins, Complex *blocks, Complex twiddles[SEED_BLOCKS][4], Complex *out) {
    for (size_t q = 0; q < SEED_BLOCKS; q++) {
        Complex x[BLOCK_POINTS], *block = blocks + q * BLOCK_POINTS;
        UNROLL for (size_t k = 0; k < 2 * BLOCK_POINTS * twins; k++)
            __builtin_prefetch((Floats *)(out + SEED_POINTS + q * BLOCK_POINTS) + k, 0, 2);
        UNROLL for (size_t h = 0; h < BLOCK_POINTS; h++) x[h] = load(block + h);
        evaluate_either(twins, x, BLOCK_POINTS, twiddles[q]);
        UNROLL for (size_t h = 0; h < BLOCK_POINTS; h++) store(block + h, x[h]);
    }
    for (size_t part = 0; part < 2 * SEED_VECTORS; part++) {
        Floats rows[LANES];
        UNROLL for (size_t f = 0; f < LANES; f++) rows[f] =
            ((Floats *)(blocks + mirrored(f, SEED_POINTS)))[part];
        transpose(rows);
        UNROLL for (size_t l = 0; l < LANES; l++)((Floats *)(out + l * SEED_VECTORS))[part] = rows[l];
    }
}

INLINE void seed_either(bool twins, const Transform *transform, Series *series, size_t group, size_t end,
                        Complex *data) {
    Complex twiddles[SEED_BLOCKS][4], blocks[SEED_POINTS];
    for (size_t q = 0; q < SEED_BLOCKS; q++) {
        block_twiddles(transform->tables->roots, q, BLOCK_POINTS, twiddles[q]);
        if (twins) make_twin_twiddles(twiddles[q], BLOCK_POINTS, 1);
    }
    for (; group < end; group++) {
        cut_seeds(series, twins, transform->length / 4 / LANES, group, blocks);
        finish_seeds(twins, blocks, twiddles, data + group * SEED_POINTS);
    }
}

static void seed_groups(const Transform *transform, Series *series, size_t group, size_t end, Complex *data) {
    if (series->twins)
        seed_either(true, transform, series, group, end, data);
    else
        seed_either(false, transform, series, group, end, data);
}

INLINE Words join_by(size_t radix, bool twins, Complex *data, size_t count, size_t size,
                     const Complex *roots) {
    const size_t piece = size / radix;
    const float scale = 1 / sqrtf((float)radix);
    HalfWords sizes = {0};
    for (size_t i = 0; i < piece; i++) {
        Complex twiddles[4];
        derive_twiddles(load(roots + i), radix, twiddles);
        if (twins) make_twin_twiddles(twiddles, radix, scale);
        for (Complex *at = data + i; at < data + count; at += size) {
            Complex x[8];
            UNROLL for (size_t q = 0; q < radix; q++) x[q] = load(at + mirrored(q, radix) * piece);
            if (twins)
                sizes |= evaluate_scaled_twins(x, radix, twiddles, twin_fraction(splat(scale)));
            else
                evaluate(x, radix, twiddles);
            UNROLL for (size_t q = 0; q < radix; q++) store(at + mirrored(q, radix) * piece, x[q]);
        }
    }
    return beyond_twin_limit(sizes);
}

INLINE Words join_either(bool twins, const Tables *tables, Complex *data, size_t count, size_t size) {
    const Complex *roots = (const Complex *)tables->joining_roots + size / 2;
    size_t radix = pass_radix(size / SEED_VECTORS);
    if (radix == 8) return join_by(8, twins, data, count, size, roots);
    if (radix == 4) return join_by(4, twins, data, count, size, roots);
    return join_by(2, twins, data, count, size, roots);
}

// Joins shorter transforms into ones of `size` vectors, all through `count` vectors.
static void join(const Tables *tables, Series *series, Complex *data, size_t count, size_t size) {
    if (series->twins)
        series->overflows |= join_either(true, tables, data, count, size);
    else
        join_either(false, tables, data, count, size);
}

// Fills `count` vectors from `first` on with finished transforms of `size` vectors.
// NOLINTNEXTLINE(misc-no-recursion): the depth is a third of log2 of the length
static void build_blocks(const Transform *transform, Series *series, Complex *data, size_t first,
                         size_t count, size_t size) {
    if (size == SEED_VECTORS) {
        seed_groups(transform, series, first / SEED_POINTS, (first + count) / SEED_POINTS, data);
        return;
    }
    size_t together = count <= LEAF_VECTORS ? count : size > LEAF_VECTORS ? size : LEAF_VECTORS;
    for (size_t at = first; at < first + count; at += together) {
        build_blocks(transform, series, data, at, together, size / pass_radix(size / SEED_VECTORS));
        join(transform->tables, series, data + at, together, size);
    }
}

#define MIRROR_ABOUT_FIRST(l) ((l) ? LANES - (l) : LANES)

typedef struct {
    Floats near, far;
} Delays;

// For a vector of delays d, u = e^(i pi d / 2L) and its fifth power.
typedef struct {
    Complex first, fifth;
} DelayTurns;

// Those of vector 0, times `gain`.
INLINE DelayTurns first_delay_turns(size_t length, float gain) {
    const Turn step = (UINT64_C(1) << 62) / length;
    const Complex scale = broadcast((Sample){gain, 0});
    return (DelayTurns){times(ramp(0, step), scale), times(ramp(0, 5 * step), scale)};
}

INLINE DelayTurns delay_turns(const Tables *tables, DelayTurns by_lane, size_t v) {
    return (DelayTurns){times(by_lane.first, broadcast(tables->delay_roots[v][0])),
                        times(by_lane.fifth, broadcast(tables->delay_roots[v][1]))};
}

// Z[L/2 - d] for the delays d of vector v.
INLINE Complex mirror_of(const Complex *data, size_t count, size_t v) {
    const Complex below = load(data + count - 1 - v), above = load(data + (v ? count - v : 0));
    return (Complex){SHUFFLE(below.re, above.re, MIRROR_ABOUT_FIRST),
                     SHUFFLE(below.im, above.im, MIRROR_ABOUT_FIRST)};
}

// Twice the cosine sums at delays d and L/2 - d, from z = Z[d] and its mirror. The sine sums are the
// imaginary parts of the same.
INLINE Delays untangle(Complex z, Complex mirror, DelayTurns turns, bool sine) {
    Complex even = times((Complex){z.re + mirror.re, z.im - mirror.im}, turns.first),
            odd = {z.im + mirror.im, mirror.re - z.re};
    butterfly(&even, &odd, turns.fifth, false);
    if (sine) return (Delays){even.im, (odd.re - odd.im) * SMALL_ROOTS[1].re};
    return (Delays){even.re, (odd.re + odd.im) * SMALL_ROOTS[1].re};
}

// The same for delay L/4, which is its own mirror.
INLINE float middle_delay(Complex z, bool sine) {
    Complex turned = times(z, broadcast(SMALL_ROOTS[2]));
    return 2 * (sine ? turned.im[0] : turned.re[0]);
}

static Summary summarise_delays(const Transform *transform, const Complex *data) {
    enum { RUN = 16 }; // sums go to double this often
    const size_t count = transform->length / 2 / LANES;
    const DelayTurns by_lane = first_delay_turns(transform->length, 1);
    double sum = 0;
    Floats top = {0};
    for (size_t run = 0; run < count / 2; run += RUN) {
        Floats run_sum = {0};
        for (size_t v = run; v < run + RUN; v++) {
            Delays at = untangle(load(data + v), mirror_of(data, count, v),
                                 delay_turns(transform->tables, by_lane, v), false);
            if (v == 0) { // delay 0 counts only in the sum, and delay L/2 not at all
                sum += at.near[0] * at.near[0];
                at.near[0] = 0, at.far[0] = middle_delay(data[count / 2], false);
            }
            run_sum += at.near * at.near + at.far * at.far;
            top = larger(top, larger(at.near * at.near, at.far * at.far));
        }
        sum += lane_sum(run_sum);
    }
    return (Summary){(float)sum, lane_max(top)};
}

static Summary autocorrelate(const Transform *transform, const float *powers) {
    const size_t count = transform->length / 2 / LANES;
    Complex *data = (Complex *)transform->work + count;
    build_blocks(transform, &(Series){.points = (const Words *)powers}, data, 0, count, count);
    return summarise_delays(transform, data);
}
