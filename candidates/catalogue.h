// All the detections of one or many results, each with its odds, sorted and gathered into signals.
#pragma once

#include "candidates/groups.h"
#include "candidates/odds.h"
#include "candidates/tone.h"
#include "workunits/result.h"

// A workunit, as far as the page speaks of it.
typedef struct {
    Header header; // without what it points to
    Pointing pointing;
    double fastest_drift;
    size_t pair_count;
    bool overflow, has_samples;
} Source;

typedef struct {
    Track track; // as stated; its time counts from its workunit's start
    uint32_t fft_len;
    double power;    // over the mean
    double expected; // how many as strong one search of noise gives; NaN if that is not known
    bool reported;   // else it is only the best of its kind
    size_t source, number;
    Tone tone;       // of a refined spike; else its length is 0
    bool leads_line; // it is its tone's strongest detection
    size_t group;    // the index of the first detection of the same signal
    size_t priority; // its turn when not all can be shown: each signal's first, then the others
} Detection;

// All zeros is empty.
typedef struct {
    bool overview; // of many workunits: no near misses, and each subband speaks for its own band alone
    Source *sources;
    size_t source_count, source_capacity;
    Detection *detections; // once sorted, the hardest to explain by noise come first
    size_t count, capacity;
    Odds *odds; // of the latest source
    OddsCache odds_cache;
    double start_julian_date;
} Catalogue;

// With a workunit, which may be NULL, spikes are refined. A failure adds nothing.
bool catalogue_add(Catalogue *catalogue, const Header *header, const Result *result, const Prepared *prepared,
                   Error *error);

// Call it once, after adding.
bool catalogue_sort(Catalogue *catalogue, Error *error);
void catalogue_free(Catalogue *catalogue);

// The signal that a detection was made from, in the result that it was added with. NULL if it is gone.
const Signal *detection_signal(const Detection *detection, const Result *result);

// Seconds from the start of the first workunit to that of this one.
double source_start(const Catalogue *catalogue, size_t source);
