// Marks the code that C and the kernels of both kinds of GPU share. What an OpenCL compiler cannot take, such
// as doubles and pointers to functions, stands between `#ifndef __OPENCL_VERSION__` and `#endif`.
#pragma once

#ifdef __CUDACC__
#define DEVICE_INLINE static __host__ __device__ inline
#else
#define DEVICE_INLINE static inline
#endif

// OpenCL must be told whether a pointer is to the card's memory or to a block's own.
#ifdef __OPENCL_VERSION__
#define GLOBAL __global
#define LOCAL __local
#else
#define GLOBAL
#define LOCAL
#endif
