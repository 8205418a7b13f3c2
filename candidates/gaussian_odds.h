// How often noise passes for a beam crossing. No formula describes the tests of a fit, so they are simulated.
#pragma once

#include "client/plan.h"

enum { NULL_STEPS = 256 };

// The mean number of Gaussians reported in one search of noise, by steps of their least null_chisqr.
typedef struct {
    double threshold;
    double at_least[NULL_STEPS + 1];
} GaussianOdds;

// Seeded, so a page is the same each time.
void gaussian_odds_simulate(const Settings *settings, const Plan *plan, GaussianOdds *odds);

double gaussian_odds_expected(const GaussianOdds *odds, double null_chi_square);
