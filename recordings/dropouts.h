// Finds where samples were lost and one value stands in their place, mostly zero. The steps at a dropout's
// ends would spread the receiver's DC offset and its loudest noise all over the band. So the dropout is given
// the mean of what came before, and its ends are tapered.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "dsp/sample.h"

// Samples of the capture, from `begin` up to `end`.
typedef struct {
    uint64_t begin, end;
} Stretch;

// Set the first member and zero the rest. Release `items` with free().
typedef struct {
    double subband_sample; // as a count of the input's samples
    Stretch *items;        // in order
    size_t count, capacity;
    Sample mean;
    uint64_t found, samples_lost; // since the start
} Dropouts;

// Takes the next samples, of which the first has the number `first`.
bool dropouts_mend(Dropouts *dropouts, Sample *samples, size_t count, uint64_t first, Error *error);

// The samples on each side of a dropout that were tapered. 0 if it is too brief to show in a subband.
uint64_t dropouts_taper(const Dropouts *dropouts, Stretch dropout);

// Drops from the list those that ended before this sample.
void dropouts_forget(Dropouts *dropouts, uint64_t sample);
