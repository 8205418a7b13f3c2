// Moves numbers to or from little-endian bytes. One function that lists a record's fields can thus write it,
// read it or checksum it, and the three cannot disagree.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// With neither `output` nor `input`, it only checksums.
typedef struct {
    FILE *output;
    const uint8_t *input;
    size_t unread;
    uint32_t crc; // of all that was moved so far
    bool failed;  // the input ran out, or held a value that is out of range; zeros are read in its place
} Codec;

void codec_bytes(Codec *codec, uint8_t *bytes, size_t size);
void codec_u32(Codec *codec, uint32_t *value);
void codec_at_most(Codec *codec, uint32_t *value, uint32_t most);
void codec_bool(Codec *codec, bool *value);
void codec_double(Codec *codec, double *value);
