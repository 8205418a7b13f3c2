// One workunit on its way through a run: prepared on one thread, then searched on another.
#pragma once

#include "cli/progress.h"
#include "cli/run/jobs.h"
#include "cli/run/options.h"
#include "client/checkpoint.h"
#include "client/search.h"

typedef struct {
    double read, prepare, start, search, write;
    ByStage screen;
} TaskSeconds;

typedef struct {
    const Job *job;
    const RunOptions *options;
    Workunit workunit;
    Prepared prepared;
    CheckpointKey key;
    SearchState state;
    SearchTally tally;
    TaskSeconds seconds;
} Task;

typedef enum { TASK_READY, TASK_ALREADY_DONE, TASK_REFUSED } Readiness;

// Reads, smooths and plans, and takes up the checkpoint. `task` starts as zeros but for its first two fields.
Readiness task_prepare(Task *task, Error *error);

// Searches, with checkpoints, and writes the result.
bool task_search(Task *task, Screen *screen, Progress *progress, Error *error);

// Frees the task itself too.
void task_destroy(Task *task);
