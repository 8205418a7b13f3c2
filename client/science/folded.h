// A segment's power, added up period by period.
#pragma once

#include "client/folds.h"

typedef struct {
    double *sums;
    uint32_t width, adds;
    double period; // in spectra
} Folded;

// `sums` has room for the fold's width.
Folded fold_first_level(const double *power, Fold fold, double *sums);

// Halves the period, in place.
Folded fold_next_level(Folded folded);
