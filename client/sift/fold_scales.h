// Turns a fold's highest sum into a score: (top / mean - adds) * fold_scale(...).
#pragma once

#include <math.h>

#include "client/folds.h"
#include "client/plan.h"

// A level's widths lie close together, and over them its threshold is all but straight in ln(width).
typedef struct {
    float intercept, slope;
} FoldLine;

typedef struct {
    FoldLine lines[MOST_TERMS - FEWEST_TERMS + 1][MAX_FOLD_LEVELS];
    float error; // the scales' relative error: add it to the slack
} FoldScales;

// A segment's "excess" is the sum of what its points, over their mean, have above FOLD_HINGE. No sum of m of
// them is more than m * FOLD_HINGE plus that, which rules out all folds of nearly any short segment.
#define FOLD_HINGE 2.0f

enum { LONGEST_HINGED_SEGMENT = 95 };

void fold_scales_init(FoldScales *scales, const Settings *settings, const LengthPlan *at);

// `width` is the width at that level.
DEVICE_INLINE float fold_scale(const FoldScales *scales, uint32_t terms, uint32_t level, uint32_t width) {
    const FoldLine *line = &scales->lines[terms - FEWEST_TERMS][level];
    return 1 / (line->intercept + line->slope * logf((float)width));
}
