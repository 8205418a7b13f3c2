// One vocabulary for the two kinds of value: a float, and a half2 that holds a pair and its twin.
#pragma once

#include "gpu/cuda/launch.cuh"

template <class Value>
constexpr int LANES = 1;
template <>
inline constexpr int LANES<half2> = 2;

// Four values that move to and from memory in one piece. Left to itself, the compiler moves them one by one.
template <class Value>
struct __align__(16) Quad {
    Value of[4];

    __device__ static Quad load(const Quad *from) {
        uint4 bits = *reinterpret_cast<const uint4 *>(from);
        return reinterpret_cast<Quad &>(bits);
    }

    __device__ void store(Quad * to) const {
        *reinterpret_cast<uint4 *>(to) = reinterpret_cast<const uint4 &>(*this);
    }
};

__device__ inline float lane_of(float value, int) {
    return value;
}

__device__ inline float lane_of(float2 value, int lane) {
    return lane ? value.y : value.x;
}

__device__ inline float lane_of(half2 value, int lane) {
    return lane ? __high2float(value) : __low2float(value);
}

template <class Value>
__device__ inline Value from_lanes(float first, float second) {
    if constexpr (LANES<Value> == 2)
        return __floats2half2_rn(first, second);
    else
        return first;
}

template <class Value>
__device__ inline Value splat(float value) {
    return from_lanes<Value>(value, value);
}

// In each lane `yes` where `condition` is 1, and `no` where it is 0.
__device__ inline half2 chosen(half2 condition, half2 yes, half2 no) {
    constexpr uint32_t ONES_LOW_BITS = 0x04000400;
    uint32_t mask = ((reinterpret_cast<uint32_t &>(condition) & ONES_LOW_BITS) >> 10) * 0xFFFF;
    uint32_t bits = (reinterpret_cast<uint32_t &>(yes) & mask) | (reinterpret_cast<uint32_t &>(no) & ~mask);
    return reinterpret_cast<half2 &>(bits);
}

__device__ inline float higher(float a, float b) {
    return fmaxf(a, b);
}

// Like fmaxf, it ignores a `b` that is not a number. Before compute capability 8.0 there is no instruction.
__device__ inline half2 higher(half2 a, half2 b) {
#if __CUDA_ARCH__ >= 800
    return __hmax2(a, b);
#else
    return chosen(__hgt2(b, a), b, a);
#endif
}

__device__ inline float lower(float a, float b) {
    return fminf(a, b);
}

__device__ inline half2 lower(half2 a, half2 b) {
#if __CUDA_ARCH__ >= 800
    return __hmin2(a, b);
#else
    return chosen(__hlt2(b, a), b, a);
#endif
}

__device__ inline float multiply_add(float a, float b, float c) {
    return fmaf(a, b, c);
}

__device__ inline half2 multiply_add(half2 a, half2 b, half2 c) {
    return __hfma2(a, b, c);
}

__device__ inline bool any_reaches(float value, float least) {
    return value >= least;
}

__device__ inline bool any_reaches(half2 value, half2 least) {
    return !__hbltu2(value, least);
}

__device__ inline float highest_in_warp(float value) {
    for (uint32_t bit = 1; bit < WARP; bit *= 2)
        value = fmaxf(value, __shfl_xor_sync(WHOLE_WARP, value, bit));
    return value;
}

// As a tree, which keeps the rounding of half precision small.
template <int COUNT, class Value>
__device__ inline Value tree_sum(const Value *values) {
    if constexpr (COUNT == 1)
        return values[0];
    else
        return tree_sum<COUNT / 2>(values) + tree_sum<COUNT / 2>(values + COUNT / 2);
}
