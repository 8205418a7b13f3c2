// The beam's shape fitted to a profile at one centre.
#pragma once

#include "client/plan.h"
#include "workunits/limits.h"

// One bin's power over time, in runs of spectra, with a mean of 1.
typedef struct {
    const GaussianShape *shape;
    int points, half_width, first_centre, last_centre;
    uint32_t run; // spectra in a point
    double mean_power, highest;
    double at[MAX_PROFILE_LENGTH], weight[MAX_PROFILE_LENGTH];
} GaussianProfile;

typedef struct {
    int centre;
    double base, peak, chi_square, null_chi_square;
} GaussianFit;

GaussianFit gaussian_base_and_peak(const GaussianProfile *profile, int centre);

// The fit's base must be above 0, and its peak not below.
void gaussian_add_chi_squares(const GaussianProfile *profile, GaussianFit *fit);
