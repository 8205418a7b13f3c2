// How often noise alone gives as much as a signal. docs/candidates.md derives each kind's formula.
#pragma once

#include "client/plan.h"
#include "workunits/signal.h"

// In noise, an autocorrelation's peak_power is this times a chi-square of one degree of freedom, because
// delay 0 holds four fifths of the sum that it is measured against.
#define AUTOCORR_SCALE 0.4

typedef struct Odds Odds;

// Keeps nothing of its arguments.
Odds *odds_create(const Header *header, const Plan *plan, Error *error);
void odds_destroy(Odds *odds);

// The mean number of signals of this kind, at least this strong, in one whole search of white noise.
// A Gaussian must be one that passed the thresholds.
double odds_expected(Odds *odds, const Signal *signal);

// Most workunits are searched nearly as some other was, and need no plan of their own. All zeros is empty.
enum { MOST_CACHED_ODDS = 2048 };
typedef struct {
    Odds *items[MOST_CACHED_ODDS];
    size_t made;
} OddsCache;

// What it returns holds until the next call.
Odds *odds_cache_find(OddsCache *cache, const Header *header, Error *error);
void odds_cache_free(OddsCache *cache);
