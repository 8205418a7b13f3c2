// A screen's Gaussian fit of one bin, in single precision, erring always toward sending it. Few bins get
// this far: see gaussian_floors.h.
#pragma once

#include "client/sift/slack.h"
#include "workunits/limits.h"

enum { SCORE_STEPS = 256 };

// Has no pointers, so that it can be copied to a GPU.
typedef struct {
    int points, half_width, edge;
    float power_thresh, peak_thresh, chi_square_thresh, null_thresh;
    float weight[MAX_PROFILE_LENGTH];
    // The two parts of the score at chi-squares of 1, 1 + step, ...; the first includes the offset.
    float fit_step, fit_score[SCORE_STEPS];
    float null_step, null_score[SCORE_STEPS];
} GaussianSift;

#ifndef __OPENCL_VERSION__
#include "client/screen.h"

// The plan must have a Gaussian search.
void gaussian_sift_init(GaussianSift *sift, const Prepared *prepared);
#endif

// One bin's power in `points` runs of `run` spectra.
typedef struct {
    LOCAL const float *sums;
    int stride;
    uint32_t run;
    float total;      // of the sums
    float mean_power; // in units of the expected mean
} SiftedBin;

// No fit with at least this chi-square and at most this null chi-square scores more.
DEVICE_INLINE float score_ceiling(GLOBAL const GaussianSift *sift, float chi_square, float null_chi_square) {
    float fit_steps = fminf(fmaxf(chi_square - 1, 0) / sift->fit_step, SCORE_STEPS - 1);
    float null_steps = ceilf(fmaxf(null_chi_square - 1, 0) / sift->null_step);
    // The log of a gamma tail never falls faster than its argument rises.
    float beyond = fmaxf(null_steps - (SCORE_STEPS - 1), 0) * sift->null_step * (float)sift->points / 2;
    return sift->fit_score[(int)fit_steps] + sift->null_score[(int)fminf(null_steps, SCORE_STEPS - 1)] +
           beyond;
}

DEVICE_INLINE int distance_between(int a, int b) {
    return a > b ? a - b : b - a;
}

DEVICE_INLINE float window_sum(GLOBAL const GaussianSift *sift, SiftedBin bin, int centre) {
    int first = centre - 2 * sift->half_width, last = centre + 2 * sift->half_width;
    float sum = 0;
    for (int i = first < 0 ? 0 : first; i <= last && i < sift->points; i++)
        sum += bin.sums[(ptrdiff_t)i * bin.stride];
    return sum;
}

// The fit at one centre.
typedef struct {
    float base;      // in the sums' units
    float rise;      // peak / base
    float fit, null; // the two chi-squares, times points / run
} CentreFit;

DEVICE_INLINE CentreFit fit_centre(GLOBAL const GaussianSift *sift, SiftedBin bin, int centre) {
    float outside = 0, outside_count = 0, weighted = 0, weights = 0;
    for (int i = 0; i < sift->points; i++) {
        int distance = distance_between(i, centre);
        float sum = bin.sums[(ptrdiff_t)i * bin.stride],
              weight = distance <= sift->half_width ? sift->weight[distance] : 0;
        if (distance > 2 * sift->half_width) outside += sum, outside_count++;
        weighted += sum * weight;
        weights += weight;
    }
    CentreFit at = {outside / fmaxf(outside_count, 1), 0, 0, 0};
    if (!(at.base > 0)) return at;
    at.rise = weighted / weights / at.base - 1;
    for (int i = 0; i < sift->points; i++) {
        float model = fmaxf(at.rise, 0) * sift->weight[distance_between(i, centre)];
        float above_base = bin.sums[(ptrdiff_t)i * bin.stride] * (1 / at.base) - 1,
              trust = 1 / (1 + 2 * sqrtf(model));
        at.fit += (above_base - model) * (above_base - model) * trust;
        at.null += above_base * above_base * trust;
    }
    return at;
}

// Raises the proposal's ceiling, and its may_report, to cover one centre's fit.
DEVICE_INLINE void sift_fit(GLOBAL const GaussianSift *sift, SiftedBin bin, CentreFit at, Precision precision,
                            Proposal *proposal) {
    const float rise = at.rise, fit = at.fit, null = at.null;
    float base_power = bin.mean_power * at.base * (float)sift->points / bin.total;
    if (surely_silent(base_power)) return;
    float slack = bin_slack(precision, base_power), most_rise = rise + slack * (1 + rise);
    // The one bin that meets an open gate is heard whatever its ceiling.
    if (most_rise < sift->peak_thresh / 3) return;

    // Both are squared lengths, and an error in the points moves a length by no more than its own.
    float scale = (float)bin.run / (float)sift->points, shift = slack * sqrtf(null * scale + (float)bin.run);
    // The variance goes with the root of the rise, so near 0 it is less sure than the rise itself.
    float doubt = fminf(sqrtf(slack), slack / sqrtf(fmaxf(rise, slack))) * (rise < 1);
    float least_fit = fmaxf(sqrtf(fit * scale) * (1 - doubt) - shift, 0),
          most_null = sqrtf(null * scale) * (1 + doubt) + shift;
    least_fit *= least_fit, most_null *= most_null;
    if (least_fit > sift->chi_square_thresh) return;
    proposal->ceiling = fmaxf(proposal->ceiling, score_ceiling(sift, least_fit, most_null));
    if (most_rise >= sift->peak_thresh && most_null >= sift->null_thresh) proposal->may_report = true;
}

DEVICE_INLINE void sift_centre(GLOBAL const GaussianSift *sift, SiftedBin bin, int centre,
                               Precision precision, Proposal *proposal) {
    sift_fit(sift, bin, fit_centre(sift, bin, centre), precision, proposal);
}

// Fills in all of the proposal but its place, as for a bin with no fit. False if no fit is even tried.
DEVICE_INLINE bool sift_begin(GLOBAL const GaussianSift *sift, Precision precision, SiftedBin bin,
                              float highest_sum, Proposal *proposal) {
    if (surely_silent(bin.mean_power)) return false;
    proposal->value = highest_sum * (float)sift->points / bin.total;
    proposal->slack = proposal->value * bin_slack(precision, bin.mean_power);
    proposal->ceiling = -INFINITY;
    proposal->may_report = false;
    return proposal->value + proposal->slack >= sift->power_thresh;
}

DEVICE_INLINE bool window_reaches_floor(GLOBAL const GaussianSift *sift, GLOBAL const float *floors,
                                        Precision precision, SiftedBin bin, int centre) {
    return window_sum(sift, bin, centre) * (1 + bin_slack(precision, bin.mean_power)) >=
           floors[centre] * bin.total;
}

DEVICE_INLINE bool worth_sending(const Proposal *proposal, Bars bars) {
    return bars.gate_open || proposal->may_report || proposal->ceiling > bars.gaussian;
}

// Whether to send the bin. Fills in all of the proposal but its place.
DEVICE_INLINE bool sift_gaussian(GLOBAL const GaussianSift *sift, GLOBAL const float *floors, Bars bars,
                                 Precision precision, SiftedBin bin, Proposal *proposal) {
    float highest = 0;
    for (int i = 0; i < sift->points; i++) highest = fmaxf(highest, bin.sums[(ptrdiff_t)i * bin.stride]);
    if (!sift_begin(sift, precision, bin, highest, proposal)) return false;
    for (int centre = sift->edge; centre < sift->points - sift->edge; centre++)
        if (window_reaches_floor(sift, floors, precision, bin, centre))
            sift_centre(sift, bin, centre, precision, proposal);
    return worth_sending(proposal, bars);
}
