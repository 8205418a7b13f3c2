// Lends a batch's screens to its threads. A GPU gets twins of its screen, so that it has work while the host
// judges.
#pragma once

#include "engine/screens.h"

typedef struct ScreenPool ScreenPool;

// Takes the screens over. With `twins`, more are opened on their devices as they are needed.
ScreenPool *screen_pool_create(Screens *screens, const ScreenChoice *choice, bool twins, Error *error);
void screen_pool_destroy(ScreenPool *pool);

// How many searches it can serve at a time.
size_t screen_pool_size(const ScreenPool *pool);

// Sleeps until a screen is free. NULL if every device has been given up.
Screen *screen_pool_borrow(ScreenPool *pool);

// Returns whether a search that `failed` through the device's fault deserves another try.
bool screen_pool_return(ScreenPool *pool, const Screen *screen, bool failed);

// Stands in for a screen in a search for tracks alone. That is mostly the host's work, so it borrows a real
// one only for each sum, and any number of threads can have one.
typedef struct {
    Screen screen;
    ScreenPool *pool;
    bool found_none; // to borrow
} TrackScreen;

TrackScreen screen_pool_track_screen(ScreenPool *pool);
