// One spectrum at one coarse rate in double precision, to measure the rounding of a screen's own.
#pragma once

#include <math.h>

#include "client/prepared.h"
#include "dsp/fft.h"

// The second of two spectra, so that the chirp has moved on.
enum { SPECTRUM = 1 };

typedef struct {
    uint32_t length;
    Header header;
    Prepared prepared;
    Turn chirp;
    Fft *fft;
    double *re, *im; // 2 * length cells, whose mean power is 1
    double *sums[4]; // by delay: the cosine and the sine sums of the even cells, and then of the odd
} Trial;

// Its samples are then the caller's to fill.
void trial_open(Trial *trial, int log_length, bool autocorrelations);
void trial_close(Trial *trial);

// Works out the cells, and the sums if it has autocorrelations.
void trial_solve(Trial *trial);

void keep_one_bit(Trial *trial);

// A tone, a comb, a sloping band, a burst and an echo. A `strength` of 1 is harmless.
enum { INTERFERENCE_KINDS = 5 };

void interfere(Trial *trial, size_t kind, double strength);

typedef struct {
    double worst, energy, count;
} Errors;

static inline void note_error(Errors *errors, double error) {
    *errors = (Errors){fmax(errors->worst, fabs(error)), errors->energy + error * error, errors->count + 1};
}

static inline double rms(Errors errors) {
    return sqrt(errors.energy / fmax(errors.count, 1));
}
