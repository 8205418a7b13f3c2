// cuFFT, loaded on first use: the fused path seldom needs it, and starting it costs more than a whole search.
#pragma once

#include <cuda_runtime_api.h>

#include "base/error.h"

typedef struct CufftPlans CufftPlans;

typedef struct {
    unsigned log_length, log_points; // of one transform, and of all together
    // Complex ones have the positive exponent. Real ones have the negative, and give length / 2 + 1 values
    // each.
    bool real;
    void *in, *out;
    void *work; // 8 bytes a point
} CufftCall;

// `*plans` may be NULL, and is then created.
bool cufft_transform(CufftPlans **plans, CufftCall call, cudaStream_t stream, Error *error);
void cufft_plans_destroy(CufftPlans *plans);
