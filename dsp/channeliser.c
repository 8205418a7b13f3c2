#include "dsp/channeliser.h"

#include <math.h>
#include <stdalign.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dsp/lanes.h"
#include "dsp/random.h"
#include "dsp/tapers.h"

enum {
    CHANNEL_BINS = 2 * OWN_BINS,
    FIRST_OWN_PLACE = (SUBBAND_BINS - OWN_BINS) / 2,
    PATCH = 128, // places whose mean power is one vote on the level of the noise
    PATCHES = OWN_BINS / PATCH,
    ENOUGH_PATCHES = 8,
};

// BATCH subbands, one in each lane.
typedef struct {
    alignas(sizeof(Points)) Points history[2][OWN_BINS]; // the channels' last two hops
    Points tail[HOP];                                    // of the last spectrum, to be added to the next
    size_t channel[BATCH];
    uint8_t barred[SUBBAND_BINS];   // a bit for each lane in which the place does not pass
    uint32_t spoilt_patches[BATCH]; // a bit for each patch with such a place
    uint64_t noise_drawn[BATCH];
} Group;

struct Channeliser {
    Points channel[CHANNEL_BINS], subband[SUBBAND_BINS];
    Sample hops[BATCH][HOP];
    float analysis_window[CHANNEL_BINS], synthesis_window[SUBBAND_BINS];
    BatchFft *analysis, *synthesis;
    uint64_t steps;
    size_t group_count;
    Group *groups;
};

Channeliser *channeliser_create(size_t subband_count, Error *error) {
    Channeliser *channeliser = allocate_aligned(1, sizeof *channeliser, error);
    if (!channeliser) return NULL;
    overlap_window(channeliser->analysis_window, CHANNEL_BINS);
    overlap_window(channeliser->synthesis_window, SUBBAND_BINS);
    for (size_t i = 0; i < CHANNEL_BINS; i++) channeliser->analysis_window[i] /= CHANNEL_BINS;
    channeliser->group_count = (subband_count + BATCH - 1) / BATCH;
    channeliser->groups = allocate_aligned(channeliser->group_count, sizeof(Group), error);
    channeliser->analysis = batch_fft_create(CHANNEL_BINS, error);
    channeliser->synthesis = batch_fft_create(SUBBAND_BINS, error);
    if (channeliser->groups && channeliser->analysis && channeliser->synthesis) return channeliser;
    channeliser_destroy(channeliser);
    return NULL;
}

void channeliser_destroy(Channeliser *channeliser) {
    if (!channeliser) return;
    batch_fft_destroy(channeliser->analysis);
    batch_fft_destroy(channeliser->synthesis);
    free(channeliser->groups);
    free(channeliser);
}

void channeliser_assign(Channeliser *channeliser, size_t subband, size_t channel,
                        const bool passes[SUBBAND_BINS]) {
    Group *group = &channeliser->groups[subband / BATCH];
    size_t lane = subband % BATCH;
    group->channel[lane] = channel;

    for (size_t place = 0; place < SUBBAND_BINS; place++) group->barred[place] |= !passes[place] << lane;
    for (size_t own = 0; own < OWN_BINS; own++)
        group->spoilt_patches[lane] |= (uint32_t)!passes[FIRST_OWN_PLACE + own] << own / PATCH;
}

ALSO_FOR_AVX2 static void remember(const Group *group, const Points *channels, Points *history) {
    Batch re[BATCH], im[BATCH];
#pragma GCC unroll 8
    for (size_t lane = 0; lane < BATCH; lane++) {
        re[lane] = channels[group->channel[lane]].re;
        im[lane] = channels[group->channel[lane]].im;
    }
    batch_transpose(re);
    batch_transpose(im);
#pragma GCC unroll 8
    for (size_t moment = 0; moment < BATCH; moment++) {
        history[moment].re = re[moment];
        history[moment].im = im[moment];
        // The groups are too many for the processor to foresee.
        __builtin_prefetch(&history[BATCH + moment], 1);
    }
}

// The channel's bin at a place, and the subband's.
static size_t channel_bin(size_t place) {
    return (place + CHANNEL_BINS - SUBBAND_BINS / 2) % CHANNEL_BINS;
}

static size_t subband_bin(size_t place) {
    return (place + SUBBAND_BINS - ZERO_PLACE) % SUBBAND_BINS;
}

// Conjugating here turns the next transform into the inverse, and leaves its samples conjugated.
ALSO_FOR_AVX2 static void move_bins(Channeliser *channeliser, Batch *patch_powers) {
    const uint32_t *left_at = batch_fft_places(channeliser->analysis);
    Points *subband = channeliser->subband;
    for (size_t place = 0; place < SUBBAND_BINS; place++) {
        const Points *bin = &channeliser->channel[left_at[channel_bin(place)]];
        subband[subband_bin(place)].re = bin->re;
        subband[subband_bin(place)].im = -bin->im;
        size_t own = place - FIRST_OWN_PLACE;
        if (own < OWN_BINS) patch_powers[own / PATCH] += bin->re * bin->re + bin->im * bin->im;
    }
}

