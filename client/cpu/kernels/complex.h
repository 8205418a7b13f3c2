// LANES complex numbers at a time, real and imaginary parts apart, and the butterflies of every FFT pass.
#pragma once

#include "client/cpu/kernels.h"
#include "client/cpu/kernels/lanes.h"

typedef struct __attribute__((may_alias)) {
    Floats re, im;
} Complex;

INLINE Complex broadcast(Sample z) {
    return (Complex){splat(z.re), splat(z.im)};
}

INLINE Complex lane_of(const Complex *z, size_t lane) {
    return (Complex){splat(z->re[lane]), splat(z->im[lane])};
}

// Part by part, since compilers copy a whole struct through memory.
INLINE Complex load(const Complex *from) {
    return (Complex){from->re, from->im};
}

INLINE void store(Complex *to, Complex z) {
    to->re = z.re;
    to->im = z.im;
}

INLINE Complex times(Complex a, Complex b) {
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

INLINE Complex squared(Complex a) {
    return (Complex){a.re * a.re - a.im * a.im, (a.re + a.re) * a.im};
}

INLINE Floats power_of(Complex a) {
    return a.re * a.re + a.im * a.im;
}

INLINE Words packed_complex(Complex z) {
    return rounded_halves(z.re, z.im);
}

INLINE Complex unpacked_complex(Words words) {
    return (Complex){low_halves(words), high_halves(words)};
}

// Angles are in units of 2^-32 turn. Taylor's series gives the phasor of half of each, good to 1e-7.
static Complex phasors(Words angles) {
    Floats x = __builtin_convertvector((Ints)angles, Floats) * (3.14159265358979f * 0x1p-32f);
    Floats cosine = splat(1), sine = splat(1);
    UNROLL for (int k = 12; k > 0; k -= 2) {
        cosine = 1 - cosine * (x * x * (1 / (float)(k * (k - 1))));
        sine = 1 - sine * (x * x * (1 / (float)(k * (k + 1))));
    }
    return squared((Complex){cosine, sine * x});
}

// Lane l is the phasor of start + l * step.
INLINE Complex ramp(Turn start, Turn step) {
    return phasors((uint32_t)(start >> 32) + (Words)LANE_NUMBERS * (uint32_t)(step >> 32));
}

INLINE void transpose_complex(Complex x[LANES]) {
    Floats rows[LANES];
    UNROLL for (size_t i = 0; i < LANES; i++) rows[i] = x[i].re;
    transpose(rows);
    UNROLL for (size_t i = 0; i < LANES; i++) {
        x[i].re = rows[i];
        rows[i] = x[i].im;
    }
    transpose(rows);
    UNROLL for (size_t i = 0; i < LANES; i++) x[i].im = rows[i];
}

// (a, b) becomes (a + wb, a - wb), with w times i if `turned`: six fused multiply-adds.
INLINE void butterfly(Complex *a, Complex *b, Complex w, bool turned) {
    Floats w_re = turned ? -w.im : w.re, w_im = turned ? w.re : w.im;
    Complex sum = {a->re + w_re * b->re - w_im * b->im, a->im + w_re * b->im + w_im * b->re};
    *b = (Complex){2 * a->re - sum.re, 2 * a->im - sum.im};
    *a = sum;
}

INLINE void plain_butterfly(Complex *a, Complex *b, bool turned) {
    Floats re = turned ? -b->im : b->re, im = turned ? b->re : b->im;
    *b = (Complex){a->re - re, a->im - im};
    *a = (Complex){a->re + re, a->im + im};
}

// A Complex may instead hold "twins": two numbers in each lane, in the 16-bit halves of its words. Their
// transforms share the loads, the shuffles and the twiddles.
//
// Their factors are made odd. Products with a round one such as 1/2 would tie and be rounded
// up, and a transform gathers that bias into a few of its points.
INLINE HalfWords twin_fractions(Floats low, Floats high) {
    return (HalfWords)rounded_halves(low * (float)INT16_MAX, high * (float)INT16_MAX) | 1;
}

INLINE HalfWords twin_fraction(Floats x) {
    return twin_fractions(x, x);
}

INLINE Complex twin_twiddle(Complex w) {
    return (Complex){(Floats)twin_fraction(w.re), (Floats)twin_fraction(w.im)};
}

INLINE Complex twin_times(Complex a, Complex w) {
    HalfWords re = (HalfWords)a.re, im = (HalfWords)a.im, w_re = (HalfWords)w.re, w_im = (HalfWords)w.im;
    return (Complex){(Floats)(times_fraction(re, w_re) - times_fraction(im, w_im)),
                     (Floats)(times_fraction(re, w_im) + times_fraction(im, w_re))};
}

// As butterfly, or without `w` as plain_butterfly.
INLINE void twin_butterfly(Complex *a, Complex *b, const Complex *w, bool turned) {
    if (w) *b = twin_times(*b, *w);
    HalfWords a_re = (HalfWords)a->re, a_im = (HalfWords)a->im, re = (HalfWords)b->re, im = (HalfWords)b->im;
    *a = turned ? (Complex){(Floats)(a_re - im), (Floats)(a_im + re)}
                : (Complex){(Floats)(a_re + re), (Floats)(a_im + im)};
    *b = turned ? (Complex){(Floats)(a_re + im), (Floats)(a_im - re)}
                : (Complex){(Floats)(a_re - re), (Floats)(a_im - im)};
}

// The first eight of the 32nd roots of unity, in bit-reversed order.
static const Sample SMALL_ROOTS[] = {
    {1, 0},
    {0.70710678119f, 0.70710678119f},
    {0.92387953251f, 0.38268343237f},
    {0.38268343237f, 0.92387953251f},
    {0.98078528040f, 0.19509032202f},
    {0.55557023302f, 0.83146961230f},
    {0.83146961230f, 0.55557023302f},
    {0.19509032202f, 0.98078528040f},
};

// Takes `radix` coefficients of a polynomial to its values at t times each root of unity, in bit-reversed
// order. Stage s splits 2^s blocks; block k uses twiddles[(2^s + k) / 2], times i if k is odd.
// Without twiddles t is 1, and this is a plain DFT of up to four points.
INLINE void evaluate(Complex *x, size_t radix, const Complex *twiddles) {
    const int stages = __builtin_ctzl(radix);
    UNROLL for (int stage = 0; stage < stages; stage++) {
        UNROLL for (size_t i = 0; i < radix / 2; i++) {
            size_t half = radix / 2 >> stage, block = i / half;
            Complex *a = x + block * half + i;
            if (twiddles)
                butterfly(a, a + half, twiddles[((1U << stage) + block) / 2], block % 2);
            else
                plain_butterfly(a, a + half, block % 2);
        }
    }
}

INLINE void evaluate_twins(Complex *x, size_t radix, const Complex *twiddles) {
    const int stages = __builtin_ctzl(radix);
    UNROLL for (int stage = 0; stage < stages; stage++) {
        UNROLL for (size_t i = 0; i < radix / 2; i++) {
            size_t half = radix / 2 >> stage, block = i / half;
            Complex *a = x + block * half + i;
            twin_butterfly(a, a + half, twiddles ? twiddles + ((1U << stage) + block) / 2 : NULL, block % 2);
        }
    }
}

// No pass of up to 16 that keeps noise at its size can overflow while its inputs are below this.
enum { TWIN_LIMIT = 1 << 12 };

// As evaluate_twins, times `scale`, by which the first twiddle must have been multiplied. Returns bits for
// beyond_twin_limit.
INLINE HalfWords evaluate_scaled_twins(Complex *x, size_t radix, const Complex *twiddles, HalfWords scale) {
    HalfWords sizes = {0};
    UNROLL for (size_t q = 0; q < radix; q++) {
        sizes |= ((HalfWords)x[q].re + TWIN_LIMIT) | ((HalfWords)x[q].im + TWIN_LIMIT);
        if (q < radix / 2)
            x[q] = (Complex){(Floats)times_fraction((HalfWords)x[q].re, scale),
                             (Floats)times_fraction((HalfWords)x[q].im, scale)};
    }
    evaluate_twins(x, radix, twiddles);
    return sizes;
}

// Not all zeros if an input was.
INLINE Words beyond_twin_limit(HalfWords sizes) {
    return (Words)(sizes / (2 * TWIN_LIMIT));
}

INLINE void make_twin_twiddles(Complex *twiddles, size_t radix, float scale) {
    twiddles[0] = (Complex){twiddles[0].re * scale, twiddles[0].im * scale};
    UNROLL for (size_t k = 0; k < radix / 2; k++) twiddles[k] = twin_twiddle(twiddles[k]);
}

// The radix / 2 twiddles that evaluate at t.
INLINE void derive_twiddles(Complex t, size_t radix, Complex *twiddles) {
    const int stages = __builtin_ctzl(radix);
    UNROLL for (int back = 0; back < stages; back++) {
        size_t first = radix / 4 >> back;
        twiddles[first] = t;
        UNROLL for (size_t k = 1; k < radix / 4; k++) {
            if (k < first) twiddles[first + k] = times(t, broadcast(SMALL_ROOTS[k]));
        }
        t = squared(t);
    }
}

// `i` with its bits reversed, for a count of at most 32, in a form that folds to a constant.
INLINE size_t mirrored(size_t i, size_t count) {
    return ((i & 1) << 4 | (i & 2) << 2 | (i & 4) | (i & 8) >> 2 | (i & 16) >> 4) / (32 / count);
}
