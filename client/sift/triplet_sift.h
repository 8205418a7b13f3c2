// Whether a segment's hot points may hold a triplet, when some of them are only nearly hot.
#pragma once

#include "client/device_inline.h"
#include "client/proposal.h"

// A point that may be hot: twice its position, plus 1 if it is hot by more than the slack.
typedef uint32_t HotPoint;

DEVICE_INLINE HotPoint hot_point(uint32_t position, bool surely) {
    return 2 * position + surely;
}

// Moves on from point `at` while the next position is surely hot. The position after that may be cold.
DEVICE_INLINE uint32_t end_of_hot_row(LOCAL const HotPoint *points, uint32_t count, uint32_t at) {
    while (at + 1 < count && points[at + 1] == hot_point(points[at] / 2 + 1, true)) at++;
    return at;
}

// `points` are in rising order. A burst makes thousands in a row, so no row is walked twice for one `first`.
DEVICE_INLINE bool may_hold_triplet(LOCAL const HotPoint *points, uint32_t count) {
    for (uint32_t first = 0, first_row = 0; first + 2 < count; first++) {
        first_row = end_of_hot_row(points, count, first_row > first ? first_row : first);
        uint32_t from = points[first] / 2, first_cold = points[first_row] / 2 + 1;
        for (uint32_t middle = first_row + 1, middle_row = 0, last = middle + 1; last < count; last++) {
            uint32_t to = points[last] / 2, lower = (from + to) / 2;
            while (points[middle] / 2 < lower) middle++;
            if (lower <= first_cold || middle == last || points[middle] / 2 > (from + to + 1) / 2) continue;
            if (points[middle] == hot_point(lower + 1, false)) return true;
            middle_row = end_of_hot_row(points, count, middle_row > middle ? middle_row : middle);
            if (points[middle_row] / 2 + 1 < to) return true;
        }
    }
    return false;
}

// `highest` is the segment's highest point over its mean, and `slack` is relative.
DEVICE_INLINE Proposal triplet_proposal(Place place, float highest, float slack) {
    Proposal proposal = {place, highest, highest * slack, highest * (1 + slack), true};
    return proposal;
}
