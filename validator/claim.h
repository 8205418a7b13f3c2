// What a result claims: its reported signals, and then its bests.
#pragma once

#include "workunits/result.h"

typedef struct {
    const Signal *signal;
    size_t number; // among the reported signals, from 1; 0 for a best
} Claim;

size_t claim_count(const Result *result);

// For `index` below claim_count.
Claim claim_at(const Result *result, size_t index);

// What makes a best the best, for any kind but a Gaussian, whose score no file states.
double signal_rank(const Signal *signal);

typedef struct {
    char text[160];
} ClaimText;

// "signal 3 (spike at 1419765243.1577 Hz, +1.2718 Hz/s, fft_len 131072)", or "best_spike (...)".
ClaimText claim_text(Claim claim);
