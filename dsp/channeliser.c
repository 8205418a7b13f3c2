#include "dsp/channeliser.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "dsp/elementary.h"
#include "dsp/lanes.h"
#include "dsp/random.h"
#include "dsp/tapers.h"

enum { AHEAD = 12 }; // how far to prefetch: a channel was last touched long ago, and bins are out of order

struct Channeliser {
    size_t channel_hop;
    float lift[SUBBAND_BINS]; // undoes the first stage's droop
    float analysis_window[2 * SUBBAND_BINS], synthesis_window[SUBBAND_BINS];
    uint32_t source[SUBBAND_BINS]; // where the analysis leaves each place
    BatchFft *analysis, *synthesis, *noise;
};

Channeliser *channeliser_create(PolyphaseDesign bank, size_t own_bins, Error *error) {
    Channeliser *channeliser = allocate(1, sizeof *channeliser, error);
    if (!channeliser) return NULL;
    channeliser->channel_hop = channeliser_channel_hop(bank, own_bins);
    size_t length = 2 * channeliser->channel_hop;
    float droop[SUBBAND_BINS / 2 + 1];
    channeliser->analysis = batch_fft_create(length, error);
    channeliser->synthesis = batch_fft_create(SUBBAND_BINS, error);
    channeliser->noise = batch_fft_create(HOP, error);
    if (!channeliser->analysis || !channeliser->synthesis || !channeliser->noise ||
        !polyphase_gains(bank, 1 / (double)own_bins, COUNT_OF(droop), droop, error)) {
        channeliser_destroy(channeliser);
        return NULL;
    }
    overlap_window(channeliser->analysis_window, length);
    overlap_window(channeliser->synthesis_window, SUBBAND_BINS);
    for (size_t i = 0; i < length; i++) channeliser->analysis_window[i] /= (float)length;
    // The windows, whose mean square is a half, give back twice the power of the spectra.
    for (size_t i = 0; i < SUBBAND_BINS; i++) channeliser->synthesis_window[i] /= sqrtf(2 * SUBBAND_BINS);
    const uint32_t *left_at = batch_fft_places(channeliser->analysis);
    for (size_t place = 0; place < SUBBAND_BINS; place++)
        channeliser->source[place] = left_at[(place + length * SUBBAND_BINS - SUBBAND_BINS / 2) % length];
    for (int place = 0; place < SUBBAND_BINS; place++)
        channeliser->lift[place] = 1 / fmaxf(droop[abs(place - SUBBAND_BINS / 2)], 0.05F);
    return channeliser;
}

void channeliser_destroy(Channeliser *channeliser) {
    if (!channeliser) return;
    batch_fft_destroy(channeliser->analysis);
    batch_fft_destroy(channeliser->synthesis);
    batch_fft_destroy(channeliser->noise);
    free(channeliser);
}

// Gives each of BATCH hops a lane, for one step's samples.
INLINED void weigh_step(const Points *const *hops, size_t step, const float *window, Points *weighed) {
    Batch weights = *(const Batch *)&window[step * BATCH], re[BATCH], im[BATCH];
#pragma GCC unroll 8
    for (size_t lane = 0; lane < BATCH; lane++) re[lane] = hops[lane][step].re * weights;
    batch_transpose(re);
#pragma GCC unroll 8
    for (size_t i = 0; i < BATCH; i++) weighed[step * BATCH + i].re = re[i];
#pragma GCC unroll 8
    for (size_t lane = 0; lane < BATCH; lane++) im[lane] = hops[lane][step].im * weights;
    batch_transpose(im);
#pragma GCC unroll 8
    for (size_t i = 0; i < BATCH; i++) weighed[step * BATCH + i].im = im[i];
}

ALSO_FOR_AVX2 void channeliser_analyse(const Channeliser *channeliser, const Points *const hops[BATCH + 1],
                                       ChanneliserRoom *room) {
    size_t half = channeliser->channel_hop;
    for (size_t step = 0; step < half / BATCH; step++) {
#pragma GCC unroll 9
        for (size_t i = 0; i <= BATCH; i++) __builtin_prefetch(&hops[i][step + AHEAD]);
        weigh_step(hops, step, channeliser->analysis_window, room->channel);
        weigh_step(hops + 1, step, channeliser->analysis_window + half, room->channel + half);
    }
    batch_fft_transform(channeliser->analysis, room->channel);
    // Conjugating here turns the next transform into the inverse, and leaves its samples conjugated.
    for (size_t place = 0; place < SUBBAND_BINS; place++) {
        const Points *bin = &room->channel[channeliser->source[place]];
        __builtin_prefetch(&room->channel[channeliser->source[(place + AHEAD) % SUBBAND_BINS]]);
        room->spectra[place].re = bin->re * channeliser->lift[place];
        room->spectra[place].im = bin->im * -channeliser->lift[place];
    }
}

