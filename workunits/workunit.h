// Workunit files.
#pragma once

#include <stdio.h>

#include "dsp/sample.h"
#include "workunits/header.h"

typedef struct {
    Header header;
    uint8_t *payload; // packed samples: sample_count * bits_per_sample / 8 bytes
} Workunit;

// Reads a plain or gzip file, or standard input for "-". The header has passed header_check.
bool workunit_read(const char *path, Workunit *workunit, Error *error);

// The same from memory, without gzip.
bool workunit_parse(const void *bytes, size_t size, Workunit *workunit, Error *error);

typedef struct {
    bool binary; // the payload as raw bytes, not as x-setiathome text
    bool gzip;
} WorkunitStyle;

// The header needs its text: see header_compose. workunit_write gives plain text.
bool workunit_write(const char *path, const Workunit *workunit, Error *error);
bool workunit_write_as(const char *path, const Workunit *workunit, WorkunitStyle style, Error *error);
void workunit_print(FILE *stream, const Workunit *workunit, bool binary);

void workunit_free(Workunit *workunit);

static inline size_t payload_size(const Header *header) {
    return (size_t)header->sample_count * header->bits_per_sample / 8;
}

// Fills `samples` with the header's sample_count values.
void workunit_unpack(const Workunit *workunit, Sample *samples);

// The same for `count` from `first` on, both multiples of 8.
void workunit_unpack_part(const Workunit *workunit, size_t first, size_t count, Sample *samples);

// Scales the samples to suit the header's depth, quantises them and makes them the payload.
bool workunit_pack(Workunit *workunit, const Sample *samples, Error *error);

// Packs a multiple of 256 samples, whose parts have this standard deviation, at `bits` for each part.
void samples_quantise(const Sample *samples, size_t count, double deviation, uint32_t bits, uint8_t *packed);

uint32_t workunit_checksum(const Workunit *workunit);

// Puts the payload's checksum in the header, and composes its text. It is the last step in making a workunit.
bool workunit_seal(Workunit *workunit, Error *error);
