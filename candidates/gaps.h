// What a survey did not search. Silence there is no evidence of anything.
#pragma once

#include "candidates/survey.h"

// Fills in the survey's gaps, and counts what is missing. Its workunits must have been arranged.
bool gaps_find(Survey *survey, Error *error);

// Says it in words, with neighbouring gaps taken together, in at most `most_lines` lines for each kind.
// It prints nothing if all was searched.
void gaps_print(FILE *stream, const Survey *survey, size_t most_lines);
