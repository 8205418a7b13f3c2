#include "client/sift/gaussian_sift.h"

#include "client/science/gaussian_model.h"

// Covers the rounding of the tables and of their sum, which grows with the thresholds.
static float rounded_up(double score) {
    return (float)(score + 5e-4 + 1e-6 * fabs(score));
}

void gaussian_sift_init(GaussianSift *sift, const Prepared *prepared) {
    const GaussianShape *shape = &prepared->plan.gaussian;
    const Settings *settings = &prepared->header->settings;
    *sift = (GaussianSift){
        .points = (int)shape->points,
        .half_width = (int)shape->half_width,
        .edge = (int)shape->edge,
        .power_thresh = (float)settings->gauss_power_thresh,
        .peak_thresh = (float)settings->gauss_peak_power_thresh,
        .chi_square_thresh = (float)settings->gauss_chi_sq_thresh,
        .null_thresh = (float)shape->null_chi_sq_thresh,
        .fit_step = (float)(fmax(settings->gauss_chi_sq_thresh - 1, 0.01) / (SCORE_STEPS - 1)),
        .null_step = (float)(fmax(shape->null_chi_sq_thresh, 1) / (SCORE_STEPS - 1)),
    };
    // Smaller weights change nothing, and would make denormal numbers, which are very slow.
    for (uint32_t distance = 0; distance < shape->points && gaussian_weight(shape, distance) > 1e-20;
         distance++)
        sift->weight[distance] = (float)gaussian_weight(shape, distance);
    double offset = gaussian_score_offset(shape, settings);
    for (int step = 0; step < SCORE_STEPS; step++) {
        sift->fit_score[step] =
            rounded_up(gaussian_fit_score(shape, 1 + step * (double)sift->fit_step) + offset);
        sift->null_score[step] = rounded_up(gaussian_null_score(shape, 1 + step * (double)sift->null_step));
    }
}
