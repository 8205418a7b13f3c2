// Gaussians, triplets and pulses for a group of rates, whose powers are interpolated from the coarse rate's
// cells (see sift/interpolation.h). One tile of bins at a time stays in cache for many rates and all of their
// searches.
#pragma once

#include "client/cpu/bin_search.h"
#include "client/cpu/spectrum_search.h"

// The bytes that it needs of a Workspace's `room`.
size_t group_search_room(const LengthPlan *at);

// Does a job that is BY_INTERPOLATION.
bool search_group(Workspace *space, BinSearch *bins, Job *job);
