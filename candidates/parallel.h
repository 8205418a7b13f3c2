// A loop whose slow part runs on several cores, and whose outcome is that of a plain loop.
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef struct {
    size_t count;
    void *context;
    size_t item_size; // of the zeroed scratch space that carries one turn from `work` to `finish`
    void (*work)(void *context, size_t index, void *item);
    // Runs once after each `work`, alone and in order of index. After a failure no more work is begun.
    bool (*finish)(void *context, size_t index, void *item, Error *error);
} Loop;

bool loop_in_parallel(Loop loop, Error *error);
