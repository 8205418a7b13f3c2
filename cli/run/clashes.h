// Keeps a run from writing over its own files.
#pragma once

#include "cli/run/jobs.h"

// Fails if a file that would be written is an input too, or would be written for two reasons.
bool refuse_clashes(const Jobs *jobs, const char *checkpoint, Error *error);
