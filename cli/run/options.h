#pragma once

#include "cli/screens.h"

typedef struct {
    const char *output;
    ScreenChoice screens;
    const char *checkpoint;
    double checkpoint_every;
    long max_signals; // 0 takes each workunit's
    bool profile;
} RunOptions;
