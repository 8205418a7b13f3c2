// The folds of a pulse search: which exist, in what order, and how a proposal names them.
#pragma once

#include <stdbool.h>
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

// The folds with the same terms and width. They read nearly the same points, so screens take them together,
// and a place names a whole group.
typedef struct {
    uint32_t terms, width;
} FoldGroup;

DEVICE_INLINE uint32_t narrowest_group(uint32_t terms, uint32_t segment_length) {
    return shortest_span(terms, segment_length) / (terms - 1);
}

// 0, which is below the narrowest, if there are no folds of so many terms.
DEVICE_INLINE uint32_t widest_group(uint32_t terms, uint32_t segment_length) {
    uint32_t longest = longest_span(terms, segment_length);
    return longest >= shortest_span(terms, segment_length) ? longest / (terms - 1) : 0;
}

// A group has terms - 1 spans, of which the widest and the narrowest group may lack some.
DEVICE_INLINE bool fold_exists(Fold fold, uint32_t segment_length) {
    return fold.span >= shortest_span(fold.terms, segment_length) &&
           fold.span <= longest_span(fold.terms, segment_length);
}

// For `index` below terms - 1, by rising span.
DEVICE_INLINE Fold fold_in_group(FoldGroup group, uint32_t index) {
    Fold fold = {group.terms, group.width * (group.terms - 1) + index};
    return fold;
}

// Codes rise in search order.
DEVICE_INLINE uint32_t group_code(FoldGroup group) {
    return group.terms << 24 | (0xFFFFFF - group.width);
}

DEVICE_INLINE FoldGroup group_from_code(uint32_t code) {
    FoldGroup group = {code >> 24, 0xFFFFFF - (code & 0xFFFFFF)};
    return group;
}
