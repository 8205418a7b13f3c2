// A result's spikes as lines: one for each tone, however many rates, lengths and spectra it was found at.
#pragma once

#include "candidates/tone.h"
#include "workunits/result.h"

#define NO_LINE SIZE_MAX

typedef struct {
    Tone tone;
    size_t strongest; // index of a signal in the result
    size_t detections;
    uint32_t shortest_length, longest_length;
} Line;

typedef struct {
    Line *items; // by the power of their strongest detection, falling
    size_t count;
    size_t *line_of; // for each signal of the result; NO_LINE unless it is a spike on a line
} Lines;

// Stops after `most_fits` fits, each of which starts from the strongest spike that no line explains yet.
// Fails if the search has no place for a spike.
bool lines_find(const Prepared *prepared, const Result *result, size_t most_fits, Lines *lines, Error *error);
void lines_free(Lines *lines);
