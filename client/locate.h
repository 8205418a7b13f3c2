// From a signal as a result states it, back to the places of the search where it can have been found.
#pragma once

#include "client/folds.h"
#include "client/plan.h"
#include "client/proposal.h"

typedef struct {
    uint32_t first, count;
} Run;

// Times and frequencies are printed to 14 digits, and segments overlap, so several places may fit. They
// differ from the likeliest in row and segment alone. All are planned.
typedef struct {
    Place likeliest;
    Run rows, segments;
    Fold fold; // a pulse's own, within the group that its place names
} Location;

// Fails, with the reason, if the search has no such place. It looks at no samples.
bool locate_signal(const Header *header, const Plan *plan, const Signal *signal, Location *location,
                   Error *error);

static inline size_t location_size(const Location *location) {
    return (size_t)location->rows.count * location->segments.count;
}

// The places in search order, for `index` below location_size.
static inline Place location_place(const Location *location, size_t index) {
    Place place = location->likeliest;
    place.row = location->rows.first + (uint32_t)(index / location->segments.count);
    place.segment = location->segments.first + (uint32_t)(index % location->segments.count);
    return place;
}
