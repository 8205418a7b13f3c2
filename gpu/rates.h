// Sorts a stripe's pairs into runs of rates that can go through the kernels together.
#pragma once

#include "gpu/sharing.h"

typedef struct {
    Rate rates[MAX_STRIPE_PAIRS];
    Member members[MAX_STRIPE_PAIRS / 2 + 2 * LOG_LENGTHS];
    Node nodes[MOST_NODES];
    Run runs[2 * LOG_LENGTHS];
    uint32_t rate_count, member_count, node_count, run_count;
} RateList;

// Shares what it can in that arena, but for the lengths in `alone`, which are or-ed together.
void list_rates(const Resident *resident, const Stripe *stripe, size_t arena_bytes, uint32_t alone,
                RateList *list);

// Lists only the pairs for which `is_suspect`, by their place in the stripe, and shares nothing.
void list_suspects(const Resident *resident, const Stripe *stripe, const bool *is_suspect, RateList *list);
