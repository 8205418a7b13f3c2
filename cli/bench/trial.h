// Synthetic workunits, and searches of them that must come out right.
#pragma once

#include "client/search.h"

// It must stay where it was made.
typedef struct {
    Workunit workunit;
    Prepared prepared;
} Trial;

// After synth_begin on the trial's workunit: adds noise, and one signal of each kind if asked,
// and lifts the limit on signals.
bool trial_finish(Trial *trial, bool with_signals, Error *error);
void trial_free(Trial *trial);

// Fails if the screen gets any stripe wrong.
bool trial_search(const Trial *trial, Screen *screen, Result *result, SearchTally *tally, Error *error);

// Fails unless the screen finds just what the plain one does in a small workunit with signals.
bool check_screen(Screen *screen, double angle_range, Error *error);
