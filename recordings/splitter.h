// Streams a recording through the filter bank, and hands over each workunit as it becomes whole.
#pragma once

#include "recordings/pass.h"
#include "workunits/workunit.h"

// The functions are called from the caller's thread, in an order that never varies.
typedef struct {
    bool (*take)(void *context, const Workunit *workunit, Error *error);
    // These two may be NULL. A workunit that is not wanted is not made. It may be asked for more than once.
    bool (*wants)(void *context, const char *name);
    void (*advance)(void *context, double share); // of the work, done since the last call; not for a pipe
    void *context;
    bool takes_in_parallel; // then several threads call `take` at once
    bool first_window_only; // of each capture
} SplitSink;

typedef struct {
    uint64_t workunits;     // that were made, or not wanted
    uint64_t piped_samples; // that came, if the recording is a pipe
    Troubles troubles;
} SplitOutcome;

// The scratch folder needs room for one window of a channel. A capture too short for a workunit is passed
// over.
bool split_recording(const Recording *recording, const SplitOptions *options, const char *scratch_folder,
                     SplitSink sink, SplitOutcome *outcome, Error *error);
