// Kernels that only the benchmark runs.
#pragma once

#include "gpu/cuda/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { LOAD_GLOBAL, LOAD_SHARED, LOAD_SINGLE, LOAD_HALF } Load;

// Keeps one unit of the device as busy as it can be. Only LOAD_GLOBAL reads `memory`, a power of two of
// bytes. Gives the bytes read or the operations done.
cudaError_t launch_load(Load load, void *memory, size_t bytes, unsigned multiprocessors, double *amount,
                        cudaStream_t stream);

// `scans` gets each spectrum's sum and peak.
cudaError_t launch_baseline(const float2 *points, size_t count, uint32_t length, float *power, float *scans,
                            cudaStream_t stream);

#ifdef __cplusplus
}
#endif
