// Runs a search: cuts the plan into stripes, keeps a screen busy, checks its numbers, and feeds the judge.
#pragma once

#include "client/screen.h"
#include "client/search_state.h"

typedef struct {
    uint32_t max_signals; // 0 takes the workunit's
    StopToken stop_token;
    // Called after a stripe or a few, when the state is verified and may be saved. False fails the search.
    bool (*after_stripe)(void *context, const SearchState *state, Error *error);
    void *context;
} SearchOptions;

typedef struct {
    size_t stripes, proposals, examined;
    size_t careful_stripes;
    size_t faults; // stripes redone because the screen's numbers were wrong
    double load_seconds, judge_seconds;
    double track_seconds, track_sum_seconds; // the whole track search, and the screen's part of it
} SearchTally;

typedef enum {
    SEARCH_DONE,    // an overflow too
    SEARCH_STOPPED, // by the stop token
    SEARCH_FAILED,  // ERROR_DEVICE if the screen broke down, or got one stripe wrong twice
} SearchOutcome;

// Roughly how long the screen takes over all of a plan's pairs.
double search_seconds(const Plan *plan, const Screen *screen);

// Goes on from `state`. However it ends, `state` holds only verified stripes.
SearchOutcome search_run(const Prepared *prepared, Screen *screen, const SearchOptions *options,
                         SearchState *state, SearchTally *tally, Error *error);
