// Opens the screens on a thread, so that CUDA starts while the first workunit is read and smoothed.
#pragma once

#include "cli/screens.h"

typedef struct Opening Opening;

Opening *opening_start(const ScreenChoice *choice, size_t most, Error *error);

// Sleeps until the screens are open. Call it once at most. They last until opening_end.
const Screens *opening_wait(Opening *opening, Error *error);

// Before a quick exit it does nothing, so that a refusal need not wait for CUDA to start.
void opening_end(Opening *opening);
