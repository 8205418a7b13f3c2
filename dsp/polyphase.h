// The first stage of the filter bank. It divides the band into evenly spaced channels, each sampled faster
// than they are spaced, so that each is free of aliases over its own share of the band. The filter is kept
// short by letting that share droop, by half at its edges, which the next stage undoes.
#pragma once

#include <math.h>
#include <stdint.h>

#include "dsp/batch_fft.h"
#include "dsp/sample.h"

typedef struct {
    size_t channels; // 1, or an even number that batch_fft_serves
    // The input moves on by so many quarters of that for each sample of a channel: 2, or 3 if those are
    // whole.
    size_t quarters;
    double reach; // how far from its centre a channel is to be good, in spacings
    // Channel k lies k, or k - channels, spacings above the band's centre, and half a spacing more if this is
    // set. Then no channel straddles the band's two ends.
    bool is_staggered;
} PolyphaseDesign;

// The taps for each channel that keep aliases 110 dB down. The filter has from `reach` to its first alias to
// fall in, and Kaiser's window takes 3.95 spacings over the taps.
static inline size_t polyphase_taps(PolyphaseDesign design) {
    return (size_t)ceil(3.95 / (4.0 / (double)design.quarters - 2 * design.reach));
}

// A step makes BATCH samples of every channel, and moves this far along the input.
static inline size_t polyphase_step_length(PolyphaseDesign design) {
    return BATCH * design.channels * design.quarters / 4;
}

// The input sample on which a channel's first sample is centred.
static inline size_t polyphase_delay(PolyphaseDesign design) {
    return design.channels > 1 ? polyphase_taps(design) * design.channels / 2 : 0;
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

// The filter's gain at `count` frequencies, `interval` spacings apart, from a channel's centre outward.
bool polyphase_gains(PolyphaseDesign design, double interval, size_t count, float *gains, Error *error);
