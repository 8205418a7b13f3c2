#include "validator/margin.h"

void shift_thresholds(const Prepared *prepared, double share, ShiftedPrepared *shifted) {
    *shifted = (ShiftedPrepared){*prepared->header, *prepared};
    shifted->prepared.header = &shifted->header;
    shifted->prepared.plan.gaussian.null_chi_sq_thresh *= 1 + share;

    Settings *settings = &shifted->header.settings;
    settings->spike_thresh *= 1 + share;
    settings->autocorr_thresh *= 1 + share;
    settings->gauss_power_thresh *= 1 + share;
    settings->gauss_peak_power_thresh *= 1 + share;
    settings->gauss_chi_sq_thresh *= 1 - share;
    settings->pulse_thresh *= 1 + share;
    settings->triplet_thresh *= 1 + share;
}
