// Bands of frequency in which the user knows there to be interference.
#pragma once

#include "workunits/origin.h"

typedef struct {
    Band band;
    char label[64]; // or empty
} Zone;

// All zeros is empty.
typedef struct {
    Zone *items; // by their lower edges
    size_t count, capacity;
} Zones;

// Each line is "LOW HIGH [label]": see docs/candidates.md. Free the zones even after a failure.
bool zones_read(const char *path, Zones *zones, Error *error);
void zones_free(Zones *zones);

// One that holds the frequency, or NULL.
const Zone *zones_find(const Zones *zones, double hz);
