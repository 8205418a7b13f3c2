// Turns the operands and -o into a list of workunits, each with a result file of its own.
#pragma once

#include "cli/command.h"
#include "engine/shard.h"

typedef struct {
    char *input, *output;
    bool from_folder; // then it is skipped if its result is there
} Job;

typedef struct {
    Job *items;
    size_t count, capacity;
    bool fills_stdout; // a result goes to standard output, so nothing else may
} Jobs;

// Makes the folder for the results, if need be. Refuses a list in which a result or the checkpoint would
// replace an input or another result. `output` and `checkpoint` may be NULL. Free it even after a failure.
bool jobs_list(TextList operands, const char *output, const char *checkpoint, Jobs *jobs, Error *error);
void jobs_free(Jobs *jobs);

// Drops the other shards' jobs. It goes by the whole list, which results that appear meanwhile do not change.
void jobs_keep_shard(Jobs *jobs, Shard shard);
