// Where in a recording a workunit was cut from. It travels in the header, and so in the result.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "workunits/field.h"

// Longitude is east-positive.
typedef struct {
    double latitude, longitude, metres;
} Observatory;

typedef struct {
    double low_hz, high_hz;
} Band;

// The whole recording, as it was split. Workunits are of one scan if they agree in this and in the
// recording's name. All zeros if it is not stated, as in release 1.0.0.
typedef struct {
    double start_julian_date, seconds; // from its first sample to its last, gaps included
    double low_hz, high_hz;            // between which its subbands answer
    uint32_t windows, workunits;       // in all shards together. These and `seconds` are 0 for a pipe.
} ScanExtent;

enum { MAX_NOTCHES = 16 };

typedef struct {
    char recording[256]; // the (first) file's name; empty if the workunit was not made by `starsift split`
    char datatype[16];   // as SigMF spells it

    // In the recording's own terms.
    double sample_rate;
    double capture_start; // the first sample after the latest gap or retune
    double capture_hz;    // what the receiver said it was tuned to
    double first_sample, sample_count;

    // A true frequency is tuned_hz + scale * (the recording's frequency - capture_hz). The scale differs
    // from 1 by the tuner's error, and is negative if I and Q were swapped.
    double tuned_hz, scale;

    ScanExtent scan;
    uint32_t window;        // counted from the scan's first
    uint32_t subband;       // counted from the lowest
    double low_hz, high_hz; // the band that this subband alone answers for

    // What is known of the observation. A workunit from release 1.0.0 states none of it.
    char target[64], polarisation[8]; // or empty
    bool is_undated;                  // nothing told the time, so the header's dates are made up
    bool has_site, has_pointing; // without the second, the header's pointings are made up; with it, J2000
    Observatory site;
    double beam_degrees;       // the true width, or 0; the header's own only shapes the search
    Band notches[MAX_NOTCHES]; // the parts of its band that were filled with noise, and so not searched
    uint32_t notch_count;
} Origin;

static inline bool origin_is_known(const Origin *origin) {
    return origin->recording[0] != '\0';
}

// False for a detection in the margin around the band, which is a neighbour's to report, or mere noise.
static inline bool origin_answers_for(const Origin *origin, double detection_hz) {
    return !origin_is_known(origin) || (detection_hz >= origin->low_hz && detection_hz < origin->high_hz);
}

// As an element of a header. Other programs pass over it, as they do any that they do not know.
void origin_print(FILE *stream, const Origin *origin);

// The tree is a header's. Without the element, the origin is left as it is.
bool origin_read(const Tree *tree, Origin *origin, Error *error);
