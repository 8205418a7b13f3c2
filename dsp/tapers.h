// The filter bank's window functions.
#pragma once

#include <stddef.h>

// A Kaiser-windowed low-pass filter, symmetric about taps[length / 2], with a gain of 1 at 0 Hz.
// `cutoff`, in cycles a sample, is the middle of its transition.
void low_pass_taps(float *taps, size_t length, double cutoff);

// A Kaiser-Bessel-derived window: applied twice, copies of it that overlap by half add up to 1.
void overlap_window(float *window, size_t length);
