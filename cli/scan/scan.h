// What the steps of `starsift scan` share: look at the recordings, search them, and conclude.
#pragma once

#include <stdatomic.h>
#include <string.h>

#include "cli/scan/folder.h"
#include "cli/scan/inventory.h"
#include "cli/scan/pace.h"
#include "cli/split/task.h"
#include "engine/batch.h"

typedef struct {
    const char *output, *shard, *zones;
    bool keep_workunits;
    long max_signals;
    SplitFlags split;
    ScreenChoice screens;
} ScanOptions;

typedef struct ScanRun ScanRun;

// One of the recordings.
typedef struct {
    ScanRun *run;
    const RecordingSource *source;
    bool is_usable;
    Forecast forecast;
    SplitTask *pipe;                                // which cannot be opened twice; else NULL
    char stem[MAX_SOURCE_NAME + 2];                 // how its workunits' names begin
    char recording[sizeof((Origin *)0)->recording]; // as their headers name it
    double split_work, workunit_work, split_share_done;
    uint64_t workunits_made;
} ScanInput;

struct ScanRun {
    ScanOptions options;
    ScanFolder folder;
    ScanInput *inputs;
    size_t input_count;
    Inventory inventory;
    Pace pace;
    BatchRunner *batch;
    atomic_bool had_trouble; // which has been told
};

static inline bool input_may_have_made(const ScanInput *input, const char *workunit_name) {
    return input->is_usable && strncmp(workunit_name, input->stem, strlen(input->stem)) == 0;
}

// Tells of trouble that the scan goes on past.
void scan_complain(ScanRun *run, const Error *error);

// Splits the usable inputs and searches their workunits. Fails only if the whole scan must stop.
bool scan_search(ScanRun *run, Error *error);

// From the results of every shard to the short list, the CSV file and the report.
bool scan_conclude(ScanRun *run, Error *error);
