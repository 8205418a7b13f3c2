// Runs an attempt in a thread of its own, while the calling thread listens to the client and to signals.
// A search that is stuck, in a GPU driver say, thus cannot keep the process from quitting.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "boinc/attempt.h"

// It starts as zeros but for the attempt.
typedef struct {
    Attempt attempt;
    bool stuck; // the attempt did not stop in time: its thread still runs, and the next two mean nothing
    SearchOutcome outcome;
    Error error;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    _Atomic Order order;
    bool ended;
} Supervisor;

// Returns the last order that was given.
Order supervisor_run(Supervisor *supervisor);
