// Makes a pair's spectra, and searches each for spikes and autocorrelations while it is in cache.
#pragma once

#include "client/cpu/job.h"

typedef struct SpectrumSearch SpectrumSearch;

SpectrumSearch *spectrum_search_create(const Prepared *prepared, Error *error);
void spectrum_search_destroy(SpectrumSearch *search);

// The powers last until the next call. All are kept if any search will go through the bins.
bool search_spectra(SpectrumSearch *search, Job *job, Powers *powers);
