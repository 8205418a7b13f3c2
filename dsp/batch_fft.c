// Decimation in frequency: each pass turns transforms into several shorter ones, until they fit the cache.
#include "dsp/batch_fft.h"

#include <stdlib.h>

#include "base/memory.h"
#include "dsp/elementary.h"
#include "dsp/lanes.h"
#include "dsp/sample.h"

enum { LARGEST_RADIX = 5, CACHED_POINTS = 256 };

struct BatchFft {
    size_t length;
    uint32_t *places;
    Sample roots[]; // e^(-2 pi i k / length)
};

// 0 if there is none.
static size_t next_radix(size_t length) {
    static const size_t radices[] = {5, 3, 4, 2};
    for (size_t i = 0; i < COUNT_OF(radices); i++)
        if (length % radices[i] == 0) return radices[i];
    return 0;
}

bool batch_fft_serves(size_t length) {
    while (length > 1 && next_radix(length)) length /= next_radix(length);
    return length == 1;
}

// A bin's digits, reversed.
static uint32_t place_of(size_t bin, size_t length) {
    size_t place = 0;
    for (size_t radix; (radix = next_radix(length)); bin /= radix) {
        length /= radix;
        place += bin % radix * length;
    }
    return (uint32_t)place;
}

BatchFft *batch_fft_create(size_t length, Error *error) {
    BatchFft *fft = allocate(1, sizeof *fft + length * (sizeof(Sample) + sizeof(uint32_t)), error);
    if (!fft) return NULL;
    fft->length = length;
    fft->places = (uint32_t *)&fft->roots[length];
    for (size_t k = 0; k < length; k++) {
        Phasor root = phasor(turn_from((double)k / (double)length));
        fft->roots[k] = (Sample){(float)root.re, (float)-root.im};
        fft->places[k] = place_of(k, length);
    }
    return fft;
}

void batch_fft_destroy(BatchFft *fft) {
    free(fft);
}

const uint32_t *batch_fft_places(const BatchFft *fft) {
    return fft->places;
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

// The radix is a constant wherever this is inlined, so the loops unroll and `x` stays in registers.
INLINED void butterfly(size_t radix, Points *points, size_t apart, const Sample *roots, size_t turn) {
    Points x[LARGEST_RADIX];
#pragma GCC unroll 5
    for (size_t k = 0; k < radix; k++) x[k] = (Points){points[k * apart].re, points[k * apart].im};
    switch (radix) {
    case 2: transform_2(x); break;
    case 3: transform_3(x); break;
    case 4: transform_4(x); break;
    default: transform_5(x); break;
    }
#pragma GCC unroll 5
    for (size_t k = 1; k < radix && turn > 0; k++)
        ROTATE(x[k].re, x[k].im, roots[k * turn].re, roots[k * turn].im);
#pragma GCC unroll 5
    for (size_t k = 0; k < radix; k++) {
        points[k * apart].re = x[k].re;
        points[k * apart].im = x[k].im;
    }
}

INLINED void pass_by(size_t radix, const BatchFft *fft, Points *points, size_t count, size_t length) {
    size_t apart = length / radix, turn = fft->length / length;
    for (Points *first = points; first < points + count; first += length) {
        butterfly(radix, first, apart, fft->roots, 0);
        for (size_t i = 1; i < apart; i++) butterfly(radix, first + i, apart, fft->roots, i * turn);
    }
}

// Shortens each transform of `length` among `count` points, and returns their new length.
ALSO_FOR_AVX2 static size_t pass(const BatchFft *fft, Points *points, size_t count, size_t length) {
    switch (next_radix(length)) {
    case 2: pass_by(2, fft, points, count, length); return length / 2;
    case 3: pass_by(3, fft, points, count, length); return length / 3;
    case 4: pass_by(4, fft, points, count, length); return length / 4;
    default: pass_by(5, fft, points, count, length); return length / 5;
    }
}

static void transform(const BatchFft *fft, Points *points, size_t count) {
    if (count <= CACHED_POINTS) {
        for (size_t length = count; length > 1;) length = pass(fft, points, count, length);
        return;
    }
    size_t length = pass(fft, points, count, count);
    for (size_t first = 0; first < count; first += length) transform(fft, points + first, length);
}

void batch_fft_transform(const BatchFft *fft, Points *points) {
    transform(fft, points, fft->length);
}
