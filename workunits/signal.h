// One signal, as a result file states it.
#pragma once

#include <stdint.h>

typedef enum { SPIKE, AUTOCORR, GAUSSIAN, PULSE, TRIPLET, TRACK, SIGNAL_KINDS } SignalKind;

// Those before TRACK are SETI@home's. They alone have bests, and count toward an overflow.
enum { CLASSIC_KINDS = TRACK };

#ifndef __OPENCL_VERSION__ // kernels need only the kinds
#include "workunits/field.h"
#include "workunits/header.h"
#include "workunits/limits.h"

typedef struct {
    SignalKind kind;
    double peak_power, mean_power;
    double time;     // Julian date
    double ra, decl; // hours, degrees
    double freq, detection_freq, chirp_rate;
    uint32_t fft_len;
    double delay;                                 // autocorrelations
    double sigma, chisqr, null_chisqr, max_power; // Gaussians
    double period;                                // pulses and triplets
    double snr, thresh;                           // pulses
    // A track lasts `duration` seconds around `time`, when it is at `detection_freq` and drifts at
    // `chirp_rate`. Its peak_power is the mean along it, over the noise, in spectra of `fft_len`, which may
    // be any length.
    double duration;
    double width;        // Hz: how far it strays from that line, or spreads; 0 if no more than a bin
    double significance; // noise gives exp(-significance) tracks as strong in one workunit
    uint32_t len_prof;   // pulses
    uint32_t pot_length; // 0 if there is no profile
    uint8_t pot[MAX_PROFILE_LENGTH];
} Signal;

// "spike", "autocorr", "gaussian", "pulse", "triplet" or "track"
const char *signal_kind_name(SignalKind kind);

// The numbers of a signal, in the order that a result file has them.
typedef struct {
    Field field;
    unsigned kinds;   // a bit for each SignalKind that has it
    bool always_zero; // the format has it, and Signal does not
    const char *unit; // or ""
} SignalField;

// Ends with one that has no name.
extern const SignalField SIGNAL_FIELDS[];

static inline bool signal_field_applies(const SignalField *row, SignalKind kind) {
    return row->kinds >> kind & 1;
}

// From the first sample to the signal's stated time.
double signal_seconds(const Header *header, const Signal *signal);

// The seconds of samples, centred on its time, that a detection rests on.
double signal_time_watched(const Header *header, const Signal *signal);

// An autocorrelation is of the whole band, and a track may lie in a margin for part of its time.
static inline bool signal_is_in_margin(const Signal *signal, const Origin *origin) {
    return signal->kind != AUTOCORR && signal->kind != TRACK &&
           !origin_answers_for(origin, signal->detection_freq);
}
#endif
