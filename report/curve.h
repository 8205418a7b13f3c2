// A row of powers as a line in the page.
#pragma once

#include "report/json.h"

enum { MOST_MARKS = 3 };

typedef struct {
    double *values; // in units of the mean power
    size_t count;
    Range across;                         // what the outer edges of the first and last stand for
    double threshold;                     // or 0
    const double *fit;                    // `count` values, or NULL
    size_t marks[MOST_MARKS], mark_count; // the points that the search reported
} Curve;

// Leaves at most `most` values, each the highest of an equal run, so that no peak is lost.
void curve_thin(Curve *curve, size_t most);

// Prints a JSON object, and may thin the curve.
void curve_print(Json *json, const char *name, Curve *curve);
