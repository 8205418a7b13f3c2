#include "workunits/identity.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

// Times and frequencies are printed to 14 digits. Other programs keep the rest in single precision.
#define PRINTED 2e-13
#define SINGLE 1e-6

typedef struct {
    const char *name;
    double a, b, tolerance;
} Values;

static bool all_agree(const Values *list, size_t count, Error *why) {
    for (const Values *at = list; at < list + count; at++)
        if (fabs(at->a - at->b) > at->tolerance * fmax(fabs(at->a), fabs(at->b)))
            return FAIL(why, ERROR_INPUT, "%s is %.14g in one header and %.14g in the other", at->name, at->a,
                        at->b);
    return true;
}

static bool same_observation(const Header *a, const Header *b, Error *why) {
    const Values list[] = {
        {"time_recorded_jd", a->start_julian_date, b->start_julian_date, PRINTED},
        {"center", a->center_hz, b->center_hz, PRINTED},
        {"base", a->base_hz, b->base_hz, PRINTED},
        {"sample_rate", a->sample_rate, b->sample_rate, SINGLE},
        {"nsamples", a->sample_count, b->sample_count, 0},
        {"true_angle_range", a->angle_range, b->angle_range, SINGLE},
        {"beam_width", a->beam_width, b->beam_width, SINGLE},
    };
    return all_agree(list, COUNT_OF(list), why);
}

#define SETTING(name)                                                                                        \
    { #name, a->name, b->name, SINGLE }

// Those that say which signals a result may hold, and how many.
static bool same_settings(const Settings *a, const Settings *b, Error *why) {
    const Values list[] = {
        SETTING(spike_thresh),
        SETTING(autocorr_thresh),
        SETTING(gauss_chi_sq_thresh),
        SETTING(gauss_peak_power_thresh),
        SETTING(pulse_thresh),
        SETTING(triplet_thresh),
        SETTING(chirp_resolution),
        SETTING(max_signals),
        {"analysis_fft_lengths", a->analysis_fft_lengths, b->analysis_fft_lengths, 0},
    };
    return all_agree(list, COUNT_OF(list), why);
}

bool same_workunit(const Header *a, const Header *b, Error *why) {
    if (strcmp(a->name, b->name) != 0)
        return FAIL(why, ERROR_INPUT, "the name is '%s' in one header and '%s' in the other", a->name,
                    b->name);
    return same_observation(a, b, why) && same_settings(&a->settings, &b->settings, why);
}
