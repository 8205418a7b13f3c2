// A site with no samples behind it, for trying the five searches on arrays. A spectrum lasts one second.
#pragma once

#include "client/science/searches.h"

enum { DESK_LENGTH = 8, DESK_ROOM = 512, DESK_BASE_HZ = 1000 };

// It points into itself, so it stays where it was set up.
typedef struct {
    Header header;
    Prepared prepared;
    LengthPlan at;
    Site site;
    Sighting seen[DESK_ROOM]; // the first ones
    size_t count;
} Desk;

// Sets up bin or spectrum 2, with all settings 0 and an expected power of 1.
void desk_set_up(Desk *desk, SignalKind kind);

// Forgets earlier sightings. The powers are a segment that starts at spectrum 100.
double desk_find_triplets(Desk *desk, const double *power, uint32_t length);
double desk_find_pulses(Desk *desk, const double *power, uint32_t length, FoldGroup group);
