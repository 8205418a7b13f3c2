#pragma once

#include <stddef.h>

#include "dsp/sample.h"

double mean_power(const Sample *samples, size_t count);

// None may be NaN.
void sort_ascending(double *values, size_t count);
