// The measure of the CPU screen's speed: what FFTW needs for nothing but the transforms. FFTW is under the
// GPL, so it lives in an optional program of its own, starsift-yardstick, which is looked for beside this
// one.
#pragma once

#include "client/plan.h"

// Processor seconds on one core for all of the plan's FFTs, worked out from timing a few pairs of each length
// with FFTW's measured plans. Takes some seconds. NAN if the program is not there.
bool yardstick_seconds(const Plan *plan, double *seconds, Error *error);
