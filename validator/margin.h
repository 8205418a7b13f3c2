// Programs round differently, so a signal at the very edge of a threshold may be reported or not.
#pragma once

#include "client/prepared.h"

#define THRESHOLD_MARGIN 2e-4

// A workunit with other thresholds. It borrows all else, is not freed, and must not be moved.
typedef struct {
    Header header;
    Prepared prepared;
} ShiftedPrepared;

// Makes every threshold stricter by that share of itself, or laxer if the share is negative.
void shift_thresholds(const Prepared *prepared, double share, ShiftedPrepared *shifted);
