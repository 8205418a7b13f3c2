// The CPU screen.
#pragma once

#include "client/screen.h"

typedef struct {
    int threads;       // 0: one for each core
    const char *level; // the instruction set to use; NULL: the best that this processor has
} CpuOptions;

Screen *cpu_screen_create(const CpuOptions *options, Error *error);
