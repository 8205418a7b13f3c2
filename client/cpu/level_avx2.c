// The kernels for x86-64 processors with AVX2 and FMA.
#include "client/cpu/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC target("avx2,fma")
#endif

#define LANES 8
#include "client/cpu/kernels/table.h"

#ifdef __clang__
#pragma clang attribute pop
#endif

const Kernels avx2_kernels = {
    .name = "avx2",
    .costs = {{5.5e-11, 5.5e-11, 1.1e-9, 6e-10, 3.2e-11}},
    KERNEL_FUNCTIONS,
};
#endif
