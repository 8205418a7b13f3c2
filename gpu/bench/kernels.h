// Kernels that only the benchmark runs, on the default stream.
#pragma once

#include "gpu/batch.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { LOAD_GLOBAL, LOAD_SHARED, LOAD_SINGLE, LOAD_HALF } Load;

// Keeps one unit of the device as busy as it can be. Only LOAD_GLOBAL reads `memory`, a power of two of
// bytes. Gives the bytes read or the operations done.
cudaError_t launch_load(Load load, void *memory, size_t bytes, unsigned multiprocessors, double *amount);

// `scans` gets each spectrum's sum and peak.
cudaError_t launch_baseline(const Sample *points, size_t count, uint32_t length, float *power, float *scans);

#ifdef __cplusplus
}
#endif
