// How the CPU screen cuts a stripe into work: which pairs share their transforms, and in what way.
#pragma once

#include "client/cpu/kernels.h"

// Past these, the room that a method needs outgrows what the pairs' own transforms take.
enum { LONGEST_ENVELOPE = 1 << 20, LONGEST_LAGS = 1 << 18, MOST_INTERPOLATED_SAMPLES = 1 << 22 };

typedef enum {
    BY_PAIR,          // a transform for each pair
    BY_ENVELOPE,      // where only spikes are sought: see peak_search.h
    BY_LAGS,          // the same with autocorrelations
    BY_INTERPOLATION, // where every power is needed: see group_search.h
} Method;

// The best method for one length, when a stripe has enough of its pairs.
typedef struct {
    Method method;
    float reach;
    double pairs_a_group; // of one sign

    // Rough seconds on one core, for all spectra.
    double own_seconds;    // for a pair with its own transform
    double group_seconds;  // for a coarse rate
    double member_seconds; // for each pair that shares it
    double search_seconds; // for a pair's Gaussians and triplets, whatever the method
    double pulse_seconds;
} Sharing;

// The plan must have pairs of that length.
Sharing choose_sharing(const Plan *plan, const Kernels *kernels, uint8_t log_length);

double seconds_a_pair(Sharing sharing, bool pulses);

// Each stripe costs some coarse transforms at its ends.
double ends_seconds(const Sharing sharing[LOG_LENGTHS]);

// Pairs of one length and sign, by rising rate, that are screened together. Each of its parts is a job.
typedef struct {
    Method method;
    const uint32_t *pairs;
    uint32_t pair_count;
    uint32_t parts;    // BY_PAIR: shares of the bins. BY_ENVELOPE and BY_LAGS: the spectra.
    RateGroups groups; // BY_ENVELOPE and BY_LAGS
} Assignment;

typedef struct {
    Assignment items[MAX_STRIPE_PAIRS]; // by their first pairs
    uint32_t count;
    uint32_t pairs[MAX_STRIPE_PAIRS];
} Schedule;

void schedule_stripe(const Prepared *prepared, const Sharing sharing[LOG_LENGTHS], const Stripe *stripe,
                     int threads, Schedule *schedule);
