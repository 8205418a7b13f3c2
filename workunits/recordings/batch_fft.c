// Stockham's arrangement: every pass reads one array and writes the other, so nothing needs reordering.
#include "workunits/recordings/batch_fft.h"

#include <stdlib.h>

#include "base/memory.h"
#include "dsp/elementary.h"
#include "dsp/lanes.h"
#include "dsp/sample.h"

#define INLINED static inline __attribute__((always_inline))

enum { LARGEST_RADIX = 5 };

struct BatchFft {
    size_t length;
    Sample roots[]; // e^(-2 pi i k / length)
};

// The 4s come first, and 0 means that there is none.
static size_t next_radix(size_t length) {
    static const size_t radices[] = {4, 2, 3, 5};
    for (size_t i = 0; i < COUNT_OF(radices); i++)
        if (length % radices[i] == 0) return radices[i];
    return 0;
}

bool batch_fft_serves(size_t length) {
    while (length > 1 && next_radix(length)) length /= next_radix(length);
    return length == 1;
}

BatchFft *batch_fft_create(size_t length, Error *error) {
    BatchFft *fft = allocate(1, sizeof *fft + length * sizeof(Sample), error);
    if (!fft) return NULL;
    fft->length = length;
    for (size_t k = 0; k < length; k++) {
        Phasor root = phasor(turn_from((double)k / (double)length));
        fft->roots[k] = (Sample){(float)root.re, (float)-root.im};
    }
    return fft;
}

void batch_fft_destroy(BatchFft *fft) {
    free(fft);
}

#define SUM(a, b) ((Points){(a).re + (b).re, (a).im + (b).im})
#define DIFFERENCE(a, b) ((Points){(a).re - (b).re, (a).im - (b).im})
#define MIX(a, of_a, b, of_b) ((Points){(a).re * (of_a) + (b).re * (of_b), (a).im * (of_a) + (b).im * (of_b)})

// A transform's bins k and radix - k are even -+ i odd.
INLINED void mirror_bins(const Points *even, const Points *odd, Points *low, Points *high) {
    *low = (Points){even->re + odd->im, even->im - odd->re};
    *high = (Points){even->re - odd->im, even->im + odd->re};
}

INLINED void transform_2(Points *x) {
    Points difference = DIFFERENCE(x[0], x[1]);
    x[0] = SUM(x[0], x[1]);
    x[1] = difference;
}

INLINED void transform_3(Points *x) {
    const float sine = 0.86602540378F;
    Points sum = SUM(x[1], x[2]), even = MIX(x[0], 1.0F, sum, -0.5F), odd = MIX(x[1], sine, x[2], -sine);
    x[0] = SUM(x[0], sum);
    mirror_bins(&even, &odd, &x[1], &x[2]);
}

INLINED void transform_4(Points *x) {
    Points outer = SUM(x[0], x[2]), inner = SUM(x[1], x[3]);
    Points even = DIFFERENCE(x[0], x[2]), odd = DIFFERENCE(x[1], x[3]);
    x[0] = SUM(outer, inner);
    x[2] = DIFFERENCE(outer, inner);
    mirror_bins(&even, &odd, &x[1], &x[3]);
}

INLINED void transform_5(Points *x) {
    const float cosine_1 = 0.30901699437F, cosine_2 = -0.80901699437F;
    const float sine_1 = 0.95105651630F, sine_2 = 0.58778525229F;
    Points sum_1 = SUM(x[1], x[4]), sum_2 = SUM(x[2], x[3]);
    Points gap_1 = DIFFERENCE(x[1], x[4]), gap_2 = DIFFERENCE(x[2], x[3]);
    Points even_1 = MIX(sum_1, cosine_1, sum_2, cosine_2), odd_1 = MIX(gap_1, sine_1, gap_2, sine_2);
    Points even_2 = MIX(sum_1, cosine_2, sum_2, cosine_1), odd_2 = MIX(gap_1, sine_2, gap_2, -sine_1);
    Points sums = SUM(sum_1, sum_2);
    even_1 = SUM(even_1, x[0]);
    even_2 = SUM(even_2, x[0]);
    x[0] = SUM(x[0], sums);
    mirror_bins(&even_1, &odd_1, &x[1], &x[4]);
    mirror_bins(&even_2, &odd_2, &x[2], &x[3]);
}

// Makes `stride` interleaved transforms into `radix` times as many, each that much shorter.
// The radix is a constant wherever this is inlined, so its loops unroll and `x` stays in registers.
INLINED void pass(const BatchFft *fft, size_t radix, size_t stride, const Points *from, Points *to) {
    size_t apart = fft->length / radix;
    for (size_t first = 0; first < apart; first += stride)
        for (size_t i = 0; i < stride; i++) {
            Points x[LARGEST_RADIX];
#pragma GCC unroll 5
            for (size_t k = 0; k < radix; k++)
                x[k] = (Points){from[first + i + k * apart].re, from[first + i + k * apart].im};
            switch (radix) {
            case 2: transform_2(x); break;
            case 3: transform_3(x); break;
            case 4: transform_4(x); break;
            default: transform_5(x); break;
            }
#pragma GCC unroll 5
            for (size_t k = 0; k < radix; k++) {
                Sample root = fft->roots[first * k];
                if (k > 0 && stride < apart) ROTATE(x[k].re, x[k].im, root.re, root.im);
                to[first * radix + i + k * stride].re = x[k].re;
                to[first * radix + i + k * stride].im = x[k].im;
            }
        }
}

ALSO_FOR_AVX2 Points *batch_fft_transform(const BatchFft *fft, Points *points, Points *scratch) {
    for (size_t stride = 1; stride < fft->length;) {
        size_t radix = next_radix(fft->length / stride);
        switch (radix) {
        case 2: pass(fft, 2, stride, points, scratch); break;
        case 3: pass(fft, 3, stride, points, scratch); break;
        case 4: pass(fft, 4, stride, points, scratch); break;
        default: pass(fft, 5, stride, points, scratch); break;
        }
        Points *written = scratch;
        scratch = points;
        points = written;
        stride *= radix;
    }
    return points;
}
