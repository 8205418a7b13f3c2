// Vectors of LANES floats. A level's file defines LANES, and this is the only kernel file that asks which
// processor it is for: the rest are written in the compiler's vector extensions.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if LANES > 4
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif

// Inlined and unrolled, a small array of vectors lives in registers. A sanitizer keeps it in memory
// regardless, and is very slow to compile the copies.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define INLINE static inline
#define UNROLL
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 32")
#endif

typedef float Floats __attribute__((vector_size(4 * LANES), may_alias));
typedef int32_t Ints __attribute__((vector_size(4 * LANES), may_alias));
typedef uint32_t Words __attribute__((vector_size(4 * LANES), may_alias));
typedef int16_t Shorts __attribute__((vector_size(4 * LANES), may_alias));
typedef uint16_t HalfWords __attribute__((vector_size(4 * LANES), may_alias));

#define FOUR_LANES(f, from) f(from), f((from) + 1), f((from) + 2), f((from) + 3)

#if LANES == 16
#define EACH_LANE(f) FOUR_LANES(f, 0), FOUR_LANES(f, 4), FOUR_LANES(f, 8), FOUR_LANES(f, 12)
#define X86(operation) _mm512_##operation
#define X86_INTEGERS __m512i
#elif LANES == 8
#define EACH_LANE(f) FOUR_LANES(f, 0), FOUR_LANES(f, 4)
#define X86(operation) _mm256_##operation
#define X86_INTEGERS __m256i
#else
#define EACH_LANE(f) FOUR_LANES(f, 0)
#define X86(operation) _mm_##operation
#define X86_INTEGERS __m128i
#endif

// Lane l of the result is lane source(l) of a and b, laid end to end.
#ifdef __clang__
#define SHUFFLE(a, b, source) __builtin_shufflevector(a, b, EACH_LANE(source))
#else
#define SHUFFLE(a, b, source) __builtin_shuffle(a, b, (Ints){EACH_LANE(source)})
#endif

#define SAME(l) (l)
#define LANE_NUMBERS ((Ints){EACH_LANE(SAME)})

INLINE Floats splat(float value) {
    return value - (Floats){0};
}

