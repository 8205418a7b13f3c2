// Marks a function that C code and CUDA kernels share.
#pragma once

#ifdef __CUDACC__
#define DEVICE_INLINE static __host__ __device__ inline
#else
#define DEVICE_INLINE static inline
#endif
