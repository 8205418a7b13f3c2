// The second stage of the filter bank. It takes short spectra of a channel, which overlap by half, weighs the
// bins in their middle, and makes a subband of those. It does BATCH spectra at a time, one in each lane.
//
// A subband is wider than its share of the band, and is shifted so that its bin 0, which no search sees,
// lies in the spare part. It is also conjugated, as workunits are.
#pragma once

#include <stdint.h>

#include "dsp/polyphase.h"

enum {
    SUBBAND_BINS = 4096,
    IFFT_LEN = 32, // as the header says it: bin 0 is 1/64 of the way up the subband
    ZERO_PLACE = SUBBAND_BINS / IFFT_LEN / 2, // a place is a bin counted from the subband's lowest
    HOP = SUBBAND_BINS / 2,                   // a subband's samples from one spectrum to the next
    // A hop is whole only with the spectra on both sides of it, so this many are lost, half at either end.
    HOPS_LOST = 2,
};

// One thread's. What each step leaves is named after it.
typedef struct {
    Points spectra[SUBBAND_BINS + ZERO_PLACE]; // by place
    union {
        Points channel[2 * SUBBAND_BINS];
        struct {
            Points hops[HOP], noise[HOP]; // lane j is the first half of spectrum j
        };
    };
} ChanneliserRoom;

// A channel's samples in a hop. They must be a multiple of BATCH that batch_fft_serves.
static inline size_t channeliser_channel_hop(PolyphaseDesign bank, size_t own_bins) {
    return 2 * own_bins / bank.quarters;
}

// It holds only tables, so threads may share it.
typedef struct Channeliser Channeliser;

// `own_bins` span the spacing of the first stage's channels.
Channeliser *channeliser_create(PolyphaseDesign bank, size_t own_bins, Error *error);
void channeliser_destroy(Channeliser *channeliser);

// Takes consecutive hops of a channel, as the first stage left them, and makes the spectra of each two.
void channeliser_analyse(const Channeliser *channeliser, const Points *const hops[BATCH + 1],
                         ChanneliserRoom *room);

// Makes the hops, whose power is the mean over all places of gain times power. `tail` brings the second half
// of the spectrum before these, and takes away that of the last.
void channeliser_synthesise(const Channeliser *channeliser, const float gains[SUBBAND_BINS], Sample tail[HOP],
                            ChanneliserRoom *room);

// Makes the noise: what the hops would be if the spectra were of noise with these powers.
void channeliser_make_noise(const Channeliser *channeliser, const float powers[SUBBAND_BINS], uint64_t seed,
                            ChanneliserRoom *room);

// Makes the noise out of some that was made before, with each hop turned round and its phase changed at
// random. That is far quicker.
void channeliser_reuse_noise(const Points made[HOP], uint64_t seed, ChanneliserRoom *room);
