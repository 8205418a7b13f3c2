// The kernels for x86-64 processors with AVX-512.
#include "client/cpu/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,fma"))),              \
                             apply_to = function)
#else
#pragma GCC target("avx512f,avx512bw,avx512dq,avx512vl,fma")
#endif

#define LANES 16
#include "client/cpu/kernels/table.h"

#ifdef __clang__
#pragma clang attribute pop
#endif

const Kernels avx512_kernels = {
    .name = "avx512",
    .costs = {{4e-11, 4e-11, 8e-10, 5e-10, 2.4e-11}},
    KERNEL_FUNCTIONS,
};
#endif
