// The life of one workunit's search, the same in every program: open, resume, search, save, write.
#pragma once

#include "client/checkpoint.h"
#include "client/search.h"

typedef struct Task Task;

typedef struct {
    uint32_t max_signals;      // 0 takes the workunit's
    const char *checkpoint;    // or NULL
    double checkpoint_seconds; // between saves; infinite leaves them to `watch`
    bool owns_checkpoint;      // whatever that file holds may be replaced
    bool profile;
    StopToken stop_token;
    // Called as the search goes on, when its state is verified and may be saved. False fails it. May be NULL.
    bool (*watch)(void *context, Task *task, Error *error);
    void (*saved)(void *context); // after each checkpoint; may be NULL
    void *context;
} TaskOptions;

typedef struct {
    double read, prepare, wait, search, write;
    ByStage screen;
} TaskSeconds;

// It starts as zeros but for the first three fields. It may be given a workunit instead of reading one.
struct Task {
    const char *workunit_path, *result_path;
    TaskOptions options;

    Workunit workunit;
    Prepared prepared;
    CheckpointKey key;
    CheckpointStatus resumption;
    Error checkpoint_fault; // why one that was there is not used
    SearchState state;
    double saved_at;

    char screen_name[sizeof((Screen *)0)->name]; // empty until it is searched
    SearchTally tally;
    TaskSeconds seconds;
};

bool task_read(Task *task, Error *error);

typedef enum {
    EARLIER_NONE,    // or it is cut short, or of other samples or settings, so may be replaced
    EARLIER_HOLDS,   // a search would only write it again
    EARLIER_FOREIGN, // another observation's
} EarlierResult;

// Looks at what lies at the result's path, once the workunit is read. One that holds becomes the task's.
EarlierResult task_take_up_result(Task *task);

// Whether that path holds the result of some other observation.
bool result_is_foreign(const char *path, const Header *header);

// Smooths and plans, takes up the checkpoint, and finds out now whether its files can be written.
bool task_prepare(Task *task, Error *error);

// A lawful header can ask for days of work.
bool task_is_long(const Task *task, const Screen *screen, Error *warning);

// May be called again after a failure, with another screen.
SearchOutcome task_search(Task *task, Screen *screen, Error *error);

// Saves the checkpoint, if the task has one.
bool task_save(Task *task, Error *error);

bool task_write(Task *task, Error *error);
void task_drop_checkpoint(const Task *task);

void task_close(Task *task);