INLINE Floats load_floats(const float *from) {
    Floats loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

INLINE void store_floats(float *to, Floats values) {
    memcpy(to, &values, sizeof values);
}

INLINE Floats choose(Ints condition, Floats yes, Floats no) {
    return (Floats)((condition & (Ints)yes) | (~condition & (Ints)no));
}

INLINE Floats larger(Floats a, Floats b) {
#if defined(__SSE2__)
    return X86(max_ps)(a, b);
#elif defined(__ARM_NEON)
    return vmaxq_f32(a, b);
#else
    return choose(a > b, a, b);
#endif
}

INLINE Floats square_roots(Floats x) {
#if defined(__SSE2__)
    return X86(sqrt_ps)(x);
#else
    return (Floats){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
#endif
}

INLINE Shorts larger_shorts(Shorts a, Shorts b) {
#if defined(__SSE2__)
    return (Shorts)X86(max_epi16)((X86_INTEGERS)a, (X86_INTEGERS)b);
#elif defined(__ARM_NEON)
    return vmaxq_s16(a, b);
#else
    return ((a > b) & a) | ((a <= b) & b);
#endif
}

INLINE Words load_words(const uint32_t *from) {
    Words loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

// Keeps a compiler from repeating a load that is dear, because it is not aligned, in each instruction that
// uses it.
INLINE Words in_register(Words words) {
#if defined(__SSE2__)
    __asm__("" : "+v"(words));
#endif
    return words;
}

// For what is seldom read again: it bypasses the caches where the processor can.
INLINE void stream_words(Words *to, Words words) {
#if defined(__SSE2__)
    X86(stream_ps)((float *)to, (Floats)words);
#else
    *to = words;
#endif
}

INLINE Floats signed_floats(Words words) {
    return __builtin_convertvector((Ints)words, Floats);
}

// A word may hold two signed numbers of 16 bits. These join the same half of two words.
INLINE Words both_lows(Words low, Words high) {
    return (low & 0xFFFF) | high << 16;
}

INLINE Words both_highs(Words low, Words high) {
    return low >> 16 | (high & 0xFFFF0000);
}

// Adding the rounder leaves a whole number in a float's last bits.
INLINE Words rounded_halves(Floats low, Floats high) {
    const float rounder = 0x1.8p23f;
    return both_lows((Words)(low + rounder), (Words)(high + rounder));
}

INLINE Floats high_halves(Words words) {
    return signed_floats((Words)((Ints)words >> 16));
}

INLINE Floats low_halves(Words words) {
    return high_halves(words << 16);
}

// The product of the low halves plus that of the high.
INLINE Words dot_halves(Words a, Words b) {
#if defined(__SSE2__)
    return (Words)X86(madd_epi16)((X86_INTEGERS)a, (X86_INTEGERS)b);
#elif defined(__aarch64__)
    return (Words)vpaddq_s32(vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b)),
                             vmull_high_s16((int16x8_t)a, (int16x8_t)b));
#else
    return (Words)(((Ints)(a << 16) >> 16) * ((Ints)(b << 16) >> 16)) +
           (Words)(((Ints)a >> 16) * ((Ints)b >> 16));
#endif
}

// a * b / 2^15, rounded.
INLINE HalfWords times_fraction(HalfWords a, HalfWords b) {
#if LANES > 4
    return (HalfWords)X86(mulhrs_epi16)((X86_INTEGERS)a, (X86_INTEGERS)b);
#elif defined(__SSE2__)
    HalfWords high = (HalfWords)_mm_mulhi_epi16((__m128i)a, (__m128i)b);
    return high + high + (((a * b >> 14) + 1) >> 1);
#elif defined(__ARM_NEON)
    return (HalfWords)vqrdmulhq_s16((int16x8_t)a, (int16x8_t)b);
#else
    for (size_t l = 0; l < 2 * LANES; l++) a[l] = (uint16_t)(((int16_t)a[l] * (int16_t)b[l] + 0x4000) >> 15);
    return a;
#endif
}

// Most processors with AVX-512 can add that to a sum in the same instruction, but not all.
INLINE bool can_fuse_dots(void) {
#if LANES == 16
    return __builtin_cpu_supports("avx512vnni");
#else
    return false;
#endif
}

INLINE Words add_dot_halves(Words sum, Words a, Words b, bool fused) {
    if (!fused) return sum + dot_halves(a, b);
#if LANES == 16
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
#endif
    return sum;
}

// Bit l is set if lane l is not zero.
INLINE uint32_t lane_bits(Ints flags) {
#if LANES == 16
    return _mm512_test_epi32_mask((__m512i)flags, (__m512i)flags);
#elif defined(__SSE2__)
    return (uint32_t)X86(movemask_ps)((Floats)(flags != 0));
#else
    Ints bits = (flags != 0) & (Ints){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

#define SWAP_1(l) ((l) ^ 1)
#define SWAP_2(l) ((l) ^ 2)
#define SWAP_4(l) (((l) ^ 4) % LANES)
#define SWAP_8(l) (((l) ^ 8) % LANES)

INLINE float lane_sum(Floats x) {
    if (LANES > 8) x += SHUFFLE(x, x, SWAP_8);
    if (LANES > 4) x += SHUFFLE(x, x, SWAP_4);
    x += SHUFFLE(x, x, SWAP_2);
    return x[0] + x[1];
}

INLINE float lane_max(Floats x) {
    if (LANES > 8) x = larger(x, SHUFFLE(x, x, SWAP_8));
    if (LANES > 4) x = larger(x, SHUFFLE(x, x, SWAP_4));
    x = larger(x, SHUFFLE(x, x, SWAP_2));
    return larger(x, SHUFFLE(x, x, SWAP_1))[0];
}

// The sum and the largest of some powers, lane by lane.
typedef struct {
    Floats sum, top;
} Tally;

INLINE Tally tally_with(Tally tally, Floats powers) {
    return (Tally){tally.sum + powers, larger(tally.top, powers)};
}

INLINE Tally merged(Tally a, Tally b) {
    return (Tally){a.sum + b.sum, larger(a.top, b.top)};
}

#define BACKWARDS(l) (LANES - 1 - (l))

INLINE Floats reversed(Floats x) {
    return SHUFFLE(x, x, BACKWARDS);
}

// Processors shuffle cheaply within a quad of lanes, or by whole quads.
#define ZIP_LOW(l) ((l) / 4 * 4 + (l) % 4 / 2 + (l) % 2 * LANES)
#define ZIP_HIGH(l) (ZIP_LOW(l) + 2)
#define EVEN_QUADS(l) ((l) / 4 * 8 + (l) % 4)
#define ODD_QUADS(l) (EVEN_QUADS(l) + 4)

INLINE void zip_rows(Floats rows[4]) {
    Floats a = rows[0], b = rows[1], c = rows[2], d = rows[3];
    rows[0] = SHUFFLE(a, c, ZIP_LOW);
    rows[1] = SHUFFLE(a, c, ZIP_HIGH);
    rows[2] = SHUFFLE(b, d, ZIP_LOW);
    rows[3] = SHUFFLE(b, d, ZIP_HIGH);
}

// Works on every fourth row.
INLINE void unzip_quads(Floats *rows) {
    Floats before[LANES];
    UNROLL for (size_t i = 0; i < LANES; i += 4) before[i] = rows[i];
    UNROLL for (size_t i = 0; i + 4 < LANES; i += 8) {
        rows[i / 2] = SHUFFLE(before[i], before[i + 4], EVEN_QUADS);
        rows[i / 2 + LANES / 2] = SHUFFLE(before[i], before[i + 4], ODD_QUADS);
    }
}

INLINE void transpose(Floats rows[LANES]) {
    UNROLL for (size_t i = 0; i < LANES; i += 4) {
        zip_rows(rows + i);
        zip_rows(rows + i);
    }
    UNROLL for (size_t i = 0; i < 4; i++) {
        if (LANES > 4) unzip_quads(rows + i);
        if (LANES > 8) unzip_quads(rows + i);
    }
}
