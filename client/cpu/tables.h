// What the transforms read and all threads share: the samples and the roots of unity, laid out for one
// width of vector. A "split" array holds `lanes` real parts, then their imaginary parts, and so on.
#pragma once

#include "client/prepared.h"

enum {
    SHORTEST_LONG_TRANSFORM = 256,   // the last pass needs lanes^2 points
    SHORTEST_AUTOCORRELATION = 1024, // and this needs as many in each quarter
};

typedef struct {
    void *samples;            // split, and scaled to a mean power of 1
    double *energies;         // of each SHORTEST_LONG_TRANSFORM of them
    Sample *roots;            // half a turn in bit-reversed order: block b is split by roots[b]
    void *lane_roots;         // split: the same for the last pass, where each lane has a block of its own
    void *joining_roots;      // split: from vector size / 2 on, for the pass that makes `size` vectors
    Sample (*delay_roots)[2]; // e^(i pi d / 2L) for the first delay d of each vector, and its fifth power
} Tables;

bool tables_create(const Prepared *prepared, size_t lanes, Tables *tables, Error *error);
void tables_free(Tables *tables);

// The mean of a long spectrum's powers, which is the same at every rate.
float spectrum_mean(const Tables *tables, uint32_t length, uint32_t spectrum);

// Into how many pieces one pass cuts `size`: eight, except where that would leave a pass of two.
static inline size_t pass_radix(size_t size) {
    return size == 16 ? 4 : size < 8 ? size : 8;
}

static inline uint32_t word_reversed(uint32_t word) {
    word = __builtin_bswap32(word);
    word = (word & 0x0F0F0F0F) << 4 | (word >> 4 & 0x0F0F0F0F);
    word = (word & 0x33333333) << 2 | (word >> 2 & 0x33333333);
    return (word & 0x55555555) << 1 | (word >> 1 & 0x55555555);
}

// `count` is a power of two.
static inline uint32_t bits_reversed(uint32_t index, uint32_t count) {
    return (uint32_t)((uint64_t)word_reversed(index) * count >> 32);
}

// The last pass transposes squares of lanes x lanes.
static inline uint32_t transposed_slot(uint32_t index, uint32_t length, uint32_t lanes) {
    if (length < SHORTEST_LONG_TRANSFORM) return index;
    uint32_t swapped = (index ^ index >> __builtin_ctz(lanes)) & (lanes - 1);
    return index ^ swapped * (lanes + 1);
}

// A transform leaves its powers in slots, whose order is not the bins'. Bin 0 is in slot 0.
static inline uint32_t slot_of_bin(uint32_t bin, uint32_t length, uint32_t lanes) {
    return transposed_slot(bits_reversed(bin, length), length, lanes);
}

static inline uint32_t bin_in_slot(uint32_t slot, uint32_t length, uint32_t lanes) {
    return bits_reversed(transposed_slot(slot, length, lanes), length);
}
