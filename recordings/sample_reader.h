// Reads one channel of one feed through a capture, from the first sample to the last. Errors name the file.
#pragma once

#include "recordings/recording.h"

typedef struct SampleReader SampleReader;

SampleReader *sample_reader_open(const Recording *recording, Error *error);
void sample_reader_close(SampleReader *reader);

// Moves to the start of a capture. A pipe can be read only once.
void sample_reader_begin(SampleReader *reader, const Capture *capture, const Feed *feed, uint32_t channel);

// Gets fewer than `count` only at the end of the capture. Samples that were lost are zeros.
bool sample_reader_read(SampleReader *reader, Sample *samples, size_t count, size_t *got, Error *error);
