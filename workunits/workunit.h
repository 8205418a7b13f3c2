// Workunit files.
#pragma once

#include "dsp/sample.h"
#include "workunits/header.h"

typedef struct {
    Header header;
    uint8_t *payload; // packed samples: sample_count * bits_per_sample / 8 bytes
} Workunit;

// Reads a plain or gzip file, or standard input for "-". The header has passed header_check.
bool workunit_read(const char *path, Workunit *workunit, Error *error);
bool workunit_write(const char *path, const Workunit *workunit, Error *error);
void workunit_free(Workunit *workunit);

// Fills `samples` with the header's sample_count values.
void workunit_unpack(const Workunit *workunit, Sample *samples);

// Scales the samples to suit the header's depth, quantises them and makes them the payload.
bool workunit_pack(Workunit *workunit, const Sample *samples, Error *error);
