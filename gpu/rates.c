#include "gpu/rates.h"

bool runs_in_half(const Device *device, const LengthPlan *at, bool careful) {
    return device->half_path && !careful && device->half_path->covers(at);
}

static void list_run(const Prepared *prepared, const Stripe *stripe, Run run, RateList *list) {
    run.first_rate = list->rate_count;
    int32_t awaited_twin = 0; // 0 is no pair's twin
    for (uint32_t index = stripe->first_pair; index < stripe->first_pair + stripe->pair_count; index++) {
        Pair pair = prepared->plan.pairs[index];
        if (pair.log_length != run.log_length || pair.pulses != run.pulses) continue;
        if (awaited_twin != 0 && pair.drift_index == awaited_twin)
            list->rates[list->rate_count - 1].pair[1] = index;
        else
            list->rates[list->rate_count++] =
                (Rate){prepared_chirp(prepared, pair_drift_rate(&prepared->plan, pair)), {index, NO_PAIR}};
        awaited_twin = run.in_half && pair.drift_index > 0 ? -pair.drift_index : 0;
    }
    run.rate_count = list->rate_count - run.first_rate;
    list->runs[list->run_count++] = run;
}

void list_rates(const Resident *resident, const Stripe *stripe, RateList *list) {
    const Plan *plan = &resident->prepared->plan;
    bool present[LOG_LENGTHS][2] = {0};
    for (uint32_t i = 0; i < stripe->pair_count; i++) {
        Pair pair = plan->pairs[stripe->first_pair + i];
        present[pair.log_length][pair.pulses] = true;
    }
    // The longest first: their few spectra raise the spike bar before the short ones' many are offered.
    list->rate_count = list->run_count = 0;
    for (int log_length = LOG_LENGTHS - 1; log_length >= 0; log_length--)
        for (int pulses = 0; pulses < 2; pulses++) {
            Run run = {
                .log_length = (uint8_t)log_length,
                .pulses = pulses,
                .in_half = runs_in_half(resident->device, &plan->lengths[log_length], stripe->careful),
            };
            if (present[log_length][pulses]) list_run(resident->prepared, stripe, run, list);
        }
}
