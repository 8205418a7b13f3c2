#include "validator/margin.h"

void shift_thresholds(const Scene *scene, double share, ShiftedScene *shifted) {
    *shifted = (ShiftedScene){*scene->header, *scene};
    shifted->scene.header = &shifted->header;
    shifted->scene.plan.gaussian.null_chi_sq_thresh *= 1 + share;

    Settings *settings = &shifted->header.settings;
    settings->spike_thresh *= 1 + share;
    settings->autocorr_thresh *= 1 + share;
    settings->gauss_power_thresh *= 1 + share;
    settings->gauss_peak_power_thresh *= 1 + share;
    settings->gauss_chi_sq_thresh *= 1 - share;
    settings->pulse_thresh *= 1 + share;
    settings->triplet_thresh *= 1 + share;
}
