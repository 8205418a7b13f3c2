// The dialect in which a kernel is written once, for CUDA and for OpenCL C 1.2. It is plain C99.
//
//     KERNEL(256) scale(Numbers numbers, BUFFER(const float, from), BUFFER(float, to)) {
//         OPEN(from), OPEN(to);
//         SHARED float tile[256];
//         ...
//     }
//
// - A kernel takes one struct, which holds no pointer, bool or size_t, and then buffers. It OPENs each first.
// - A pointer to the card's memory is GLOBAL, and one to a SHARED array is LOCAL. Only a kernel itself may
//   declare those arrays, at its outermost level, and they take at most 32 KiB.
// - A block has at most 256 threads. None run in step, and all must reach every block_barrier.
// - There are no doubles. A float2 has `.x` and `.y`, and no operators.
// - `half`, `kernel`, `local`, `global`, `constant` and `private` are keywords.
#pragma once

#ifdef __OPENCL_VERSION__
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#define UINT32_MAX 0xFFFFFFFFU
#define ceilf ceil
#define expf exp
#define fabsf fabs
#define floorf floor
#define fmaxf fmax
#define fminf fmin
#define logf log
#define rintf rint
#define sqrtf sqrt
#define make_float2(x, y) ((float2)((x), (y)))
#define make_float4(x, y, z, w) ((float4)((x), (y), (z), (w)))

#define KERNEL(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void
#define DEVICE_FUNCTION static inline __attribute__((always_inline))
#define SHARED __local
// OpenCL passes only whole allocations, so an offset comes with each.
#define BUFFER(type, name) __global type *name, uint name##_offset
#define OPEN(name) (name = (__global void *)((__global char *)name + name##_offset))

#define thread_in_block() ((uint32_t)get_local_id(0))
#define block_in_grid() ((uint32_t)get_group_id(0))
#define thread_in_grid() ((uint32_t)get_global_id(0))
#define block_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define bits_of_float as_int
#define float_of_bits as_float

// On GLOBAL or LOCAL integers. They return the old value.
#define atomic_count atomic_add
#define atomic_highest atomic_max
#else
#include <math.h>
#include <stdint.h>

#define KERNEL(threads) __global__ void __launch_bounds__(threads)
#define DEVICE_FUNCTION static __device__ __forceinline__
#define SHARED __shared__
#define BUFFER(type, name) type *name
#define OPEN(name) (void)0

#define thread_in_block() threadIdx.x
#define block_in_grid() blockIdx.x
#define thread_in_grid() (blockIdx.x * blockDim.x + threadIdx.x)
#define block_barrier() __syncthreads()
#define bits_of_float __float_as_int
#define float_of_bits __int_as_float

#define atomic_count atomicAdd
#define atomic_highest atomicMax
#endif

#include "client/device_inline.h"

// Positive floats order as their bits do.
DEVICE_FUNCTION void raise_to(GLOBAL float *highest, float value) {
    if (value > 0) atomic_highest((GLOBAL int *)highest, bits_of_float(value));
}

DEVICE_FUNCTION float2 complex_product(float2 a, float2 b) {
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

#ifdef __OPENCL_VERSION__
// Takes the total out and puts it back with the value added. What another thread put there meanwhile comes
// out in exchange, and is added next. Unlike a loop of compare-and-swap, no round is wasted.
DEVICE_FUNCTION void atomic_add_float(GLOBAL float *total, float value) {
    while (value != 0) value = atomic_xchg(total, atomic_xchg(total, 0.0f) + value);
}

// Reads a number that other threads may be raising.
DEVICE_FUNCTION float read_bar(GLOBAL float *bar) {
    return as_float(atomic_or((GLOBAL int *)bar, 0));
}

// exp(2 pi i * angle / 2^32), to 2e-7. The built-in sines are either slow or of no stated accuracy.
DEVICE_FUNCTION float2 turn_phasor(uint32_t angle) {
    // The nearest half turn gives the sign, and polynomials the rest.
    uint32_t sign = (angle + 0x40000000) & 0x80000000;
    float x = (float)as_int(angle ^ sign) * 0x1p-31f, xx = x * x;
    float cosine = 1 + xx * (-4.93479532f + xx * (4.05844726f + xx * (-1.33206806f + xx * 0.220030048f)));
    float sine = x * (3.14159258f +
                      xx * (-5.16770687f + xx * (2.5500312f + xx * (-0.598044242f + xx * 0.0772184713f))));
    return make_float2(as_float(as_uint(cosine) ^ sign), as_float(as_uint(sine) ^ sign));
}

// Thread 0 gets the total. All of a block of 256 must call it, with a float of `scratch` for each.
DEVICE_FUNCTION float block_sum(LOCAL float *scratch, float value) {
    uint32_t thread = thread_in_block();
    block_barrier();
    scratch[thread] = value;
    block_barrier();
    if (thread < 16) {
        for (uint32_t other = 16; other < 256; other += 16) value += scratch[thread + other];
        scratch[thread] = value;
    }
    block_barrier();
    for (uint32_t other = 1; thread == 0 && other < 16; other++) value += scratch[other];
    return value;
}
#else
DEVICE_FUNCTION void atomic_add_float(float *total, float value) {
    atomicAdd(total, value);
}

DEVICE_FUNCTION float read_bar(float *bar) {
    return *(volatile float *)bar;
}

DEVICE_FUNCTION float2 turn_phasor(uint32_t angle) {
    float2 phasor;
    __sincosf((float)(int32_t)angle * (3.14159265f * 0x1p-31f), &phasor.y, &phasor.x);
    return phasor;
}

DEVICE_FUNCTION float block_sum(float *scratch, float value) {
    for (uint32_t bit = 1; bit < 32; bit *= 2) value += __shfl_xor_sync(0xFFFFFFFF, value, bit);
    __syncthreads();
    if (threadIdx.x % 32 == 0) scratch[threadIdx.x / 32] = value;
    __syncthreads();
    for (uint32_t warp = 1; threadIdx.x == 0 && warp < 256 / 32; warp++) value += scratch[warp];
    return value;
}
#endif
