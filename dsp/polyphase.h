// The first stage of the filter bank. It divides the band into evenly spaced channels, each sampled at twice
// their spacing, so that each is flat and free of aliases over its own share of the band and a little more.
#pragma once

#include <stdint.h>

#include "dsp/batch_fft.h"
#include "dsp/sample.h"

typedef struct {
    size_t channels; // 1, or an even number that batch_fft_serves
    size_t taps;     // for each channel; even
    // Channel k lies k, or k - channels, spacings above the band's centre, and half a spacing more if this is
    // set. Then no channel straddles the band's two ends.
    bool is_staggered;
} PolyphaseDesign;

// The taps that keep aliases 110 dB down, up to `reach` spacings from a channel's centre. It is below 1.
size_t polyphase_taps_for(double reach);

// A step makes BATCH samples of every channel, and moves this far along the input.
static inline size_t polyphase_step_length(PolyphaseDesign design) {
    return BATCH * design.channels / 2;
}

// The input sample on which a channel's first sample is centred.
static inline size_t polyphase_delay(PolyphaseDesign design) {
    return design.channels > 1 ? design.taps * design.channels / 2 : 0;
}

// The input that so many steps look at together.
static inline uint64_t polyphase_input_for(PolyphaseDesign design, uint64_t steps) {
    return 2 * polyphase_delay(design) + steps * polyphase_step_length(design);
}

// It holds only tables, so threads may share it.
typedef struct Polyphase Polyphase;

Polyphase *polyphase_create(PolyphaseDesign design, Error *error);
void polyphase_destroy(Polyphase *bank);

// `channels` needs room for BATCH more than there are, and the input may be read for as many past its end.
void polyphase_step(const Polyphase *bank, const Sample *input, Points *channels);

// Where among those a channel is left.
size_t polyphase_place(const Polyphase *bank, size_t channel);
