// What an audit holds against a result. Nothing, if the count is 0.
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { MOST_EXPLAINED = 40 };

typedef struct {
    size_t count;
    Error reasons[MOST_EXPLAINED]; // of the first ones
} Findings;

// Counts one more. Returns the place for its reason, or NULL if there are enough of those.
static inline Error *findings_add(Findings *findings) {
    return findings->count++ < MOST_EXPLAINED ? &findings->reasons[findings->count - 1] : NULL;
}
