// Ways to fill a planned workunit's samples, from ordinary to extreme.
#pragma once

#include "client/prepared.h"

enum { THRESHOLD_LENGTH = 256 };

// Noise with one signal of each kind.
void fill_with_signals(Prepared *prepared, Header *header);

// The noise is 40 dB below a carrier, whose rounding leaks into every bin.
void fill_with_carrier(Prepared *prepared, Header *header);

// A quarter is zeros, and a quarter hovers at the edge of silence.
void fill_with_dead_chunk(Prepared *prepared, Header *header);

void fill_with_constant(Prepared *prepared, Header *header);

// Noise with a few huge samples and a loud stretch.
void fill_with_bursts(Prepared *prepared, Header *header);

// Triplets and pulses at THRESHOLD_LENGTH within a few millionths of their thresholds, on either side.
// Moves the thresholds of spikes and autocorrelations to just below those of the first spectrum.
void fill_at_thresholds(Prepared *prepared, Header *header);
