#pragma once

#include <stdbool.h>

// Lets the owner of a search pause or stop it.
typedef struct {
    // Called often, from any thread. Blocks while the search is suspended; false means stop. May be NULL.
    bool (*proceed)(void *context);
    void *context;
} StopToken;

static inline bool may_proceed(StopToken stop_token) {
    return !stop_token.proceed || stop_token.proceed(stop_token.context);
}
