// Multiplies samples by a phasor whose angle is quadratic in time.
#pragma once

#include <stddef.h>

#include "dsp/elementary.h"
#include "dsp/sample.h"

// The angle at sample n is chirp * n^2 + tone * n.
typedef struct {
    Turn chirp, tone;
} Sweep;

enum { DECHIRP_BLOCK = 2048 };

// Does the DECHIRP_BLOCK samples from `first` on. The phasors advance by recurrence from an exact start,
// so a caller that wants the same bits each time keeps `first` a multiple of the block.
void dechirp_block(const Sample *samples, size_t first, Sweep sweep, double *re, double *im);

// Adds up `count` values, a multiple of 4, in a fixed order.
double ordered_sum(const double *values, size_t count);

// The same for two arrays, in hardly more time.
Phasor ordered_sums(const double *re, const double *im, size_t count);
