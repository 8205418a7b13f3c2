// The first stage of the filter bank. It divides the band into evenly spaced channels, each sampled at twice
// their spacing, so that each is flat and free of aliases over its own share of the band.
#pragma once

#include <stdint.h>

#include "dsp/batch_fft.h"
#include "dsp/sample.h"

typedef struct Polyphase Polyphase;

// There is 1 channel, or an even number that batch_fft_serves.
Polyphase *polyphase_create(size_t channels, Error *error);
void polyphase_destroy(Polyphase *bank);

// Where the input for the next step is to be put, and how much of it.
Sample *polyphase_intake(Polyphase *bank, size_t *count);

// Makes the next BATCH samples of every channel.
const Points *polyphase_step(Polyphase *bank);

// Where among those a channel is. Channel k lies k, or k - channels, spacings above the centre.
size_t polyphase_place(const Polyphase *bank, size_t channel);

// The input sample on which a channel's first sample is centred.
size_t polyphase_delay(size_t channels);

// The input that the first `steps` steps take together.
uint64_t polyphase_input_for(size_t channels, uint64_t steps);
