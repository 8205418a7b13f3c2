// The splitting of one recording, from its opening to what is said of it afterwards. Errors name the file.
#pragma once

#include "cli/split/flags.h"
#include "cli/split/forecast.h"
#include "recordings/sources.h"
#include "recordings/splitter.h"

// It must stay where it is, since `options` points into it.
typedef struct {
    const SplitFlags *flags;
    RecordingSource source; // a copy, which borrows the original's paths
    Recording recording;
    Header model; // for its settings
    SplitOptions options;
    Forecast forecast;
    SplitOutcome outcome;
} SplitTask;

// Reads what the recording says of itself, and prints nothing. Refuses one that would make no workunit, or
// ones that cannot be searched. Free the task even after a failure.
bool split_task_open(const SplitFlags *flags, const RecordingSource *source, SplitTask *task, Error *error);
void split_task_free(SplitTask *task);

// What the recording is and where each value came from, and what will be made of it; warnings go to standard
// error. After a failure to open, it prints as much as was read.
void split_task_print(const SplitTask *task);

// Finds the steady lines if that is asked for, and splits. It prints nothing, so a progress bar may show.
bool split_task_run(SplitTask *task, const char *scratch_folder, SplitSink sink, Error *error);

// The lines that were notched, and what conditioning met with and did.
void split_task_print_outcome(const SplitTask *task);
