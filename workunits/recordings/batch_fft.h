// Eight single-precision FFTs side by side, for lengths with no prime factor above 5.
// The filter bank needs both: dsp/fft.h is exact, but slower, and for powers of two.
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { BATCH = 8 };

typedef float Batch __attribute__((vector_size(BATCH * sizeof(float)), aligned(4), may_alias));

// One point of each of the transforms.
typedef struct {
    Batch re, im;
} Points;

// Lane j of to[i] becomes lane i of from[j].
static inline void batch_transpose(const Batch *from, Batch *to) {
#pragma GCC unroll 8
    for (size_t i = 0; i < BATCH; i++)
        to[i] = (Batch){from[0][i], from[1][i], from[2][i], from[3][i],
                        from[4][i], from[5][i], from[6][i], from[7][i]};
}

typedef struct BatchFft BatchFft;

bool batch_fft_serves(size_t length);

BatchFft *batch_fft_create(size_t length, Error *error);
void batch_fft_destroy(BatchFft *fft);

// Unscaled, with the negative exponent. Overwrites both arrays, and returns the one that holds the answer.
Points *batch_fft_transform(const BatchFft *fft, Points *points, Points *scratch);
