// Decides which detections are of one signal, from their tracks in time and frequency alone.
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "workunits/signal.h"

typedef struct {
    SignalKind kind;
    double time, duration; // seconds: its middle, and how long it was watched
    double freq, width;    // Hz at `time`, and the width of its bin
    double rate;           // Hz/s
    double period;         // seconds: of a pulse or triplet, or an autocorrelation's delay
} Track;

// Sets group[i] to the lowest index among the tracks of the same signal. Tracks more than `longest_gap`
// seconds apart are joined only through others.
bool tracks_group(const Track *tracks, size_t count, double longest_gap, size_t *group, Error *error);
