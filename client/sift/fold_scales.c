#include "client/sift/fold_scales.h"

#include "dsp/gamma.h"

// The thresholds come from a loose solver, so they scatter about a smooth curve by up to this much.
static const double SOLVER_SCATTER = 3e-4;

static double margin(const Settings *settings, double adds, double log_width) {
    return inverse_log_gamma_tail(adds, -settings->pulse_thresh - log_width) - adds;
}

void fold_scales_init(FoldScales *scales, const Settings *settings, const LengthPlan *at) {
    *scales = (FoldScales){0};
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++) {
        uint32_t narrowest = narrowest_group(terms, at->segment_length),
                 widest = widest_group(terms, at->segment_length);
        for (uint32_t level = 0; level < at->fold_levels && narrowest <= widest; level++) {
            double adds = terms << level, low = log(narrowest >> level), high = log(widest >> level);
            double at_low = margin(settings, adds, low), at_high = margin(settings, adds, high);
            double slope = high > low ? (at_high - at_low) / (high - low) : 0;
            double sag = fabs((at_low + at_high) / 2 / margin(settings, adds, (low + high) / 2) - 1);
            scales->lines[terms - FEWEST_TERMS][level] =
                (FoldLine){(float)(at_low - slope * low), (float)slope};
            scales->error = fmaxf(scales->error, (float)(2 * sag + SOLVER_SCATTER));
        }
    }
}
