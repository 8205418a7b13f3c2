// Threads that share out a numbered list of tasks. The caller's thread is one of them.
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef struct Workers Workers;

// There are fewer if the system will not start so many.
Workers *workers_start(size_t count, Error *error);
void workers_stop(Workers *workers);

// `worker` is below the count, and no two tasks have the same at once.
typedef bool WorkerTask(void *context, size_t index, size_t worker, Error *error);

// Returns when all have ended. After a failure no more begin, and the error is that of the lowest index.
bool workers_run(Workers *workers, size_t count, WorkerTask *task, void *context, Error *error);
