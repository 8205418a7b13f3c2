#include "client/science/gaussian_fit.h"

#include <math.h>
#include <stdlib.h>

GaussianFit gaussian_base_and_peak(const GaussianProfile *profile, int centre) {
    double outside = 0, outside_count = 0, weighted = 0, weights = 0;
    for (int i = 0; i < profile->points; i++) {
        int distance = abs(i - centre);
        if (distance > 2 * profile->half_width) outside += profile->at[i], outside_count++;
        if (distance > profile->half_width) continue;
        weighted += profile->at[i] * profile->weight[distance];
        weights += profile->weight[distance];
    }
    double base = outside_count > 0 ? outside / outside_count : 0;
    return (GaussianFit){.centre = centre, .base = base, .peak = weighted / weights - base};
}

void gaussian_add_chi_squares(const GaussianProfile *profile, GaussianFit *fit) {
    for (int i = 0; i < profile->points; i++) {
        double rise = fit->peak * profile->weight[abs(i - fit->centre)] / fit->base;
        double variance = 1 + 2 * sqrt(rise), above_base = profile->at[i] / fit->base - 1;
        fit->chi_square += (above_base - rise) * (above_base - rise) / variance;
        fit->null_chi_square += above_base * above_base / variance;
    }
    fit->chi_square *= (double)profile->run / profile->points;
    fit->null_chi_square *= (double)profile->run / profile->points;
}
