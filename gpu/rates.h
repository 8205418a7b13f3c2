// Sorts a stripe's pairs into runs of rates that can go through the kernels together.
#pragma once

#include "gpu/resident.h"

typedef struct {
    uint32_t first_rate, rate_count;
    uint8_t log_length;
    bool pulses, in_half;
} Run;

typedef struct {
    Rate rates[MAX_STRIPE_PAIRS];
    Run runs[2 * LOG_LENGTHS];
    uint32_t rate_count, run_count;
} RateList;

bool runs_in_half(const Device *device, const LengthPlan *at, bool careful);

void list_rates(const Resident *resident, const Stripe *stripe, RateList *list);
