// What a level's file includes, once it has defined LANES and chosen its instructions.
#pragma once

#include "client/cpu/kernels/cells.h"
#include "client/cpu/kernels/folding.h"
#include "client/cpu/kernels/lags.h"
#include "client/cpu/kernels/twin_cells.h"

#define KERNEL_FUNCTIONS                                                                                     \
    .lanes = LANES, .prepare_transform = prepare_transform, .transform_long = transform_long,                \
    .transform_short = transform_short, .autocorrelate = autocorrelate, .fit_taps = fit_taps,                \
    .interpolate_finely = interpolate_finely, .scan_envelope = scan_envelope,                                \
    .interpolate_windows = interpolate_windows, .interpolate_tile = interpolate_tile, .sum_lags = sum_lags,  \
    .make_node = make_node, .pack_samples = pack_samples, .scan_lags = scan_lags,                            \
    .interpolate_lags = interpolate_lags, .scan_gaussians = scan_gaussians, .fit_gaussian = fit_gaussian,    \
    .scan_triplets = scan_triplets, .scan_excess = scan_excess, .round_points = round_points,                \
    .sweep_folds = sweep_folds, .refold = refold, .transform_twins = transform_twins
