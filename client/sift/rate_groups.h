// Neighbouring drift rates have nearly the same spectra, so a screen may transform at one coarse rate for a
// whole group of them. Groups are cut from a stripe's own pairs, so a stripe may begin and end anywhere.
//
// Two rates part by D bins over one spectrum: their "drift". A group's reach is the largest drift between its
// coarse rate and a member. Rates are given as chirps (see prepared_chirp), whose differences are exact.
#pragma once

#include "client/screen.h"

enum { SHORTEST_SHARED_LENGTH = 256 };

// The chirps of one length's pairs in a stripe, without their signs, cut into equal intervals. Each interval
// has a group of positive rates and, mirrored, one of negative rates.
typedef struct {
    Turn least, width;
    uint32_t count;      // 0 if the stripe has no pair of the length, or its rates cannot be shared
    uint32_t pair_count; // of both signs
} RateGroups;

// As few groups as `reach` allows. For one whose rates lie far apart, that may be more than it has pairs.
RateGroups rate_groups(const Prepared *prepared, const Stripe *stripe, uint32_t length, float reach);

static inline Turn pair_chirp(const Prepared *prepared, uint32_t pair) {
    return prepared_chirp(prepared, pair_drift_rate(&prepared->plan, prepared->plan.pairs[pair]));
}

static inline Turn chirp_size(Turn chirp) {
    return (int64_t)chirp < 0 ? -chirp : chirp;
}

static inline uint32_t group_of(RateGroups groups, Turn chirp) {
    return (uint32_t)((chirp_size(chirp) - groups.least) / groups.width);
}

// The coarse chirp for positive rates. The same steps go on below group 0 and past the last.
static inline Turn coarse_chirp(RateGroups groups, int32_t group) {
    return groups.least + groups.width / 2 + (Turn)(int64_t)group * groups.width;
}
