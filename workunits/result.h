// Result files.
#pragma once

#include <stdio.h>

#include "workunits/header.h"
#include "workunits/signal.h"

// All zeros is an empty result.
typedef struct {
    Signal *signals; // the tracks, strongest first, and then the others in search order
    size_t count, capacity;
    size_t track_count;       // result_append counts them
    uint32_t tracks_left_out; // the weakest, when there were more than <track_most>
    Signal best[SIGNAL_KINDS];
    bool has_best[SIGNAL_KINDS]; // the all-zero best_gaussian of a file counts as none
    double version;              // of the search, as a file that was read states it; else 0
    bool overflow;               // then no bests are written
} Result;

// The element that states a Result's tracks_left_out, if there are any.
extern const Section TRACKS_LEFT_OUT;

// The signals that count toward an overflow.
static inline size_t result_classic_count(const Result *result) {
    return result->count - result->track_count;
}

bool result_append(Result *result, const Signal *signal, Error *error);
void result_free(Result *result);

// Whether they would be written as the same bytes.
bool results_are_identical(const Result *a, const Result *b);

// Reads a plain or gzip file, or standard input for "-". The header has passed header_check.
// A file that was cut short is refused, wherever the cut is; all numbers are finite.
bool result_read(const char *path, Header *header, Result *result, Error *error);

// The same from memory, without gzip.
bool result_parse(const void *bytes, size_t size, Header *header, Result *result, Error *error);

bool result_write(const char *path, const Header *header, const Result *result, Error *error);
void result_print(FILE *stream, const Header *header, const Result *result);
