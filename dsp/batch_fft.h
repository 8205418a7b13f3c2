// Eight single-precision FFTs side by side, for lengths with no prime factor above 5.
// The filter bank needs both: dsp/fft.h is exact, but slower, and for powers of two.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "dsp/lanes.h"

enum { BATCH = 8 };

typedef float Batch __attribute__((vector_size(BATCH * sizeof(float)), aligned(4), may_alias));

// One point of each of the transforms.
typedef struct {
    Batch re, im;
} Points;

#ifdef __clang__
#define SHUFFLED(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLED(a, b, ...)                                                                                  \
    __builtin_shuffle(a, b, (int __attribute__((vector_size(sizeof(Batch))))){__VA_ARGS__})
#endif

// Lane j of rows[i] changes places with lane i of rows[j], by the shuffles that processors do cheaply.
INLINED void batch_transpose(Batch rows[BATCH]) {
    Batch pairs[BATCH], quads[BATCH];
#pragma GCC unroll 4
    for (size_t i = 0; i < BATCH; i += 2) {
        pairs[i] = SHUFFLED(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[i + 1] = SHUFFLED(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < BATCH; i += 2) {
        size_t from = i / 4 * 4 + i / 2 % 2;
        quads[i] = SHUFFLED(pairs[from], pairs[from + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        quads[i + 1] = SHUFFLED(pairs[from], pairs[from + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < BATCH / 2; i++) {
        rows[i] = SHUFFLED(quads[i], quads[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        rows[i + 4] = SHUFFLED(quads[i], quads[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}

typedef struct BatchFft BatchFft;

bool batch_fft_serves(size_t length);

BatchFft *batch_fft_create(size_t length, Error *error);
void batch_fft_destroy(BatchFft *fft);

// In place and unscaled, with the negative exponent. The bins are left out of order.
void batch_fft_transform(const BatchFft *fft, Points *points);

// Where each bin is left.
const uint32_t *batch_fft_places(const BatchFft *fft);
