// Runs a task in a thread of its own, while the calling thread listens to the client and to signals.
// A search that is stuck, in a GPU driver say, thus cannot keep the process from quitting.
#pragma once

#include "boinc/reins.h"
#include "boinc/task.h"

typedef struct {
    Task task;
    Reins reins;
    bool stuck; // the task did not stop in time: its thread still runs, and the next two mean nothing
    SearchOutcome outcome;
    Error error;
} Supervisor;

// Must come before any thread is started, the BOINC library's too.
void supervisor_claim_signals(void);

// Returns the last order that was given.
Order supervisor_run(Supervisor *supervisor);
