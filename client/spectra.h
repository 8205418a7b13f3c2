// Exact powers from a workunit's samples, at any drift rate. Each depends only on what was asked for, to the
// last bit. A returned array holds until the next call for the same kind of thing.
#pragma once

#include "client/prepared.h"

typedef struct Spectra Spectra;

// For lengths up to `longest`, one thread at a time.
Spectra *spectra_create(const Prepared *prepared, uint32_t longest, Error *error);
void spectra_destroy(Spectra *spectra);

// The `length` powers of one spectrum.
const double *spectra_of(Spectra *spectra, double drift_rate, uint32_t length, uint32_t spectrum);

// One bin's power in `count` spectra from `first` on.
const double *spectra_bin(Spectra *spectra, double drift_rate, uint32_t length, uint32_t bin, uint32_t first,
                          uint32_t count);

// The squared cosine transform of one spectrum: length / 2 values, by delay.
const double *spectra_autocorrelation(Spectra *spectra, double drift_rate, uint32_t length,
                                      uint32_t spectrum);

// Transforms all the samples and keeps the powers, so that going through every bin of this pair is cheap.
// Its bins then differ in their last bits, so the judge never calls it.
bool spectra_keep_pair(Spectra *spectra, double drift_rate, uint32_t length, Error *error);
