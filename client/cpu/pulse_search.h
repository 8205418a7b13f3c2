// Pulses. Every fold is summed in 16 bits against limits that allow for all of the rounding; the few that
// pass one are summed again in single precision, and scored.
#pragma once

#include "client/cpu/job.h"

typedef struct PulseSearch PulseSearch;

PulseSearch *pulse_search_create(const Plan *plan, Error *error);
void pulse_search_destroy(PulseSearch *search);

// Before the first search_pulses of a pair, or of a tile.
void pulse_search_begin(PulseSearch *search, const Job *job, const LengthPlan *at);

// Searches the slots from `first` to `end` - 1.
bool search_pulses(PulseSearch *search, Job *job, const Powers *powers, uint32_t first, uint32_t end);
