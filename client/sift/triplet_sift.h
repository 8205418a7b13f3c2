// Whether a segment's hot points may hold a triplet, when some of them are only nearly hot.
#pragma once

#include "client/candidate.h"
#include "client/device_inline.h"

// A point that may be hot: twice its position, plus 1 if it is hot by more than the slack.
typedef uint32_t HotPoint;

DEVICE_INLINE HotPoint hot_point(uint32_t position, bool surely) {
    return 2 * position + surely;
}

// Whether anything strictly between two positions may be cold. `after` lists the points after the first.
DEVICE_INLINE bool may_cool_between(uint32_t from, uint32_t to, const HotPoint *after) {
    for (uint32_t position = from + 1; position < to; position++, after++)
        if (*after != hot_point(position, true)) return true;
    return false;
}

// `points` are in rising order.
DEVICE_INLINE bool may_hold_triplet(const HotPoint *points, uint32_t count) {
    for (uint32_t first = 0; first + 2 < count; first++)
        for (uint32_t last = first + 2, middle = first + 1; last < count; last++) {
            uint32_t from = points[first] / 2, to = points[last] / 2, lower = (from + to) / 2;
            while (points[middle] / 2 < lower) middle++;
            if (middle == last || points[middle] / 2 > (from + to + 1) / 2) continue;
            const HotPoint *past_lower = &points[middle + (points[middle] / 2 == lower)];
            if (may_cool_between(from, lower, &points[first + 1]) && may_cool_between(lower, to, past_lower))
                return true;
        }
    return false;
}

// `highest` is the segment's highest point over its mean, and `slack` is relative.
DEVICE_INLINE Candidate triplet_candidate(Place place, float highest, float slack) {
    Candidate candidate = {place, highest, highest * slack, highest * (1 + slack), true};
    return candidate;
}
