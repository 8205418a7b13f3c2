// Finds the receiver's own spurs: lines that do not drift, however faint.
#pragma once

#include "recordings/recording.h"
#include "recordings/split_options.h"

// Looks at the first workunits of each capture, and adds each line's frequency to `lines`.
// The recording is read once more for this, so it cannot be a pipe.
bool find_steady_lines(const Recording *recording, const SplitOptions *options, const char *scratch_folder,
                       Bands *lines, Error *error);
