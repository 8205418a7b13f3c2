// The measure of the CPU screen's speed: what FFTW needs for nothing but the transforms.
#pragma once

#include "client/plan.h"

// Processor seconds on one core for all of the plan's FFTs, worked out from timing a few pairs of each length
// with FFTW's measured plans. Takes some seconds. FFTW's planner serves one thread at a time.
bool yardstick_seconds(const Plan *plan, double *seconds, Error *error);
