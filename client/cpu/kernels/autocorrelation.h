// The autocorrelation: a cosine transform of L powers, by a complex FFT of L / 2 points.
//
// Its input is z[m] = P[4m] + i P[4m + 2], followed by P[4m + 3] + i P[4m + 1] backwards. The spectrum's
// scrambled slots keep those four sets in four quarters, and in just the order that a decimation in time
// wants, so the output comes in natural order without a permutation.
#pragma once

#include "client/cpu/kernels/spectrum.h"

enum { SEED_VECTORS = 2, SEED_POINTS = SEED_VECTORS * LANES };

// Transforms LANES interleaved subsequences of SEED_POINTS points each.
static void seed_group(const Floats *powers, size_t quarter, size_t group, Complex *out) {
    const Floats *rising = powers + group * LANES, *falling = powers + 3 * quarter - 1 - group * LANES;
    Complex x[SEED_POINTS];
    UNROLL for (size_t h = 0; h < LANES; h++) {
        size_t j = mirrored(h, LANES);
        x[h] = (Complex){rising[j], rising[quarter + j]};
        x[LANES + h] = (Complex){reversed(*(falling + quarter - j)), reversed(*(falling - j))};
    }
    evaluate(x, SEED_POINTS, NULL);
    UNROLL for (size_t half = 0; half < SEED_VECTORS; half++) {
        Complex rows[LANES];
        UNROLL for (size_t f = 0; f < LANES; f++) rows[f] = x[mirrored(half * LANES + f, SEED_POINTS)];
        transpose_complex(rows);
        UNROLL for (size_t l = 0; l < LANES; l++) store(out + l * SEED_VECTORS + half, rows[l]);
    }
}

INLINE void join_by(size_t radix, Complex *data, size_t count, size_t size, const Complex *roots) {
    const size_t piece = size / radix;
    for (size_t i = 0; i < piece; i++) {
        Complex twiddles[4];
        derive_twiddles(load(roots + i), radix, twiddles);
        for (Complex *at = data + i; at < data + count; at += size) {
            Complex x[8];
            UNROLL for (size_t q = 0; q < radix; q++) x[q] = load(at + mirrored(q, radix) * piece);
            evaluate(x, radix, twiddles);
            UNROLL for (size_t q = 0; q < radix; q++) store(at + mirrored(q, radix) * piece, x[q]);
        }
    }
}

// Joins shorter transforms into ones of `size` vectors, all through `count` vectors.
static void join(const Tables *tables, Complex *data, size_t count, size_t size) {
    const Complex *roots = (const Complex *)tables->joining_roots + size / 2;
    size_t radix = pass_radix(size / SEED_VECTORS);
    if (radix == 8)
        join_by(8, data, count, size, roots);
    else if (radix == 4)
        join_by(4, data, count, size, roots);
    else
        join_by(2, data, count, size, roots);
}

// Fills `count` vectors from `first` on with finished transforms of `size` vectors.
// NOLINTNEXTLINE(misc-no-recursion): the depth is a third of log2 of the length
static void build_blocks(const Transform *job, const Floats *powers, Complex *data, size_t first,
                         size_t count, size_t size) {
    if (size == SEED_VECTORS) {
        for (size_t at = first; at < first + count; at += SEED_POINTS) {
            seed_group(powers, job->length / 4 / LANES, at / SEED_POINTS, data + at);
        }
        return;
    }
    size_t batch = count <= LEAF_VECTORS ? count : size > LEAF_VECTORS ? size : LEAF_VECTORS;
    for (size_t at = first; at < first + count; at += batch) {
        build_blocks(job, powers, data, at, batch, size / pass_radix(size / SEED_VECTORS));
        join(job->tables, data + at, batch, size);
    }
}

#define MIRROR_ABOUT_FIRST(l) ((l) ? LANES - (l) : LANES)

typedef struct {
    Floats near, far;
} Delays;

// The values at delays d and L/2 - d, from z = Z[d], mirror = Z[L/2 - d] and u = e^(i pi d / 2L).
INLINE Delays untangle(Complex z, Complex mirror, Complex u) {
    Complex even = {z.re + mirror.re, z.im - mirror.im}, odd = {z.im + mirror.im, mirror.re - z.re};
    butterfly(&even, &odd, squared(squared(u)), false);
    Floats near = u.re * even.re - u.im * even.im;
    Floats far = (u.re + u.im) * odd.re + (u.re - u.im) * odd.im;
    return (Delays){near * near, far * far * 0.5f};
}

static Summary summarise_delays(const Transform *job, const Complex *data) {
    enum { RUN = 16 }; // sums go to double this often
    const size_t count = job->length / 2 / LANES;
    const Complex by_lane = ramp(0, (UINT64_C(1) << 62) / job->length);
    float middle =
        2 * (SMALL_ROOTS[2].re * data[count / 2].re[0] - SMALL_ROOTS[2].im * data[count / 2].im[0]);
    double sum = middle * middle;
    Floats top = splat(middle * middle);
    Complex above = data[0];
    for (size_t run = 0; run < count / 2; run += RUN) {
        Floats run_sum = {0};
        for (size_t v = run; v < run + RUN; v++) {
            Complex below = load(data + count - 1 - v);
            Complex mirror = {SHUFFLE(below.re, above.re, MIRROR_ABOUT_FIRST),
                              SHUFFLE(below.im, above.im, MIRROR_ABOUT_FIRST)};
            Delays a =
                untangle(load(data + v), mirror, times(by_lane, broadcast(job->tables->delay_roots[v])));
            if (v == 0) { // delay 0 counts only in the sum, and delay L/2 not at all
                sum += a.near[0];
                a = (Delays){choose(LANE_NUMBERS > 0, a.near, splat(0)),
                             choose(LANE_NUMBERS > 0, a.far, splat(0))};
            }
            run_sum += a.near + a.far;
            top = larger(top, larger(a.near, a.far));
            above = below;
        }
        sum += lane_sum(run_sum);
    }
    return (Summary){(float)sum, lane_max(top)};
}

static Summary autocorrelate(const Transform *job, const float *powers) {
    const size_t count = job->length / 2 / LANES;
    Complex *data = (Complex *)job->work + count;
    build_blocks(job, (const Floats *)powers, data, 0, count, count);
    return summarise_delays(job, data);
}
