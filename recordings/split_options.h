// How a recording is to be cut up, and what its workunits are to say.
#pragma once

#include "recordings/bands.h"
#include "workunits/header.h"

typedef struct {
    const char *name; // begins each workunit's
    uint32_t channel;
    bool swap_iq;
    double ppm; // by which the receiver's crystal runs fast

    // True frequencies, after the correction. With nothing in `keep`, all are kept.
    Bands keep, notches;
    bool keep_dc;

    uint32_t most_samples; // in a workunit
    uint32_t bits;         // for each part of a sample
    const Settings *settings;

    double ra_hours, dec_degrees; // at the start of the recording
    double drift_scan_beam; // the true width in degrees of a beam that is fixed to the ground; 0 for a stare
} SplitOptions;
