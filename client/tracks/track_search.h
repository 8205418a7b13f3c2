// Runs a workunit's track search: cleans the samples, has a screen sum each pass, and follows up the seeds.
#pragma once

#include "client/search.h"

// Goes on from `state`, and leaves the tracks in its result. Only the screen's `sum_tracks` and `name` are
// used, and it need not be loaded. The progress rises to `share`.
SearchOutcome search_tracks(const Prepared *prepared, Screen *screen, const SearchOptions *options,
                            double share, SearchState *state, SearchTally *tally, Error *error);

// Rough seconds that it takes on one core, with the sums left out if a GPU does them.
double track_search_seconds(const TrackPlan *plan, bool on_gpu);
