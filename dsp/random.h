#pragma once

#include <stdint.h>

// SplitMix64 (Steele, Lea and Flood, 2014), which can give any place in its sequence at once.
static inline uint64_t random_at(uint64_t seed, uint64_t index) {
    uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}
