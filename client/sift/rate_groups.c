#include "client/sift/rate_groups.h"

#include <math.h>

RateGroups rate_groups(const Prepared *prepared, const Stripe *stripe, uint32_t length, float reach) {
    const Plan *plan = &prepared->plan;
    uint32_t first = 0, last = 0, pair_count = 0;
    for (uint32_t pair = stripe->first_pair; pair < stripe->first_pair + stripe->pair_count; pair++) {
        if (1U << plan->pairs[pair].log_length != length) continue;
        if (pair_count++ == 0) first = pair;
        last = pair;
    }
    // Chirps wrap round at half a turn, and then no longer rise with the rate.
    double sample_rate = prepared->header->sample_rate;
    bool wraps = fabs(pair_drift_rate(plan, plan->pairs[last])) > sample_rate * sample_rate / 2;
    if (pair_count == 0 || length < SHORTEST_SHARED_LENGTH || wraps) return (RateGroups){0};

    Turn least = chirp_size(pair_chirp(prepared, first)),
         range = chirp_size(pair_chirp(prepared, last)) - least;
    Turn count = range / turn_from((double)reach / length / length) + 1;
    if (count > MAX_STRIPE_PAIRS) return (RateGroups){0};
    return (RateGroups){least, range / count + 1, (uint32_t)count, pair_count};
}
