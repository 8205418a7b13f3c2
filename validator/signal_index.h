// Finds the signal nearest to another, by their Gap, without looking at them all.
#pragma once

#include "base/error.h"
#include "validator/rules.h"

typedef struct SignalIndex SignalIndex;

// The signals outlive the index, and their numbers are finite.
SignalIndex *signal_index_create(const Signal *signals, size_t count, Purpose purpose, Error *error);
void signal_index_destroy(SignalIndex *index);

// NULL if there is none of its kind. The answer is exact if anything matches. If nothing does, and there
// are hundreds of signals, it is a near miss but perhaps not the nearest.
const Signal *signal_index_nearest(SignalIndex *index, const Signal *wanted);

// Hides a signal that was returned from later searches.
void signal_index_remove(SignalIndex *index, const Signal *signal);

// Signals can be laid out so that no index helps, so the searches share a budget that grows with their
// number. This fails once that is spent, after which searches find nothing.
bool signal_index_check(const SignalIndex *index, Error *error);
