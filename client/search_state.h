// All that a search has learnt so far, and so all that a checkpoint holds. No back end shows in it.
#pragma once

#include "client/tracks/seeds.h"
#include "workunits/result.h"

// All zeros is a search that has not begun. Release it with result_free(&state->result).
typedef struct {
    // The tracks come first. They enter the result with the last pass, and the seeds are then dropped.
    uint32_t next_pass;
    Seeds seeds;

    uint32_t next_pair;
    double progress; // from 0 to 1, in proportion to time; never falls
    Result result;
    double best_rank[SIGNAL_KINDS]; // where result.has_best
    bool gate_closed, gaussian_reported;
} SearchState;
