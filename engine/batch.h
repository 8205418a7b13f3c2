// Searches many workunits at once. Each of its threads takes a task from its file to its result, and borrows
// a screen for the search alone, so reading, smoothing and writing hide behind the others' searches.
#pragma once

#include "engine/screens.h"
#include "engine/task.h"

typedef struct BatchRunner BatchRunner;

typedef enum {
    TASK_SEARCHED,
    TASK_ALREADY_DONE,
    TASK_FAILED,
    TASK_ABANDONED, // with the batch
} TaskEnd;

// All but `began` are called from several threads at once, and with the context of the task's item.
typedef struct {
    // Once, before the first search.
    void (*began)(void *context, const Screens *screens);
    // Before a task's search.
    void (*searching)(void *context, const Task *task, const Screen *screen);
    // By this share of one task.
    void (*advanced)(void *context, double share);
    // The error is that of a failed task.
    void (*ended)(void *context, const Task *task, TaskEnd end, const Error *error);
    void *context;
} BatchWatcher;

typedef struct {
    ScreenChoice screens;
    TaskOptions task; // without callbacks
    BatchWatcher watcher;
    size_t expected; // about how many tasks there will be
} BatchOptions;

typedef struct {
    size_t searched, already_done, failed;
    bool began;
} BatchTally;

BatchRunner *batch_start(const BatchOptions *options, Error *error);

// How many threads compute at a time.
size_t batch_threads(const BatchRunner *batch);

// Sleeps until the screens are open, which otherwise the first search does. False if the batch has stopped.
bool batch_await_screens(BatchRunner *batch);

typedef struct {
    const char *workunit_path, *result_path;
    const Workunit *workunit;  // to be searched in place of the file; may be NULL
    bool heeds_earlier_result; // one that holds is left, and another observation's fails the task
    void *context;
} BatchItem;

// Sleeps while many tasks wait, and copies all that the item points to. False if the batch has stopped:
// batch_finish says why.
bool batch_add(BatchRunner *batch, BatchItem item);

// Waits for every task. A bad workunit fails only its own. The batch stops, and this fails, when no device
// works or a result cannot be written.
bool batch_finish(BatchRunner *batch, BatchTally *tally, Error *error);

// Closes the screens. That waits for their drivers, so a process that is about to exit may leave it out.
void batch_destroy(BatchRunner *batch);
