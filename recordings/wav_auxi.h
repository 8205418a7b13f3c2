// The "auxi" chunk of a WAV file, in which radio programs note the tuning and the time.
#pragma once

#include "recordings/recording.h"

// Sets the first capture's frequency and start where the chunk gives them, and passes over what it cannot
// read.
void wav_read_auxi(const uint8_t *chunk, size_t size, Recording *recording);
