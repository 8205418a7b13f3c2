#include "client/work.h"

// Over all spans of 3, 4 and 5 terms and all levels, a segment of n points takes this many n^2 additions.
static const double FOLD_ADDITIONS = 0.403;

const char *stage_name(Stage stage) {
    static const char *const names[STAGE_COUNT] = {"spectra and spikes", "autocorrelations", "Gaussians",
                                                   "triplets", "pulses"};
    return names[stage];
}

ByStage pair_operations(const Plan *plan, Pair pair) {
    const LengthPlan *at = &plan->lengths[pair.log_length];
    double samples = (double)at->length * at->spectra, transform = 5 * samples * pair.log_length;
    double segment_points = (double)at->length * at->segment_count * at->segment_length;
    return (ByStage){{
        [STAGE_SPECTRA] = transform,
        [STAGE_AUTOCORRELATIONS] = at->autocorrelations ? transform / 2 : 0,
        [STAGE_GAUSSIANS] = at->gaussians ? samples : 0,
        [STAGE_TRIPLETS] = at->triplets ? segment_points : 0,
        [STAGE_PULSES] = pair.pulses ? FOLD_ADDITIONS * segment_points * at->segment_length : 0,
    }};
}

ByStage plan_operations(const Plan *plan) {
    ByStage total = {0};
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        const LengthPlan *at = &plan->lengths[log_length];
        ByStage each = pair_operations(plan, (Pair){.log_length = (uint8_t)log_length, .pulses = true});
        for (int stage = 0; stage < STAGE_COUNT; stage++)
            total.of[stage] +=
                each.of[stage] * (double)(stage == STAGE_PULSES ? at->pulse_pair_count : at->pair_count);
    }
    return total;
}

double weighted_work(ByStage operations, ByStage weights) {
    double sum = 0;
    for (int stage = 0; stage < STAGE_COUNT; stage++) sum += operations.of[stage] * weights.of[stage];
    return sum;
}
