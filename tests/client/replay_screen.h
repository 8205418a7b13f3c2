// A screen that replays what the plain one sends at the lowest bars, with any habit that a screen may have,
// and with faults to order.
#pragma once

#include "client/screen.h"
#include "client/spectra.h"
#include "tests/numbers.h"

typedef enum {
    FALSE_BAR,
    GARBLED_BAR,
    LOST_POWER,
    WRONG_PROBE,
    WRONG_VALUES,
    DENIED_REPORTS,
    STRAY_PLACE,
    ALWAYS_CROWDED,
    FAULT_KINDS
} Fault;

typedef struct {
    int depth;           // 0 means 1
    bool wide_stripes;   // else a stripe holds one drift rate and its opposite
    uint32_t most_pairs; // a longer stripe is crowded; 0 for no limit
    bool imprecise;      // of every stripe that is not careful
    bool untidy;         // shuffles, repeats itself, and overstates
    int settle_every;    // raises bars and lets this many stripes go between settlements; 0 for neither
    int stop_after;      // stripes, when the stop token says stop; 0 for never
    Fault fault;         // in the stripe that holds `fault_pair`, the first `fault_count` times
    uint32_t fault_pair;
    int fault_count;
} Habits;

typedef struct {
    Screen screen;
    Habits habits;
    const Proposals *recorded;
    const Prepared *prepared;
    Spectra *spectra;
    Stripe queue[MAX_STRIPES_IN_FLIGHT];
    int submitted, collected;
    Dice dice;
} ReplayScreen;

Proposals record_proposals(const Prepared *prepared);

// Needs no destroying.
ReplayScreen replay_screen(const Proposals *recorded, Habits habits);

// Says stop as the habits ask.
StopToken replay_stop_token(ReplayScreen *replay);
