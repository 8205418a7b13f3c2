// What `starsift split` says before it writes: what the recording is, how many workunits it makes, and how
// long their search will take.
#pragma once

#include "cli/split/flags.h"

// Prints on standard output. Refuses a job that would make no workunit, or ones that cannot be searched.
bool forecast_split(const SplitJob *job, Error *error);

// Says that the recording is too short, and how much is needed. Always false.
bool refuse_short_recording(const SplitJob *job, uint64_t longest_capture, Error *error);
