// Streams a recording through the filter bank, and hands over each workunit as it becomes whole.
#pragma once

#include "recordings/recording.h"
#include "recordings/split_options.h"
#include "workunits/workunit.h"

typedef struct {
    bool (*take)(void *context, const Workunit *workunit, Error *error);
    // Told now and then how many of the recording's samples lie behind. May be NULL.
    void (*advance)(void *context, uint64_t samples);
    void *context;
    bool first_window_only; // of each capture
} SplitSink;

// The scratch folder needs room for one workunit of every subband. A capture too short for one is passed
// over.
bool split_recording(const Recording *recording, const SplitOptions *options, const char *scratch_folder,
                     SplitSink sink, Error *error);
