#include "client/cpu/setup.h"

#include <stdlib.h>

#include "base/memory.h"

enum { FEWEST_TILE_TAPS = 8, FINE_TAPS = 16 };

// An interpolated amplitude's error widens the slack, and so brings more closer looks: see group_search.c.
static const float MOST_AMPLITUDE_ERROR = 0.009f;

static void prepare_sharing(Setup *setup, size_t log_length) {
    const LengthPlan *at = &setup->prepared->plan.lengths[log_length];
    const Sharing sharing = setup->sharing[log_length] =
        choose_sharing(&setup->prepared->plan, setup->kernels, (uint8_t)log_length);
    if (sharing.method == BY_ENVELOPE && setup->wide_envelope.interpolator.taps == 0)
        envelope_init(&setup->wide_envelope, sharing.reach);
    if (sharing.method == BY_LAGS) {
        envelope_init(&setup->lag_envelope, sharing.reach);
        lag_interpolator_init(&setup->lag_interpolator);
    }
    if (sharing.method != BY_INTERPOLATION) return;
    if (at->gaussians) interpolator_init(&setup->fine_taps[log_length], sharing.reach, FINE_TAPS);
    for (uint32_t taps = FEWEST_TILE_TAPS; taps <= MOST_TILE_TAPS; taps += 2) {
        interpolator_init(&setup->tile_taps[log_length], sharing.reach, taps);
        if (amplitude_error(&setup->tile_taps[log_length], at->length, 1, 0) <= MOST_AMPLITUDE_ERROR) break;
    }
}

static bool prepare_searches(Setup *setup, Error *error) {
    const Prepared *prepared = setup->prepared;
    bool gaussians = false;
    for (size_t log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        const LengthPlan *at = &prepared->plan.lengths[log_length];
        if (at->pulse_pair_count)
            fold_scales_init(&setup->fold_scales[log_length], &prepared->header->settings, at);
        if (at->pair_count) prepare_sharing(setup, log_length);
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
