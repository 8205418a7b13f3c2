// A closer look along one line, on samples that are mixed down and decimated around it.
#pragma once

#include "client/tracks/clean.h"
#include "client/tracks/seeds.h"

// Follows up each seed with longer spectra, and adds those that meet the `odds` to the clean samples' pieces,
// and the strongest in any case. If it is told to stop, it returns true with the work half done.
// The cells must be those of shear 0.
bool follow_seeds(CleanSamples *clean, const Seeds *seeds, double odds, StopToken stop_token, Error *error);
