// A closer look along one line, on samples that are mixed down and decimated around it.
#pragma once

#include "client/tracks/clean.h"
#include "client/tracks/seeds.h"

// Both need the cells of shear 0.

// Follows up each seed with longer spectra, and adds those that meet the `odds` to the clean samples' pieces,
// and the strongest in any case. If it is told to stop, it returns true with the work half done.
bool follow_seeds(CleanSamples *clean, const Seeds *seeds, double odds, StopToken stop_token, Error *error);

// Looks below the search's threshold for a tone that is expected: within `bins` of the line in the middle of
// the time, and within `slopes` of its slope. Noise gives the significance with a chance of
// exp(-significance) at most. The line is moved to the best that was found.
bool look_along(const CleanSamples *clean, TrackLine *line, double bins, double slopes, double *significance,
                Error *error);
