// Sources that come again, too far apart in time for a path to join them.
#pragma once

#include "candidates/survey.h"

// A candidate whose frequency or period recurs all over the sky becomes interference.
bool repeats_reject(Survey *survey, Error *error);

// Candidates at one place and one barycentric frequency, on different days, become one.
bool repeats_join(Survey *survey, Error *error);
