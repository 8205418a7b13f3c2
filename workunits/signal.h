// One signal, as a result file states it.
#pragma once

#include <stdint.h>

#include "workunits/limits.h"

typedef enum { SPIKE, AUTOCORR, GAUSSIAN, PULSE, TRIPLET, SIGNAL_KINDS } SignalKind;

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
    uint32_t len_prof;                            // pulses
    uint32_t pot_length;                          // 0 if there is no profile
    uint8_t pot[MAX_PROFILE_LENGTH];
} Signal;

// "spike", "autocorr", "gaussian", "pulse" or "triplet"
const char *signal_kind_name(SignalKind kind);
