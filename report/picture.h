// A grid of powers as a coloured PNG inside the page.
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "report/json.h"

typedef struct {
    double *cells; // row by row from the top, in units of the mean power; a NaN is left transparent
    uint32_t columns, rows;
    Range across, down; // what the outer edges stand for
} Picture;

// Prints a JSON object: the image, its ranges, and the powers at the two ends of its colours.
bool picture_print(Json *json, const char *name, const Picture *picture, Error *error);

// Prints a JSON string: an image of the colours, from the faintest to the brightest.
bool picture_print_ramp(Json *json, const char *name, Error *error);
