#include "client/cpu/setup.h"

#include <stdlib.h>

#include "base/memory.h"

static bool prepare_searches(Setup *setup, Error *error) {
    const Prepared *prepared = setup->prepared;
    bool gaussians = false;
    for (size_t log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        const LengthPlan *at = &prepared->plan.lengths[log_length];
        if (at->pulse_pair_count)
            fold_scales_init(&setup->fold_scales[log_length], &prepared->header->settings, at);
        if (setup->sharing[log_length].method == BY_LAGS) lag_interpolator_init(&setup->lag_interpolator);
        gaussians |= at->pair_count && at->gaussians;
    }
    if (!gaussians) return true;
    gaussian_sift_init(&setup->gaussian_sift, prepared);
    for (int apart = 1 - MAX_PROFILE_LENGTH; apart < MAX_PROFILE_LENGTH; apart++)
        setup->beam_shape[MAX_PROFILE_LENGTH + apart] = setup->gaussian_sift.weight[abs(apart)];
    setup->gaussian_floors = gaussian_floors_create(&setup->gaussian_sift, error);
    return setup->gaussian_floors;
}

Setup *setup_create(const Prepared *prepared, const Kernels *kernels, Error *error) {
    Setup *setup = allocate(1, sizeof *setup, error);
    if (!setup) return NULL;
    setup->prepared = prepared;
    setup->kernels = kernels;
    plan_sharing(prepared, kernels, setup->sharing);
    if (tables_create(prepared, kernels->lanes, &setup->tables, error) && prepare_searches(setup, error))
        return setup;
    setup_destroy(setup);
    return NULL;
}

void setup_destroy(Setup *setup) {
    if (!setup) return;
    tables_free(&setup->tables);
    gaussian_floors_destroy(setup->gaussian_floors);
    free(setup);
}
