// Ranges of frequency.
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "workunits/origin.h"

// All zeros is an empty list. Release `items` with free().
typedef struct {
    Band *items;
    size_t count, capacity;
} Bands;

bool bands_add(Bands *bands, Band band, Error *error);

// Reads "77500", "77.5k", "1420.4 MHz" or "1.42e9".
bool frequency_parse(const char *text, double *hz);

// Reads "LOW:HIGH", or one frequency.
bool band_parse(const char *text, Band *band);
