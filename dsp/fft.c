// Stockham's self-sorting FFT, decimated in frequency, in radix 4.
#include "dsp/fft.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dsp/elementary.h"
#include "dsp/lanes.h"

typedef struct {
    double *re, *im;
} Parts;

struct Fft {
    size_t longest;
    Phasor *roots; // the first quarter turn, in steps of 1 / longest
    Parts spare;
};

Fft *fft_create(size_t longest, Error *error) {
    Fft *fft = allocate(1, sizeof *fft, error);
    if (!fft) return NULL;
    *fft = (Fft){
        longest,
        allocate(longest / 4, sizeof(Phasor), error),
        {allocate_aligned(longest, sizeof(double), error), allocate_aligned(longest, sizeof(double), error)}};
    if (!fft->roots || !fft->spare.re || !fft->spare.im) {
        fft_destroy(fft);
        return NULL;
    }
    for (size_t k = 0; k < longest / 4; k++) fft->roots[k] = phasor(turn_from((double)k / (double)longest));
    return fft;
}

void fft_destroy(Fft *fft) {
    if (!fft) return;
    free(fft->roots);
    free(fft->spare.re);
    free(fft->spare.im);
    free(fft);
}

// Reads four points a quarter of the array apart and writes their transform `stride` apart, twiddled.
#define BUTTERFLY(Value, from, to, in, out, quarter, stride, twiddles)                                       \
    do {                                                                                                     \
        Value re[4], im[4];                                                                                  \
        _Pragma("GCC unroll 4") for (size_t k = 0; k < 4; k++) {                                             \
            re[k] = *(const Value *)&(from).re[(in) + k * (quarter)];                                        \
            im[k] = *(const Value *)&(from).im[(in) + k * (quarter)];                                        \
        }                                                                                                    \
        Value even_re = re[0] + re[2], odd_re = re[1] + re[3], near_re = re[0] - re[2],                      \
              far_re = re[1] - re[3];                                                                        \
        Value even_im = im[0] + im[2], odd_im = im[1] + im[3], near_im = im[0] - im[2],                      \
              far_im = im[1] - im[3];                                                                        \
        re[0] = even_re + odd_re, re[1] = near_re - far_im, re[2] = even_re - odd_re,                        \
        re[3] = near_re + far_im;                                                                            \
        im[0] = even_im + odd_im, im[1] = near_im + far_re, im[2] = even_im - odd_im,                        \
        im[3] = near_im - far_re;                                                                            \
        _Pragma("GCC unroll 4") for (size_t k = 0; k < 4; k++) {                                             \
            if (k > 0) ROTATE(re[k], im[k], (twiddles)[k].re, (twiddles)[k].im);                             \
            *(Value *)&(to).re[(out) + k * (stride)] = re[k];                                                \
            *(Value *)&(to).im[(out) + k * (stride)] = im[k];                                                \
        }                                                                                                    \
    } while (0)

// The first pass has one transform, so its lanes are neighbouring butterflies, each with twiddles of its own.
ALSO_FOR_AVX2 static void first_pass(const Fft *fft, size_t length, Parts from, Parts to) {
    const size_t quarter = length / 4, step = fft->longest / length;
    for (size_t at = 0; at < quarter; at += LANE_COUNT) {
        const Phasor *roots = fft->roots + at * step;
        struct {
            Lanes re, im;
        } root = {{roots[0].re, roots[step].re, roots[2 * step].re, roots[3 * step].re},
                  {roots[0].im, roots[step].im, roots[2 * step].im, roots[3 * step].im}},
          twiddles[4] = {root, root, root, root};
        ROTATE(twiddles[2].re, twiddles[2].im, root.re, root.im);
        ROTATE(twiddles[3].re, twiddles[3].im, twiddles[2].re, twiddles[2].im);
        double rows_re[4 * LANE_COUNT], rows_im[4 * LANE_COUNT];
        const Parts rows = {rows_re, rows_im};
        BUTTERFLY(Lanes, from, rows, at, 0, quarter, LANE_COUNT, twiddles);
        _Pragma("GCC unroll 4") for (size_t l = 0; l < LANE_COUNT; l++) {
            *(Lanes *)&to.re[4 * (at + l)] =
                (Lanes){rows_re[l], rows_re[4 + l], rows_re[8 + l], rows_re[12 + l]};
            *(Lanes *)&to.im[4 * (at + l)] =
                (Lanes){rows_im[l], rows_im[4 + l], rows_im[8 + l], rows_im[12 + l]};
        }
    }
}

// Turns `stride` interleaved transforms into four times as many, each a quarter as long.
ALSO_FOR_AVX2 static void radix4_pass(const Fft *fft, size_t length, size_t stride, Parts from, Parts to) {
    size_t quarter = length / 4, root_step = fft->longest / length;
    for (size_t at = 0; at < quarter; at += stride) {
        Phasor root = fft->roots[at * root_step], twiddles[4] = {root, root, root, root};
        ROTATE(twiddles[2].re, twiddles[2].im, root.re, root.im);
        ROTATE(twiddles[3].re, twiddles[3].im, twiddles[2].re, twiddles[2].im);
        if (stride == 1) {
            BUTTERFLY(double, from, to, at, 4 * at, quarter, stride, twiddles);
            continue;
        }
        for (size_t i = 0; i < stride; i += LANE_COUNT)
            BUTTERFLY(Lanes, from, to, at + i, 4 * at + i, quarter, stride, twiddles);
    }
}

ALSO_FOR_AVX2 static void radix2_pass(size_t half, const double *from, double *to) {
    if (half == 1) {
        double first = from[0], second = from[1];
        to[0] = first + second, to[1] = first - second;
    }
    for (size_t i = 0; i + LANE_COUNT <= half; i += LANE_COUNT) {
        Lanes first = *(const Lanes *)&from[i], second = *(const Lanes *)&from[i + half];
        *(Lanes *)&to[i] = first + second;
        *(Lanes *)&to[i + half] = first - second;
    }
}

void fft_transform(Fft *fft, size_t length, double *re, double *im) {
    Parts from = {re, im}, to = fft->spare;
    size_t stride = 1;
    for (; 4 * stride <= length; stride *= 4) {
        if (stride == 1 && length >= 4 * LANE_COUNT)
            first_pass(fft, length, from, to);
        else
            radix4_pass(fft, length, stride, from, to);
        Parts written = to;
        to = from;
        from = written;
    }
    if (stride < length) {
        radix2_pass(stride, from.re, re);
        radix2_pass(stride, from.im, im);
    } else if (from.re != re) {
        memcpy(re, from.re, length * sizeof *re);
        memcpy(im, from.im, length * sizeof *im);
    }
}
