// I/Q WAV files as radio programs write them, which is often not as the standard asks.
#pragma once

#include <stdio.h>

#include "recordings/recording.h"

enum { WAV_SIGNATURE_SIZE = 12 };

bool wav_has_signature(const uint8_t start[WAV_SIGNATURE_SIZE]);

// Fills in the format, the rate, the extents and the captures, from a file of `size` bytes with the
// signature.
bool wav_parse(FILE *file, uint64_t size, Recording *recording, Error *error);
