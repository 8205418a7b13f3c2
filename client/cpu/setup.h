// What the CPU screen works out once for a workunit. Its threads only read it.
#pragma once

#include "client/cpu/schedule.h"
#include "client/sift/fold_scales.h"
#include "client/sift/gaussian_floors.h"

typedef struct {
    const Prepared *prepared;
    const Kernels *kernels;
    Tables tables;
    GaussianSift gaussian_sift;
    BeamShape beam_shape;
    GaussianFloors *gaussian_floors;     // NULL without a Gaussian search
    FoldScales fold_scales[LOG_LENGTHS]; // where there are pulses
    Sharing sharing[LOG_LENGTHS];
    Envelope wide_envelope, lag_envelope; // for the lengths that are shared BY_ENVELOPE and BY_LAGS
    Interpolator tile_taps[LOG_LENGTHS];  // BY_INTERPOLATION
    Interpolator fine_taps[LOG_LENGTHS];  // for a closer look at a Gaussian
    LagInterpolator lag_interpolator;
} Setup;

Setup *setup_create(const Prepared *prepared, const Kernels *kernels, Error *error);
void setup_destroy(Setup *setup);