// The median patch, so that signals do not count. Nor do patches that are barred, if enough others are left.
static float noise_power(const Batch *patch_powers, size_t lane, uint32_t spoilt) {
    if (PATCHES - __builtin_popcount(spoilt) < ENOUGH_PATCHES) spoilt = 0;
    float sorted[PATCHES] = {0};
    size_t count = 0;
    for (size_t patch = 0; patch < PATCHES; patch++) {
        if (spoilt >> patch & 1) continue;
        size_t at = count++;
        for (; at > 0 && sorted[at - 1] > patch_powers[patch][lane]; at--) sorted[at] = sorted[at - 1];
        sorted[at] = patch_powers[patch][lane];
    }
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / (2 * PATCH);
}

static void fill_with_noise(Group *group, const Batch *patch_powers, Points *subband) {
    // Two even draws from -1 to 1 have a power of 2/3. And unrelated spectra overlap to half the power that
    // the spectra of real samples do.
    float reach[BATCH];
    for (size_t lane = 0; lane < BATCH; lane++)
        reach[lane] = sqrtf(3 * noise_power(patch_powers, lane, group->spoilt_patches[lane])) * 0x1p-31F;
    for (size_t place = 0; place < SUBBAND_BINS; place++)
        for (unsigned lanes = group->barred[place]; lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            uint64_t bits = random_at(random_at(0, group->channel[lane]), group->noise_drawn[lane]++);
            subband[subband_bin(place)].re[lane] = reach[lane] * (float)(int32_t)bits;
            subband[subband_bin(place)].im[lane] = reach[lane] * (float)(int32_t)(bits >> 32);
        }
}

ALSO_FOR_AVX2 static void weigh(const Points *points, const float *window, Points *weighed) {
    for (size_t i = 0; i < OWN_BINS; i++) {
        weighed[i].re = points[i].re * window[i];
        weighed[i].im = points[i].im * window[i];
    }
}

ALSO_FOR_AVX2 static void overlap(Channeliser *channeliser, Group *group) {
    const uint32_t *left_at = batch_fft_places(channeliser->synthesis);
    const float *window = channeliser->synthesis_window;
    for (size_t first = 0; first < HOP; first += BATCH / 2) {
        Batch parts[BATCH];
#pragma GCC unroll 4
        for (size_t step = 0; step < BATCH / 2; step++) {
            size_t i = first + step;
            const Points *early = &channeliser->subband[left_at[i]],
                         *late = &channeliser->subband[left_at[HOP + i]];
            parts[2 * step] = group->tail[i].re + early->re * window[i];
            parts[2 * step + 1] = group->tail[i].im + early->im * window[i];
            group->tail[i].re = late->re * window[HOP + i];
            group->tail[i].im = late->im * window[HOP + i];
        }
        batch_transpose(parts);
#pragma GCC unroll 8
        for (size_t lane = 0; lane < BATCH; lane++) *(Batch *)&channeliser->hops[lane][first] = parts[lane];
    }
}

static void trim_group(Channeliser *channeliser, Group *group) {
    size_t older = channeliser->steps / STEPS_A_HOP % 2;
    weigh(group->history[older], channeliser->analysis_window, channeliser->channel);
    weigh(group->history[!older], channeliser->analysis_window + OWN_BINS, channeliser->channel + OWN_BINS);
    batch_fft_transform(channeliser->analysis, channeliser->channel);

    Batch patch_powers[PATCHES] = {0};
    move_bins(channeliser, patch_powers);
    fill_with_noise(group, patch_powers, channeliser->subband);
    batch_fft_transform(channeliser->synthesis, channeliser->subband);
    overlap(channeliser, group);
}

bool channeliser_feed(Channeliser *channeliser, const Points *channels) {
    size_t newer = channeliser->steps / STEPS_A_HOP % 2, moment = channeliser->steps % STEPS_A_HOP * BATCH;
    Group *end = channeliser->groups + channeliser->group_count;
    for (Group *group = channeliser->groups; group < end; group++)
        remember(group, channels, &group->history[newer][moment]);
    if (++channeliser->steps == HOPS_LOST * STEPS_A_HOP) // the first spectrum only leaves its tail
        for (Group *group = channeliser->groups; group < end; group++) trim_group(channeliser, group);
    return channeliser->steps % STEPS_A_HOP == 0 && channeliser->steps > HOPS_LOST * STEPS_A_HOP;
}

const Sample *channeliser_hop(Channeliser *channeliser, size_t subband) {
    if (subband % BATCH == 0) trim_group(channeliser, &channeliser->groups[subband / BATCH]);
    return channeliser->hops[subband % BATCH];
}
