// What radio programs put into the names of their recordings.
#pragma once

#include "recordings/readers.h"

// Each is NaN unless the name says it beyond doubt.
typedef struct {
    double frequency_hz, sample_rate, start_julian_date;
    bool time_is_local;                           // despite its Z
    bool frequency_is_in_doubt, rate_is_in_doubt; // it has a number of the kind, which is not taken
} NameClues;

NameClues file_name_clues(const char *name);

// The datatype that a raw recording's name suggests, or NULL. It may yet be no datatype at all.
const char *file_name_datatype(const char *name);

// Fills in from the name what the first capture does not say, and settles where the two disagree.
void recording_heed_name(Reading *reading);
