// Chooses among the back ends and their devices, and opens screens on them.
#pragma once

#include "engine/backends.h"

enum { MAX_SCREENS = 64, MAX_THREADS = 1024 };

typedef struct {
    BackendId backend;
    Screen *items[MAX_SCREENS];
    int devices[MAX_SCREENS];
    size_t count;
    bool fell_back; // to the CPU, for this reason:
    Error why_no_gpu;
} Screens;

// Finds mistakes in the choice without starting a driver.
bool screen_choice_check(const ScreenChoice *choice, Error *error);

// Opens one screen for each device chosen, but no more than `most`.
bool screens_open(const ScreenChoice *choice, size_t most, Screens *screens, Error *error);
void screens_close(Screens *screens);

// The same on a thread, since a GPU's driver takes long to start and a workunit can be read meanwhile.
typedef struct Opening Opening;

Opening *opening_start(const ScreenChoice *choice, size_t most, Error *error);

// Sleeps until the screens are open. They last until opening_end. One thread at a time may call it.
Screens *opening_wait(Opening *opening, Error *error);

// Waits for the driver, so a process that is about to exit may leave it out.
void opening_end(Opening *opening);
