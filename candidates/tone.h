// The drifting tone that best explains a spike, found between the grid's points by maximising coherent power.
#pragma once

#include "client/prepared.h"

typedef struct {
    uint32_t first, length; // the samples that were added coherently
    double time, span;      // their middle and their duration, in seconds from the workunit's start
    double freq, rate;      // Hz at `time`, and Hz/s
    double power;           // over the mean, as a spike's peak_power
} Tone;

// A spike, as the tone that it states.
Tone tone_at_grid_point(const Header *header, uint32_t length, uint32_t spectrum, double freq_at_start,
                        double rate);

// The strongest tone in the same samples whose track crosses the guess's bin.
Tone tone_fit(const Prepared *prepared, Tone guess);

// Doubles the span again and again while there is hope, and keeps what is clearly stronger.
Tone tone_extend(const Prepared *prepared, Tone tone);

// The frequency at another time, not folded into the band.
static inline double tone_freq_at(const Tone *tone, double time) {
    return tone->freq + tone->rate * (time - tone->time);
}

// Standard errors, by the Cramer-Rao bound for a steady tone in white noise.
double tone_freq_error(const Tone *tone, double time);
double tone_rate_error(const Tone *tone);
