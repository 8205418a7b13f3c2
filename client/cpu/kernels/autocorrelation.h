// The autocorrelation: a cosine transform of L powers, by a complex FFT of L / 2 points.
//
// Its input is z[m] = P[4m] + i P[4m + 2], followed by P[4m + 3] + i P[4m + 1] backwards. The spectrum's
// scrambled slots keep those four sets in four quarters, and in just the order that a decimation in time
// wants, so the output comes in natural order without a permutation.
#pragma once

#include "client/cpu/kernels/spectrum.h"

enum { SEED_VECTORS = 2, SEED_POINTS = SEED_VECTORS * LANES };

// What is transformed: powers as they are, or those of cells less their mean, with a gain for the even bins
// and another for the odd.
typedef struct {
    const Words *words;
    bool of_cells;
    float even_gain, odd_gain;
} Series;

INLINE Floats series_point(Words word, bool of_cells, float gain) {
    if (!of_cells) return (Floats)word;
    return signed_floats(dot_halves(word, word)) * gain - gain * CELL_UNIT * CELL_UNIT;
}

INLINE void load_seeds(Series series, bool of_cells, size_t quarter, size_t group, Complex *x) {
    const Words *rising = series.words + group * LANES,
                *falling = series.words + 3 * quarter - 1 - group * LANES;
    UNROLL for (size_t h = 0; h < LANES; h++) {
        size_t j = mirrored(h, LANES);
        x[h] = (Complex){series_point(rising[j], of_cells, series.even_gain),
                         series_point(rising[quarter + j], of_cells, series.even_gain)};
        x[LANES + h] = (Complex){reversed(series_point(*(falling + quarter - j), of_cells, series.odd_gain)),
                                 reversed(series_point(*(falling - j), of_cells, series.odd_gain))};
    }
}

// Transforms LANES interleaved subsequences of SEED_POINTS points each.
static void seed_group(const Series *series, size_t quarter, size_t group, Complex *out) {
    Complex x[SEED_POINTS];
    if (series->of_cells)
        load_seeds(*series, true, quarter, group, x);
    else
        load_seeds(*series, false, quarter, group, x);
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
static void build_blocks(const Transform *job, const Series *series, Complex *data, size_t first,
                         size_t count, size_t size) {
    if (size == SEED_VECTORS) {
        for (size_t at = first; at < first + count; at += SEED_POINTS) {
            seed_group(series, job->length / 4 / LANES, at / SEED_POINTS, data + at);
        }
        return;
    }
    size_t batch = count <= LEAF_VECTORS ? count : size > LEAF_VECTORS ? size : LEAF_VECTORS;
    for (size_t at = first; at < first + count; at += batch) {
        build_blocks(job, series, data, at, batch, size / pass_radix(size / SEED_VECTORS));
        join(job->tables, data + at, batch, size);
    }
}

#define MIRROR_ABOUT_FIRST(l) ((l) ? LANES - (l) : LANES)

typedef struct {
    Floats near, far;
} Delays;

// Lane l is e^(i pi l / 2L).
INLINE Complex delay_ramp(size_t length) {
    return ramp(0, (UINT64_C(1) << 62) / length);
}

// Twice the cosine sums at the delays d of vector v, and at L/2 - d, from Z[d] and Z[L/2 - d]. The sine sums
// are the imaginary parts of the same.
INLINE Delays untangle(const Transform *job, const Complex *data, size_t v, Complex by_lane, bool sine) {
    const size_t count = job->length / 2 / LANES;
    const Complex z = load(data + v), below = load(data + count - 1 - v),
                  above = load(data + (v ? count - v : 0));
    const Complex mirror = {SHUFFLE(below.re, above.re, MIRROR_ABOUT_FIRST),
                            SHUFFLE(below.im, above.im, MIRROR_ABOUT_FIRST)};
    const Complex u = times(by_lane, broadcast(job->tables->delay_roots[v]));
    Complex even = {z.re + mirror.re, z.im - mirror.im}, odd = {z.im + mirror.im, mirror.re - z.re};
    butterfly(&even, &odd, squared(squared(u)), false);
    even = times(even, u), odd = times(odd, u);
    if (sine) return (Delays){even.im, (odd.re - odd.im) * SMALL_ROOTS[1].re};
    return (Delays){even.re, (odd.re + odd.im) * SMALL_ROOTS[1].re};
}

// The same for delay L/4, which is its own mirror.
INLINE float middle_delay(Complex z, bool sine) {
    Complex turned = times(z, broadcast(SMALL_ROOTS[2]));
    return 2 * (sine ? turned.im[0] : turned.re[0]);
}

static Summary summarise_delays(const Transform *job, const Complex *data) {
    enum { RUN = 16 }; // sums go to double this often
    const size_t count = job->length / 2 / LANES;
    const Complex by_lane = delay_ramp(job->length);
    double sum = 0;
    Floats top = {0};
    for (size_t run = 0; run < count / 2; run += RUN) {
        Floats run_sum = {0};
        for (size_t v = run; v < run + RUN; v++) {
            Delays at = untangle(job, data, v, by_lane, false);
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

static Summary autocorrelate(const Transform *job, const float *powers) {
    const size_t count = job->length / 2 / LANES;
    Complex *data = (Complex *)job->work + count;
    build_blocks(job, &(Series){.words = (const Words *)powers}, data, 0, count, count);
    return summarise_delays(job, data);
}
