#include "candidates/tone.h"

#include <math.h>
#include <stdlib.h>

#include "dsp/dechirp.h"
#include "dsp/lanes.h"

enum { MOST_POINTS = 128, DRIFT_REACH = 8, POLISH_HALVINGS = 12, MOST_POLISH_MOVES = 200 };

// A tone that lasts gains a factor of 2 from twice the samples; fitting to noise gains far less. But a spike
// was picked for being lifted by noise, so a real tone's first doubling may gain nothing, and its next much.
static const double CLEAR_GAIN = 1.25, HOPELESS_LOSS = 0.7;

// Samples too brief to show even this rate, in Hz/s, say nothing about drift.
static const double FASTEST_DRIFT = 100;

// The samples with a guess taken out, added up in short runs. What is left varies slowly.
typedef struct {
    double re[MOST_POINTS], im[MOST_POINTS];
    size_t count;
    double energy;
} Baseband;

// A correction to the guess, in bins: of frequency at the middle, and of drift from end to end.
typedef struct {
    double shift, drift, power;
} Trial;

static Tone over_samples(Tone tone, const Header *header, uint32_t first, uint32_t length) {
    double time = (first + (length - 1) / 2.0) / header->sample_rate;
    return (Tone){first, length, time, length / header->sample_rate, tone_freq_at(&tone, time), tone.rate, 0};
}

Tone tone_at_grid_point(const Header *header, uint32_t length, uint32_t spectrum, double freq_at_start,
                        double rate) {
    Tone tone = over_samples((Tone){.freq = freq_at_start, .rate = rate}, header, spectrum * length, length);
    tone.freq = wrap_into_band(header, tone.freq);
    return tone;
}

static void mix_down(const Prepared *prepared, const Tone *guess, Baseband *baseband) {
    double sample_rate = prepared->header->sample_rate;
    double offset_at_start = guess->freq - prepared->header->base_hz - guess->rate * guess->time;
    Sweep sweep = {turn_from(guess->rate / (2 * sample_rate * sample_rate)),
                   turn_from(offset_at_start / sample_rate)};
    *baseband = (Baseband){.count = guess->length < MOST_POINTS ? guess->length : MOST_POINTS};

    double re[DECHIRP_BLOCK], im[DECHIRP_BLOCK];
    size_t at = guess->first, run = guess->length / baseband->count;
    for (size_t point = 0; point < baseband->count; point++) {
        double sum_re = 0, sum_im = 0, energy = 0;
        for (size_t end = at + run; at < end; at++) {
            size_t i = at % DECHIRP_BLOCK;
            if (i == 0 || at == guess->first) dechirp_block(prepared->samples, at - i, sweep, re, im);
            sum_re += re[i];
            sum_im += im[i];
            energy += re[i] * re[i] + im[i] * im[i];
        }
        baseband->re[point] = sum_re;
        baseband->im[point] = sum_im;
        baseband->energy += energy;
    }
}

// The phase at u, from -1/2 to 1/2, is shift * u + drift * u^2 / 2 turns.
static Trial try_correction(const Baseband *baseband, double shift, double drift) {
    double du = 1.0 / (double)baseband->count, u = (du - 1) / 2;
    Phasor now = phasor(turn_from(shift * u + drift * u * u / 2));
    Phasor step = phasor(turn_from(shift * du + drift * du * (u + du / 2)));
    Phasor bend = phasor(turn_from(drift * du * du));
    double re = 0, im = 0;
    for (size_t i = 0; i < baseband->count; i++) {
        re += baseband->re[i] * now.re - baseband->im[i] * now.im;
        im += baseband->re[i] * now.im + baseband->im[i] * now.re;
        ROTATE(now.re, now.im, step.re, step.im);
        ROTATE(step.re, step.im, bend.re, bend.im);
    }
    return (Trial){shift, drift, baseband->energy > 0 ? (re * re + im * im) / baseband->energy : 0};
}

static Trial stronger(Trial a, Trial b) {
    return b.power > a.power ? b : a;
}

// Power ripples when the drift is wrong by a few bins, so climbing alone could stop on a ripple.
static Trial scan(const Baseband *baseband, int drift_reach) {
    Trial best = try_correction(baseband, 0, 0);
    for (int drift = -drift_reach; drift <= drift_reach; drift++) {
        int half_bins = abs(drift) + 2;
        for (int shift = -half_bins; shift <= half_bins; shift++)
            best = stronger(best, try_correction(baseband, shift / 2.0, drift));
    }
    return best;
}

static Trial polish(const Baseband *baseband, Trial best, bool drifts) {
    int halvings = 0;
    for (int move = 0; move < MOST_POLISH_MOVES && halvings < POLISH_HALVINGS; move++) {
        double step = ldexp(0.25, -halvings);
        Trial from = best;
        for (int sign = -1; sign <= 1; sign += 2) {
            best = stronger(best, try_correction(baseband, from.shift + sign * step, from.drift));
            if (drifts)
                best = stronger(best, try_correction(baseband, from.shift, from.drift + 4 * sign * step));
        }
        if (best.power == from.power) halvings++;
    }
    return best;
}

Tone tone_fit(const Prepared *prepared, Tone guess) {
    Baseband baseband;
    mix_down(prepared, &guess, &baseband);
    bool drifts = FASTEST_DRIFT * guess.span * guess.span >= 1;
    Trial best = polish(&baseband, scan(&baseband, drifts ? DRIFT_REACH : 0), drifts);
    guess.freq = wrap_into_band(prepared->header, guess.freq + best.shift / guess.span);
    guess.rate += best.drift / (guess.span * guess.span);
    guess.power = best.power;
    return guess;
}

Tone tone_extend(const Prepared *prepared, Tone tone) {
    uint32_t samples = prepared->header->sample_count;
    Tone best = tone;
    while (tone.length < samples && tone.power > HOPELESS_LOSS * best.power) {
        uint32_t first = tone.first > tone.length / 2 ? tone.first - tone.length / 2 : 0;
        if (first + 2 * tone.length > samples) first = samples - 2 * tone.length;
        tone = tone_fit(prepared, over_samples(tone, prepared->header, first, 2 * tone.length));
        if (tone.power > CLEAR_GAIN * best.power) best = tone;
    }
    return best;
}

double tone_rate_error(const Tone *tone) {
    return sqrt(90 / fmax(tone->power, 1)) / (M_PI * tone->span * tone->span);
}

double tone_freq_error(const Tone *tone, double time) {
    double at_middle = sqrt(6 / fmax(tone->power, 1)) / (2 * M_PI * tone->span);
    return hypot(at_middle, tone_rate_error(tone) * (time - tone->time));
}
