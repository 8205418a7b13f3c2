#include "gpu/rates.h"

#include <stdlib.h>

typedef struct {
    const Resident *resident;
    const Stripe *stripe;
    const bool *wanted; // NULL for all pairs
    size_t arena_bytes;
    uint32_t alone;
    RateList *list;
} Listing;

static bool is_wanted(const Listing *listing, uint32_t place_in_stripe) {
    return !listing->wanted || listing->wanted[place_in_stripe];
}

// A rate's twin follows it in the plan.
static void list_alone(const Listing *listing, Run *run) {
    const Prepared *prepared = listing->resident->prepared;
    RateList *list = listing->list;
    run->first_rate = list->rate_count;
    int32_t awaited_twin = 0; // 0 is no pair's twin
    for (uint32_t i = 0; i < listing->stripe->pair_count; i++) {
        uint32_t index = listing->stripe->first_pair + i;
        Pair pair = prepared->plan.pairs[index];
        if (pair.log_length != run->log_length || pair.pulses != run->pulses || !is_wanted(listing, i))
            continue;
        if (awaited_twin != 0 && pair.drift_index == awaited_twin)
            list->rates[list->rate_count - 1].pair[1] = index;
        else
            list->rates[list->rate_count++] = (Rate){pair_chirp(prepared, index), {index, NO_PAIR}};
        awaited_twin = run->in_half && pair.drift_index > 0 ? -pair.drift_index : 0;
    }
    run->rate_count = list->rate_count - run->first_rate;
}

static void list_shared(const Listing *listing, Run *run) {
    const Prepared *prepared = listing->resident->prepared;
    const Stripe *stripe = listing->stripe;
    RateList *list = listing->list;
    Member *members = list->members + list->member_count;
    int32_t last_size = -1;
    for (uint32_t index = stripe->first_pair; index < stripe->first_pair + stripe->pair_count; index++) {
        Pair pair = prepared->plan.pairs[index];
        if (pair.log_length != run->log_length) continue;
        if (abs(pair.drift_index) != last_size)
            members[run->rate_count++] =
                (Member){chirp_size(pair_chirp(prepared, index)), .pair = {NO_PAIR, NO_PAIR}};
        members[run->rate_count - 1].pair[pair.drift_index < 0] = index;
        last_size = abs(pair.drift_index);
    }
    run->first_rate = list->member_count;
    run->first_node = list->node_count;
    list_nodes(run, members, list->nodes + run->first_node);
    list->member_count += run->rate_count;
    list->node_count += run->node_count + 1;
}

static void list_run(const Listing *listing, uint8_t log_length, bool pulses) {
    const Resident *resident = listing->resident;
    const LengthPlan *at = &resident->prepared->plan.lengths[log_length];
    RateList *list = listing->list;
    Run *run = &list->runs[list->run_count++];
    *run = (Run){
        .log_length = log_length,
        .pulses = pulses,
        .careful = listing->stripe->careful,
        .in_half = runs_in_half(resident->device, at, listing->stripe->careful),
    };
    if (!(listing->alone & at->length))
        consider_sharing(resident, listing->stripe, listing->arena_bytes, run);
    (run->node_count > 0 ? list_shared : list_alone)(listing, run);
}

static void list_runs(const Listing *listing) {
    const Pair *pairs = listing->resident->prepared->plan.pairs + listing->stripe->first_pair;
    bool present[LOG_LENGTHS][2] = {0};
    for (uint32_t i = 0; i < listing->stripe->pair_count; i++)
        present[pairs[i].log_length][pairs[i].pulses] |= is_wanted(listing, i);
    listing->list->rate_count = listing->list->member_count = listing->list->node_count =
        listing->list->run_count = 0;
    // The longest first: their few spectra raise the spike bar before the short ones' many are offered.
    for (int log_length = LOG_LENGTHS - 1; log_length >= 0; log_length--)
        for (int pulses = 0; pulses < 2; pulses++)
            if (present[log_length][pulses]) list_run(listing, (uint8_t)log_length, pulses);
}

void list_rates(const Resident *resident, const Stripe *stripe, size_t arena_bytes, uint32_t alone,
                RateList *list) {
    list_runs(&(Listing){resident, stripe, NULL, arena_bytes, alone, list});
}

void list_suspects(const Resident *resident, const Stripe *stripe, const bool *is_suspect, RateList *list) {
    list_runs(&(Listing){resident, stripe, is_suspect, 0, UINT32_MAX, list});
}