// Each lane moves up by one, and `first` comes in.
#define DELAYED(lanes, first) SHUFFLED(lanes, ((Batch){first}), 8, 0, 1, 2, 3, 4, 5, 6)

ALSO_FOR_AVX2 void channeliser_synthesise(const Channeliser *channeliser, const float gains[SUBBAND_BINS],
                                          Sample tail[HOP], ChanneliserRoom *room) {
    for (size_t place = 0; place < SUBBAND_BINS; place++) {
        float factor = sqrtf(gains[place]);
        room->spectra[place].re *= factor;
        room->spectra[place].im *= factor;
    }
    Points *bins = room->spectra + ZERO_PLACE;
    memcpy(room->spectra + SUBBAND_BINS, room->spectra, ZERO_PLACE * sizeof *bins);
    batch_fft_transform(channeliser->synthesis, bins);

    const uint32_t *left_at = batch_fft_places(channeliser->synthesis);
    const float *window = channeliser->synthesis_window;
    for (size_t i = 0; i < HOP; i++) {
        const Points *early = &bins[left_at[i]], *late = &bins[left_at[HOP + i]];
        __builtin_prefetch(&bins[left_at[(i + AHEAD) % HOP]]);
        __builtin_prefetch(&bins[left_at[HOP + (i + AHEAD) % HOP]]);
        Batch late_re = late->re * window[HOP + i], late_im = late->im * window[HOP + i];
        room->hops[i].re = early->re * window[i] + DELAYED(late_re, tail[i].re);
        room->hops[i].im = early->im * window[i] + DELAYED(late_im, tail[i].im);
        tail[i] = (Sample){late_re[BATCH - 1], late_im[BATCH - 1]};
    }
}

// Noise needs no overlap, so spectra of one hop will do, in which a bin is two places. They are not tapered
// and so spill a little, and are kept this far inside every edge: a dip is harmless, and a bump is not.
enum { INSET = 3 };

ALSO_FOR_AVX2 void channeliser_make_noise(const Channeliser *channeliser, const float powers[SUBBAND_BINS],
                                          uint64_t seed, ChanneliserRoom *room) {
    Points *bins = room->spectra;
    memset(bins, 0, HOP * sizeof *bins);
    for (size_t pair = 0; pair < HOP; pair++) {
        float power = powers[2 * pair];
        for (size_t i = 0; power > 0 && i <= 2 * (size_t)INSET; i++)
            power = MIN(power, powers[(2 * pair + SUBBAND_BINS - INSET + i) % SUBBAND_BINS]);
        if (power == 0) continue;
        float reach = sqrtf(1.5F * power / HOP) * 0x1p-31F; // two even draws from -1 to 1 have a power of 2/3
        Points *bin = &bins[(pair + HOP - ZERO_PLACE / 2) % HOP];
        for (size_t lane = 0; lane < BATCH; lane++) {
            uint64_t bits = random_at(seed, pair * BATCH + lane);
            bin->re[lane] = reach * (float)(int32_t)bits;
            bin->im[lane] = reach * (float)(int32_t)(bits >> 32);
        }
    }
    batch_fft_transform(channeliser->noise, bins);
    const uint32_t *left_at = batch_fft_places(channeliser->noise);
    for (size_t i = 0; i < HOP; i++) {
        room->noise[i].re = bins[left_at[i]].re;
        room->noise[i].im = bins[left_at[i]].im;
    }
}

ALSO_FOR_AVX2 void channeliser_reuse_noise(const Points made[HOP], uint64_t seed, ChanneliserRoom *room) {
    Points by;
    for (size_t lane = 0; lane < BATCH; lane++) {
        Phasor phase = phasor(random_at(seed, lane));
        by.re[lane] = (float)phase.re;
        by.im[lane] = (float)phase.im;
    }
    for (size_t i = 0; i < HOP; i++) {
        const Points *from = &made[(i + seed) % HOP];
        room->noise[i].re = from->re * by.re - from->im * by.im;
        room->noise[i].im = from->re * by.im + from->im * by.re;
    }
}
