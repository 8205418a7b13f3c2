// The figures of a page's cards, worked out from whichever workunits are at hand.
#pragma once

#include "candidates/survey.h"
#include "report/json.h"

// A page knows a detection by its index in the survey, and a near miss by this.
static inline size_t miss_id(const Survey *survey, SignalKind kind) {
    return survey->detection_count + kind;
}

// Whether a result has a best of this kind and no signal of it.
bool is_near_miss(const Result *result, SignalKind kind);

// Prints two members, each keyed by detection: the `evidence` of the five kinds, and for sources that are
// followed from scan to scan their `stacks`. Neither has more than `most_figures`.
bool cards_print(Json *json, Survey *survey, size_t most_figures, Error *error);
