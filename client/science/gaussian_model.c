#include "client/science/gaussian_model.h"

#include <math.h>

#include "dsp/elementary.h"
#include "dsp/gamma.h"

double gaussian_weight(const GaussianShape *shape, uint32_t distance) {
    return distance ? exact_exp(-0.693 * distance * distance / (shape->sigma * shape->sigma)) : 1;
}

static double log_chance(const GaussianShape *shape, uint32_t fitted, double reduced_chi_square) {
    return log_gamma_tail((shape->points - fitted) / 2.0, reduced_chi_square * shape->points / 2);
}

double gaussian_fit_score(const GaussianShape *shape, double chi_square) {
    return log_chance(shape, 2, fmax(chi_square, 1));
}

double gaussian_null_score(const GaussianShape *shape, double null_chi_square) {
    return -log_chance(shape, 1, fmax(null_chi_square, 1 + 1.0 / shape->points));
}

double gaussian_score_offset(const GaussianShape *shape, const Settings *settings) {
    return log_chance(shape, 1, shape->null_chi_sq_thresh) -
           log_chance(shape, 2, settings->gauss_chi_sq_thresh);
}
