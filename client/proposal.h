// What a screen sends to the judge: places worth a look.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "workunits/signal.h"

// A spectrum, bin or segment fainter than this share of the mean power holds only rounding error,
// and yields nothing.
#define SILENCE 1e-6

enum { MAX_STRIPE_PAIRS = 1 << 14 };

typedef struct {
    SignalKind kind;
    uint32_t pair;    // index into the plan
    uint32_t row;     // the spectrum of a spike or autocorrelation, else the bin
    uint32_t segment; // triplets and pulses, else 0
    uint32_t folds;   // pulses: a group_code; else 0
} Place;

// `value` is a number that the judge can check, whatever else it finds at the place:
//   spike, autocorrelation   the spectrum's highest peak_power
//   Gaussian, triplet        the highest point of the profile or segment, over its mean
//   pulse                    the highest score of the group's folds at any level, or 0 if that is higher
typedef struct {
    Place place;
    float value, slack; // the true value lies within value +- slack
    float ceiling;      // nothing here ranks higher: value + slack, or for a Gaussian a bound on its score
    bool may_report;    // false only if nothing here can be reported
} Proposal;

// The ranks to beat for a best. Within a stripe a screen may raise the first three to the value - slack
// of a proposal that it sends. It leaves the Gaussian bar alone, since that best depends on order.
typedef struct {
    float spike, autocorrelation, pulse;
    float gaussian; // infinite once one has been reported
    bool gate_open; // then send every bin that may pass gauss_power_thresh: one of them closes the gate
} Bars;

// One power that the judge computes too, as a spot check.
typedef struct {
    uint32_t pair, spectrum, bin;
} Probe;

#ifndef __OPENCL_VERSION__
#include "base/error.h"

typedef struct {
    Proposal *items;
    size_t count, capacity;
} Proposals;

bool proposals_append(Proposals *list, const Proposal *items, size_t count, Error *error);
void proposals_free(Proposals *list);

// Negative if `a` comes before `b` in search order, 0 if they are the same place.
int place_compare(const Place *a, const Place *b);
#endif
