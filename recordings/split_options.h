// How a recording is to be cut up, and what its workunits are to say.
#pragma once

#include <stddef.h>

#include "workunits/header.h"

// Ranges of frequency, or of numbers with both ends included. All zeros is an empty list. Release `items`
// with free().
typedef struct {
    Band *items;
    size_t count, capacity;
} Bands;

bool bands_add(Bands *bands, Band band, Error *error);

typedef struct {
    const char *name;      // begins each workunit's
    Bands channels, feeds; // with none, all are split
    uint64_t shard, shards;
    size_t threads;
    bool swap_iq;
    double ppm; // by which the receiver's crystal runs fast

    // True frequencies, after the correction. With nothing in `keep`, all are kept.
    Bands keep, notches;
    bool keep_dc;
    bool keep_level; // leave the noise's level to change with time

    uint32_t most_samples; // in a workunit; 0 for the usual
    uint32_t bits;         // for each part of a sample
    const Settings *settings;

    double drift_scan_beam; // the true width in degrees of a beam that is fixed to the ground; 0 for a stare
} SplitOptions;
