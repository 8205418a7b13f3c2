// Reads one channel of a recording's samples, from the first to the last. Errors name the file.
#pragma once

#include "recordings/recording.h"

typedef struct SampleReader SampleReader;

SampleReader *sample_reader_open(const Recording *recording, uint32_t channel, Error *error);
void sample_reader_close(SampleReader *reader);

// Moves on to the start of the next capture, or at first to that of the first.
void sample_reader_next_capture(SampleReader *reader);

// Gets fewer than `count` only at the end of the capture.
bool sample_reader_read(SampleReader *reader, Sample *samples, size_t count, size_t *got, Error *error);
