// The judge alone decides what is reported, what is best and where an overflow cuts. It recomputes every
// place from the samples, so its verdicts do not depend on which screen sent them or on what else was sent.
#pragma once

#include "client/examine.h"
#include "client/screen.h"
#include "client/search_state.h"

typedef struct {
    const Scene *scene;
    Examiner *examiner;
    uint32_t max_signals;
    Leash leash;
    size_t examined;
} Judge;

typedef enum {
    VERDICT_ACCEPTED,
    VERDICT_FAULTY, // the screen's numbers are wrong; the error says how
    VERDICT_STOPPED,
    VERDICT_FAILED,
} Verdict;

// What a screen has to beat, given what has been judged.
Bars judge_bars(const Judge *judge, const SearchState *state);

// Checks a stripe's harvest and adds its signals and bests to the state, which only VERDICT_ACCEPTED changes.
// Reorders the candidates.
Verdict judge_stripe(Judge *judge, const Stripe *stripe, Harvest *harvest, SearchState *state, Error *error);
