// Finds paths that lead to the same file, whatever links and spellings they go through.
#pragma once

#include "cli/run/jobs.h"

// Fails if a file that would be written is an input too, or would be written for two reasons.
bool refuse_clashes(const Jobs *jobs, const char *checkpoint, Error *error);

bool is_standard_output(const char *path);

// Whether writing `output` would replace `input`. Either may be "-".
bool would_overwrite(const char *output, const char *input);
