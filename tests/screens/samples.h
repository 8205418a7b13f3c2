// Ways to fill a planned scene's samples, from ordinary to extreme.
#pragma once

#include "client/scene.h"

enum { THRESHOLD_LENGTH = 256 };

// Noise with one signal of each kind.
void fill_with_signals(Scene *scene, Header *header);

// The noise is 40 dB below a carrier, whose rounding leaks into every bin.
void fill_with_carrier(Scene *scene, Header *header);

// A quarter is zeros, and a quarter hovers at the edge of silence.
void fill_with_dead_chunk(Scene *scene, Header *header);

void fill_with_constant(Scene *scene, Header *header);

// Noise with a few huge samples and a loud stretch.
void fill_with_bursts(Scene *scene, Header *header);

// Triplets and pulses at THRESHOLD_LENGTH within a few millionths of their thresholds, on either side.
// Moves the thresholds of spikes and autocorrelations to just below those of the first spectrum.
void fill_at_thresholds(Scene *scene, Header *header);
