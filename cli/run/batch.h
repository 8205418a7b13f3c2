// Works through the jobs. This thread prepares the next workunit while a worker for each screen searches.
#pragma once

#include "cli/run/jobs.h"
#include "cli/run/options.h"

// Goes on past a bad workunit, printing its error. False if any is left without a result; `error` then says
// why the batch ended early, or is empty.
bool batch_run(const Jobs *jobs, const RunOptions *options, Error *error);
