// The bound that rules out nearly every bin of a Gaussian search with one sliding sum.
//
// To be reported or to beat the bar, a fit needs null_chisqr - chisqr above some D. With x = g / base,
// e = model - 1 and v = 1 + 2 sqrt(e), that difference times points / run is
//
//     sum of (2e x - 2e - e^2) / v.
//
// Within 2u of the centre, 2e / v is at most its value at the centre, so that part is bounded by the
// window's plain sum of x. Outside, the terms are (e^2 + 2e (x - model)) / v, which the limit on chisqr
// bounds by Cauchy-Schwarz. The least window sum that reaches D, over all heights of peak, is the floor.
#pragma once

#include "client/sift/gaussian_sift.h"

typedef struct GaussianFloors GaussianFloors;

// Borrows `sift`.
GaussianFloors *gaussian_floors_create(const GaussianSift *sift, Error *error);
void gaussian_floors_destroy(GaussianFloors *floors);

// For each of the `points` centres, the share of a bin's total that the points within 2u of it must hold.
// It is infinite where no fit is centred, and 0 while the gate is open. A screen passes a bin to
// sift_gaussian if any window, times 1 + its bin_slack, reaches its share. Takes some 50 microseconds.
void gaussian_floors_at(const GaussianFloors *floors, uint32_t run, Bars bars, float *shares);
