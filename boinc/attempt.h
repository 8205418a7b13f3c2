// The work of one start of the application: from the workunit and any checkpoint toward the result.
#pragma once

#include "boinc/flags.h"
#include "boinc/graphics.h"
#include "boinc/log.h"
#include "boinc/session.h"
#include "client/search.h"

typedef struct {
    const Session *session;
    const Flags *flags;
    Log log;
    StopToken stop_token;
    Graphics *graphics; // only under a client
    double started_at;
    int logged_step;
} Attempt;

// However it ends, what was verified is saved if it can be, and the GPU is let go.
SearchOutcome attempt_run(Attempt *attempt, Error *error);
