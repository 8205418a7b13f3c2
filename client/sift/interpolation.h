// The spectra of a group of rates from the transform at its coarse rate, and a bound on all of them at once.
//
// Let z be a spectrum's L samples, de-chirped at the coarse rate, and u run from -1/2 to 1/2 across them.
// Their transform, padded with zeros to 2L, has "cells" half a bin apart:
//
//     Y[k] = sum of z exp(i pi k u) / sqrt(L).
//
// A rate at a drift of D (see rate_groups.h) has in spectrum s the amplitudes
//
//     X[b] = sum of z exp(i pi D u^2 + 2 pi i (b + D (s + 1/2)) u) / sqrt(L),
//
// but for a phase. Take some cells whose middle lies an `offset` of bins below b + D (s + 1/2), and fit taps
// a:
//
//     exp(i pi D u^2 + 2 pi i offset u) = sum of a[m] exp(i pi m u) + r(u),
//
// with m counted from that middle. Then X[b] is the sum of a[m] Y[m], plus the sum of z r / sqrt(L). By
// Cauchy-Schwarz that is at most rms(r) sqrt(L * mean power), whatever the samples are.
//
// If weights w make the sum of |a[m]|^2 / w[m] at most 1 for every drift and offset, then by Cauchy-Schwarz
// again
//
//     |sum of a[m] Y[m]|^2 <= sum of w[m] |Y[m]|^2,
//
// which is the "envelope": it holds for all rates of the group, and needs only the cells' powers.
#pragma once

#include <math.h>
#include <stdint.h>

#include "client/device_inline.h"
#include "dsp/sample.h"

enum { MOST_TAPS = 32, TAP_TERMS = 12 };

#define WIDEST_REACH 4.0f

// Has no pointers, so that it can be copied to a GPU.
typedef struct {
    uint32_t taps;  // an even number
    uint32_t step;  // the first tap falls on a multiple of this many cells; offsets are within step / 4
    float reach;    // drifts are within this
    float residual; // no rms(r) is larger
    float gain;     // no sum of |a[m]| is larger
    // a[m] is the sum of (i drift)^p offset^q terms[p][q][m], but for a phase that all taps share.
    float terms[TAP_TERMS][TAP_TERMS][MOST_TAPS];
} Interpolator;

// Weight j is for the two cells from 2 * (b + j - taps / 4) on. The sum then bounds the one bin of each rate
// whose first tap is the first of those cells.
typedef struct {
    Interpolator interpolator; // its step is 2, and taps / 2 is odd
    float weights[MOST_TAPS / 2];
} Envelope;

#ifndef __OPENCL_VERSION__
// Each takes up to 3 ms. An envelope's residual is about 2e-4. At a reach of 1 that of 8 taps is 7e-4, of 10
// taps 1e-4 and of 12 taps 2e-5; twice the reach needs two more.
void envelope_init(Envelope *envelope, float reach);
void interpolator_init(Interpolator *interpolator, float reach, uint32_t taps);
#endif

// Where a rate's bins lie among the cells of one spectrum.
typedef struct {
    uint32_t first_cell; // of the taps for bin 0. Each bin's are two cells on, and cells wrap round at 2L.
    float drift, offset;
} Alignment;

// `chirp` is the rate's less the coarse rate's, here and below.
DEVICE_INLINE float drift_of(uint64_t chirp, uint32_t length) {
    return (float)(int64_t)chirp * 0x1p-63f * (float)length * (float)length;
}

// D (s + 1/2) bins, as a turn of 2^64 for each sample.
DEVICE_INLINE uint64_t shift_of(uint64_t chirp, uint32_t length, uint32_t spectrum) {
    return chirp * (2 * spectrum + 1) * length;
}

DEVICE_INLINE Alignment align_taps(GLOBAL const Interpolator *interpolator, uint64_t chirp,
                                   uint32_t log_length, uint32_t spectrum) {
    uint32_t length = 1U << log_length, step = interpolator->step;
    // In cells, with 32 bits after the point.
    uint64_t place = (shift_of(chirp, length, spectrum) >> (31 - log_length)) + ((uint64_t)(step - 1) << 31);
    uint32_t below_middle = (uint32_t)(place >> 32) & ~(step - 1);
    float beyond = (float)(place - ((uint64_t)below_middle << 32)) * 0x1p-32f;
    Alignment alignment = {(below_middle + 1 - interpolator->taps / 2) & (2 * length - 1),
                           drift_of(chirp, length), beyond / 2 - (float)step / 4};
    return alignment;
}

// An FFT counts time from the spectrum's start and not from its middle, which turns each cell a quarter
// further.
DEVICE_INLINE Sample turned_for_fft(Sample tap, uint32_t m) {
    Sample quarter = {m & 1 ? tap.im : tap.re, m & 1 ? -tap.re : tap.im};
    Sample turned = {m & 2 ? -quarter.re : quarter.re, m & 2 ? -quarter.im : quarter.im};
    return turned;
}

// What multiplies cell first_cell + m of a plain FFT of the padded samples.
DEVICE_INLINE Sample interpolation_tap(GLOBAL const Interpolator *interpolator, Alignment alignment,
                                       uint32_t m) {
    Sample tap = {0, 0};
    for (int p = TAP_TERMS - 1; p >= 0; p--) {
        float term = 0;
        for (int q = TAP_TERMS - 1; q >= 0; q--)
            term = term * alignment.offset + interpolator->terms[p][q][m];
        Sample next = {term - tap.im * alignment.drift, tap.re * alignment.drift};
        tap = next;
    }
    return turned_for_fft(tap, m);
}

// How far an interpolated amplitude may be from the true one, in a spectrum whose mean power is `mean`, if no
// cell is wrong by more than `cell_error`.
DEVICE_INLINE float amplitude_error(GLOBAL const Interpolator *interpolator, uint32_t length, float mean,
                                    float cell_error) {
    return interpolator->residual * sqrtf((float)length * mean) + interpolator->gain * cell_error;
}

// No spike reaches `bar` while the envelope, or the interpolated power, stays below this.
DEVICE_INLINE float spike_limit(float bar, float mean, float error) {
    float amplitude = fmaxf(sqrtf(fmaxf(bar, 0) * mean) - error, 0);
    return amplitude * amplitude;
}
