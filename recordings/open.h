// Opens a recording of any kind, and asks for whatever it does not tell.
#pragma once

#include "recordings/recording.h"

// The user's word, which beats the file's. NULL or NaN where there is none.
typedef struct {
    const char *datatype; // for a raw recording
    double sample_rate;
    double frequency_hz, start_julian_date; // of the first capture; the others move with it
} RecordingFlags;

// The start of a recording that has none: the beginning of the year 2000.
#define UNKNOWN_START 2451544.5

// "-" is standard input. On success everything is known and there is a capture. Errors name the file.
// Free the recording even after a failure.
bool recording_open(const char *path, const RecordingFlags *flags, Recording *recording, Error *error);
