// Learns how a subband's noise is spread over frequency, from its own spectra as they come. It follows
// slopes, ripples and sharp edges, but not lines, and nothing brief.
#pragma once

#include "dsp/channeliser.h"

enum { PATCH = 128, PATCHES = SUBBAND_BINS / PATCH }; // a patch's places are one vote on the noise's level

typedef struct {
    float powers[SUBBAND_BINS]; // of the noise, with the louder patches at about 1
    // The same with a ramp at the foot of each cliff. A gain that followed the cliff would amplify what the
    // loud side leaks into the quiet one.
    float ramped[SUBBAND_BINS];
} FittedShape;

// All zeros knows nothing yet.
typedef struct {
    FittedShape fitted;
    float mean_log[SUBBAND_BINS]; // of each place's power, over the batches that are remembered
    float batches[PATCHES];       // how many those are
    float patch_powers[PATCHES];  // of the fitted shape
    bool is_resting;              // the last batch was not needed
} NoiseShape;

// Takes a batch of spectra, of which those with a bit in `usable` count.
void noise_shape_update(NoiseShape *known, const Points *spectra, unsigned usable);

// Each spectrum's level, given the mean power of each of its patches: the median, so signals do not count.
void noise_levels(const Batch patch_powers[PATCHES], float levels[BATCH]);

// Below this, a spectrum holds nothing.
#define SILENCE 1e-30F
