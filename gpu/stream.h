// A stream takes one stripe at a time through the device, on a queue of its own.
#pragma once

#include "gpu/pipeline.h"

// All zeros is a stream that has yet to be opened.
typedef struct {
    Workspace workspace;
    Stripe stripe;
    RateList list;
    Findings findings;
    bool is_suspect[MAX_STRIPE_PAIRS];
    // By log_length: for stripes of so many more pairs it is not shared, since most of its own were suspects.
    uint32_t pairs_alone[LOG_LENGTHS];
} Stream;

// What a stream takes on the device beside its arena.
enum { STREAM_BYTES = 8 << 20 };

// Makes its queue, if it has none.
bool stream_open(Stream *stream, Device *device, Error *error);
// Makes it ready for a new workunit, with an arena of at least that size.
bool stream_prepare(Stream *stream, const Resident *resident, size_t arena_bytes, Error *error);
bool stream_start(Stream *stream, Resident *resident, const Stripe *stripe, Error *error);
// Sleeps until the stripe is done. `earlier` has what the bars have risen to in the stripes before it.
bool stream_finish(Stream *stream, Resident *resident, Bars earlier, StripeOutput *output, Error *error);
void stream_close(Stream *stream);
