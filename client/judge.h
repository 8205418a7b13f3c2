// The judge alone decides what is reported, what is best and where an overflow cuts. It recomputes every
// place from the samples, so its verdicts do not depend on which screen sent them or on what else was sent.
#pragma once

#include "client/examine.h"
#include "client/screen.h"
#include "client/search_state.h"

typedef struct {
    const Prepared *prepared;
    Examiner *examiner;
    uint32_t max_signals;
    StopToken stop_token;
    size_t examined;

    SearchState settled;            // what to go back to; it shares the live state's list of signals
    Place best_place[SIGNAL_KINDS]; // to decide ties; all zeros, the very first place, for settled bests
    Proposals waiting;              // contenders for a best that have yet to be heard
    Bars promised;                  // what the screen says that they reach
} Judge;

typedef enum {
    VERDICT_ACCEPTED,
    VERDICT_FAULTY, // the screen's numbers are wrong; the error says how
    VERDICT_STOPPED,
    VERDICT_FAILED,
} Verdict;

// `judge` comes with its workunit, max_signals and stop token, and goes on from `state`.
bool judge_open(Judge *judge, const SearchState *state, Error *error);
void judge_close(Judge *judge);

// What a screen has to beat, given what has been judged.
Bars judge_bars(const Judge *judge, const SearchState *state);

// Checks a stripe's output and adds its signals to the state. Reorders the proposals. Contenders for the
// best spike, autocorrelation and pulse are left waiting, since a later stripe's often beat them unheard.
Verdict judge_stripe(Judge *judge, const Stripe *stripe, StripeOutput *output, SearchState *state,
                     Error *error);

// Hears those who wait. If they are accepted, the state is whole and verified.
Verdict judge_settle(Judge *judge, SearchState *state, Error *error);

// Undoes all since the state was last settled.
void judge_roll_back(Judge *judge, SearchState *state);
