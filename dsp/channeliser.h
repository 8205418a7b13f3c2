// The second stage of the filter bank. In short overlapping spectra it trims each channel to the bins that
// are to pass, and makes a subband of them. Every other bin gets artificial noise of the same level, because
// the search measures powers against the mean of a whole spectrum, and a hole would raise its false alarms.
//
// A subband is 16/15 as wide as its share of the band, and is shifted so that its bin 0, which no search
// sees, lies in the spare part. It is also conjugated, as workunits are.
#pragma once

#include <stdint.h>

#include "dsp/batch_fft.h"
#include "dsp/sample.h"

enum {
    SUBBAND_BINS = 4096,
    OWN_BINS = SUBBAND_BINS / 16 * 15, // the spacing of the channels
    IFFT_LEN = 32,                     // as the header says it: bin 0 is 1/64 of the way up the subband
    ZERO_PLACE = SUBBAND_BINS / IFFT_LEN / 2, // a place is a bin counted from the subband's lowest
    HOP = SUBBAND_BINS / 2,                   // a subband's samples from one spectrum to the next
    STEPS_A_HOP = OWN_BINS / BATCH,
    // A hop is whole only with the spectra on both sides of it, so this many are lost, half at either end.
    HOPS_LOST = 2,
};

typedef struct Channeliser Channeliser;

Channeliser *channeliser_create(size_t subband_count, Error *error);
void channeliser_destroy(Channeliser *channeliser);

// Says where in a step a subband's channel is, and which of its places pass. Its centre is SUBBAND_BINS / 2.
void channeliser_assign(Channeliser *channeliser, size_t subband, size_t channel,
                        const bool passes[SUBBAND_BINS]);

// Takes one step of the first stage. True if that completes a hop of every subband.
bool channeliser_feed(Channeliser *channeliser, const Points *channels);

// The HOP samples that have just been completed. Ask for each subband once, in order, before feeding again.
const Sample *channeliser_hop(Channeliser *channeliser, size_t subband);
