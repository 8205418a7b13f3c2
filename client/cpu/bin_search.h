// Goes through a pair's bins for Gaussians, triplets and pulses, in bands that stay in cache for all three.
#pragma once

#include "client/cpu/job.h"

typedef struct BinSearch BinSearch;

BinSearch *bin_search_create(const Prepared *prepared, Error *error);
void bin_search_destroy(BinSearch *search);

bool search_bins(BinSearch *search, Job *job, const Powers *powers);
