// Four doubles side by side. Each lane rounds as a lone double would, so any processor gives the same bits.
#pragma once

enum { LANE_COUNT = 4 };

// May be read from and written to any place in an array of doubles.
typedef double Lanes __attribute__((vector_size(LANE_COUNT * sizeof(double)), aligned(8), may_alias));

// Compiles a function for AVX2 as well. Its dispatcher needs ELF, and would run before a sanitizer starts.
#if defined(__x86_64__) && defined(__ELF__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define ALSO_FOR_AVX2 __attribute__((target_clones("avx2", "default")))
#else
#define ALSO_FOR_AVX2
#endif

// For a function that must be compiled anew in each caller, with its constants and its instruction set.
#define INLINED static inline __attribute__((always_inline))

// (re, im) *= (by_re, by_im), for doubles and Lanes alike.
#define ROTATE(re, im, by_re, by_im)                                                                         \
    do {                                                                                                     \
        __typeof__(re) rotated_re = (re) * (by_re) - (im) * (by_im);                                         \
        (im) = (re) * (by_im) + (im) * (by_re);                                                              \
        (re) = rotated_re;                                                                                   \
    } while (0)
