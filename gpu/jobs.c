#include "gpu/jobs.h"

static void list_run(const Prepared *prepared, const Stripe *stripe, Run run, JobList *list) {
    run.first_job = list->job_count;
    int32_t awaited_twin = 0; // 0 is no pair's twin
    for (uint32_t index = stripe->first_pair; index < stripe->first_pair + stripe->pair_count; index++) {
        Pair pair = prepared->plan.pairs[index];
        if (pair.log_length != run.log_length || pair.pulses != run.pulses) continue;
        if (awaited_twin != 0 && pair.drift_index == awaited_twin)
            list->jobs[list->job_count - 1].pair[1] = index;
        else
            list->jobs[list->job_count++] =
                (Job){prepared_chirp(prepared, pair_drift_rate(&prepared->plan, pair)), {index, NO_PAIR}};
        awaited_twin = run.fused && pair.drift_index > 0 ? -pair.drift_index : 0;
    }
    run.job_count = list->job_count - run.first_job;
    list->runs[list->run_count++] = run;
}

void list_jobs(const Pipeline *pipeline, const Stripe *stripe, JobList *list) {
    const Prepared *prepared = pipeline->resident.prepared;
    bool present[LOG_LENGTHS][2] = {0};
    for (uint32_t i = 0; i < stripe->pair_count; i++) {
        Pair pair = prepared->plan.pairs[stripe->first_pair + i];
        present[pair.log_length][pair.pulses] = true;
    }
    // The longest first: their few spectra raise the spike bar before the short ones' many are offered.
    list->job_count = list->run_count = 0;
    for (int slot = LOG_LENGTHS - 1; slot >= 0; slot--)
        for (int pulses = 0; pulses < 2; pulses++) {
            if (!present[slot][pulses]) continue;
            bool fused = pipeline_is_fused(pipeline, &prepared->plan.lengths[slot], stripe->careful);
            list_run(prepared, stripe, (Run){.log_length = (uint8_t)slot, .pulses = pulses, .fused = fused},
                     list);
        }
}
