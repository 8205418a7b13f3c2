// How wrong a screen's statistics may be.
#pragma once

#include <math.h>

#include "client/device_inline.h"
#include "client/proposal.h"

typedef struct {
    float relative; // of any statistic
    float leakage;  // an FFT's rounding is spread over all bins, so it weighs more in a faint one
} Precision;

#define SINGLE_PRECISION_RELATIVE 2e-4f
#define SINGLE_PRECISION_LEAKAGE 1e-4f

// `mean` is in units of the expected mean power. The margin leaves the borderline cases to the judge.
DEVICE_INLINE bool surely_silent(float mean) {
    return mean < 0.5f * (float)SILENCE;
}

// Only what the judge is sure to hear may raise a bar.
DEVICE_INLINE bool surely_audible(float mean) {
    return mean > 2 * (float)SILENCE;
}

// The relative slack of a statistic that is drawn from one bin's powers, whose mean is `mean`.
DEVICE_INLINE float bin_slack(Precision precision, float mean) {
    return precision.relative + precision.leakage / sqrtf(mean);
}

// A spike, autocorrelation or pulse: kinds whose value is their rank, and is reported above a threshold.
DEVICE_INLINE Proposal ranked_proposal(Place place, float value, float slack, float threshold) {
    Proposal proposal = {place, value, slack, value + slack, value + slack >= threshold};
    return proposal;
}
