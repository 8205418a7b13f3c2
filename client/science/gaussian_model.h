// The shape of a beam crossing, and the score of a fit to it.
#pragma once

#include "client/plan.h"

// A fit must score above this to be a best.
#define LEAST_GAUSSIAN_SCORE (-12.0)

// The beam's gain, `distance` points from its centre.
double gaussian_weight(const GaussianShape *shape, uint32_t distance);

// A score is the sum of these three. The first falls as the fit worsens, the second rises as noise alone
// explains less, and the third makes the sum 0 at the thresholds.
double gaussian_fit_score(const GaussianShape *shape, double chi_square);
double gaussian_null_score(const GaussianShape *shape, double null_chi_square);
double gaussian_score_offset(const GaussianShape *shape, const Settings *settings);
