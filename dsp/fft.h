// A reproducible double-precision FFT for powers of two.
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef struct Fft Fft;

// Serves every length up to `longest`, one thread at a time.
Fft *fft_create(size_t longest, Error *error);
void fft_destroy(Fft *fft);

// In place and unscaled, with the positive exponent. Exchange `re` and `im` for the negative one.
void fft_transform(Fft *fft, size_t length, double *re, double *im);
