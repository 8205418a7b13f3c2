// What a level's file includes, once it has defined LANES and chosen its instructions.
#pragma once

#include "client/cpu/kernels/autocorrelation.h"
#include "client/cpu/kernels/folding.h"

#define KERNEL_FUNCTIONS                                                                                     \
    .lanes = LANES, .prepare_transform = prepare_transform, .transform_long = transform_long,                \
    .transform_short = transform_short, .autocorrelate = autocorrelate, .scan_gaussians = scan_gaussians,    \
    .scan_triplets = scan_triplets, .round_points = round_points, .sweep_folds = sweep_folds,                \
    .refold = refold
