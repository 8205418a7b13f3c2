// A path's surroundings with its drift taken out, as a picture of one strip or of several stacked.
#pragma once

#include "candidates/dedrift.h"
#include "report/json.h"

enum { MOST_STRIPS = 8, STRIP_COLUMNS = CELLS_EACH_SIDE + 1, STRIP_ROWS = 192 };

// Set the first four and zero the rest.
typedef struct {
    Path path;
    double bin_hz;            // see strips_bin_hz
    Range times[MOST_STRIPS]; // seconds from J2000
    size_t count;

    double sums[STRIP_ROWS][STRIP_COLUMNS], weights[STRIP_ROWS];
    double spectrum[STRIP_COLUMNS], spectra; // summed while the path lasts
} Strips;

// The bin that shows all that is within `stray_hz` of a path, or else a whole subband.
double strips_bin_hz(const Path *path, double stray_hz, double sample_rate);

void strips_add(Strips *strips, size_t strip, const Dedrifted *dedrifted);

// Prints two members, `picture` and `curve`. The picture's times count from `epoch`, and are the first
// strip's.
bool strips_print(Json *json, Strips *strips, double epoch, Error *error);
