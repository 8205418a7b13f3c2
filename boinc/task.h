// The work of one run: from the workunit and any checkpoint to the result.
#pragma once

#include "boinc/flags.h"
#include "boinc/log.h"
#include "boinc/session.h"
#include "client/search.h"

typedef struct {
    const Session *session;
    const Flags *flags;
    Log log;
    StopToken stop_token;
} Task;

// However it ends, what was verified is saved if it can be, and the GPU is let go.
SearchOutcome task_run(const Task *task, Error *error);
