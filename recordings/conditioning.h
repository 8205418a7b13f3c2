// Makes a subband's samples out of its channel, such that noise stays noise.
//
// The five classic searches measure a power against the mean of a whole spectrum, or of a whole workunit. So
// for them the noise is made flat in frequency and level in time, and whatever is not to be searched
// (margins, notches, dropouts) is replaced by artificial noise. The track search measures the noise locally,
// and wants bright lines unspoilt. So for it alone the gain is constant, and dropouts are zeros.
#pragma once

#include "recordings/noise_shape.h"

typedef enum { FLATTEN_AND_LEVEL, FLATTEN, LEAVE_FOR_TRACKS } Treatment;

enum {
    BLOCK = 32, // samples that share a gain
    BLOCKS_A_HOP = HOP / BLOCK,
    REACH = 8, // blocks on either side from which one block's level is taken
};

typedef enum { BLOCK_WHOLE, BLOCK_TAPERED, BLOCK_LOST } BlockState;

// What the subbands share while each makes its next batch of hops.
typedef struct {
    const Channeliser *channeliser;
    Treatment treatment;
    uint32_t bits; // for each part of a sample
    uint64_t number;
    size_t spectra;                             // BATCH, or fewer at the end
    uint8_t blocks[(BATCH + 1) * BLOCKS_A_HOP]; // a BlockState for all that the spectra span

    // Most subbands want artificial noise in their margins only, and all alike, so it is made once for all.
    float margin_powers[SUBBAND_BINS];
    Points margin_noise[HOP];
} HopBatch;

// Set the first two members and zero the rest.
typedef struct {
    bool passes[SUBBAND_BINS];
    uint64_t seed;
    NoiseShape shape;
    Sample tail[HOP];
    float last_powers[REACH]; // of the blocks before this batch
    float last_level;         // of the last spectrum
    float held_level;         // which the gain is set for
    float held_power;         // which the quantiser is set for
    float quietest, loudest;  // the levels that its batches have had
} SubbandState;

// One thread's.
typedef struct {
    ChanneliserRoom channeliser;
    float gains[SUBBAND_BINS], artificial[SUBBAND_BINS];
    Sample samples[BATCH][HOP];
    uint8_t packed[BATCH * HOP * 2];
} ConditioningRoom;

// The last step in making the batch ready. `passes` are those of a subband with no notch.
void make_margin_noise(HopBatch *batch, const bool passes[SUBBAND_BINS], ConditioningRoom *room);

// Takes the channel's hops that the spectra span, and leaves a quantised hop for each in `room->packed`. The
// first of batch 0 is not whole.
void condition_batch(const HopBatch *batch, SubbandState *state, const Points *const hops[BATCH + 1],
                     ConditioningRoom *room);

// Adds white noise whose parts have this standard deviation.
void add_white_noise(Sample *samples, size_t count, float deviation, uint64_t seed);
