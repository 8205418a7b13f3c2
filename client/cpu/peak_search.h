// Spikes and autocorrelations of one spectrum at many rates. The bounds of sift/interpolation.h and
// sift/lag_bound.h clear nearly all of the pairs from a few coarse transforms. The rest are suspects, and get
// transforms of their own.
#pragma once

#include "client/cpu/spectrum_search.h"

// The bytes that it needs of a Workspace's `room`.
size_t peak_search_room(const LengthPlan *at);

// Does a job that is BY_ENVELOPE or BY_LAGS.
bool search_peaks(Workspace *space, Job *job);
