// How often noise alone gives as much as a signal. docs/report.md derives each kind's formula.
#pragma once

#include "client/plan.h"
#include "workunits/signal.h"

typedef struct Odds Odds;

// Keeps nothing of its arguments.
Odds *odds_create(const Header *header, const Plan *plan, Error *error);
void odds_destroy(Odds *odds);

// Whether a workunit is searched so nearly the same way that it needs no odds of its own.
bool odds_suit(const Odds *odds, const Header *header);

// The mean number of signals of this kind, at least this strong, in one whole search of white noise.
// A Gaussian must be one that passed the thresholds.
double odds_expected(Odds *odds, const Signal *signal);

// Of the search that the odds are for.
size_t odds_pair_count(const Odds *odds);
