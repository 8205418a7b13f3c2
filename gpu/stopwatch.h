// Times the stages of a stream's work, with an event after each.
#pragma once

#include "client/work.h"
#include "gpu/device.h"

typedef struct {
    cudaEvent_t event;
    Stage stage; // what ran since the lap before; STAGE_COUNT for nothing of interest
} Lap;

// All zeros is a stopwatch that is not running, and costs nothing.
typedef struct {
    bool running;
    Lap *laps;
    size_t count, created, capacity;
} Stopwatch;

bool stopwatch_lap(Stopwatch *watch, Stage stage, cudaStream_t stream, Error *error);

// Adds up and forgets the laps, all of which must be over.
bool stopwatch_read(Stopwatch *watch, ByStage *seconds, Error *error);

void stopwatch_free(Stopwatch *watch);
