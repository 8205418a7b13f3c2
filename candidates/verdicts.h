// Calls each source noise, interference or a candidate, says why, and ranks it.
#pragma once

#include "candidates/survey.h"

// Sorts the sources too.
bool verdicts_give(Survey *survey, Error *error);

// Sorts the first `count` sources again, after a change to some of them.
void sources_rank(Survey *survey, size_t count);

const char *verdict_name(Verdict verdict);

typedef struct {
    char text[256];
} Words;

Words reason_in_words(const Survey *survey, const Source *source);
