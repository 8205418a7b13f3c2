// The folds of a pulse search: which exist, in what order, and how a fold is named in a candidate.
#pragma once

#include <stdint.h>

#include "client/device_inline.h"

enum { FEWEST_TERMS = 3, MOST_TERMS = 5, MAX_FOLD_LEVELS = 18 };

// Adds `terms` points whose first and last lie `span` spectra apart, then halves the period level by level.
typedef struct {
    uint32_t terms, span;
} Fold;

// Spans run down from the longest to the shortest. There are none if the shortest is the longer.
DEVICE_INLINE uint32_t longest_span(uint32_t terms, uint32_t segment_length) {
    return (terms - 1) * segment_length / terms;
}

DEVICE_INLINE uint32_t shortest_span(uint32_t terms, uint32_t segment_length) {
    uint32_t span = (terms - 1) * segment_length / (terms + 1) + 1;
    return span > terms - 1 ? span : terms - 1; // a fold is at least one point wide
}

// The width at level 0. At level k it is this >> k.
DEVICE_INLINE uint32_t fold_width(Fold fold) {
    return fold.span / (fold.terms - 1);
}

// round(term * period)
DEVICE_INLINE uint32_t fold_offset(Fold fold, uint32_t term) {
    return (2 * term * fold.span + fold.terms - 1) / (2 * (fold.terms - 1));
}

// Codes rise in search order.
DEVICE_INLINE uint32_t fold_code(Fold fold) {
    return fold.terms << 24 | (0xFFFFFF - fold.span);
}

DEVICE_INLINE Fold fold_from_code(uint32_t code) {
    Fold fold = {code >> 24, 0xFFFFFF - (code & 0xFFFFFF)};
    return fold;
}
