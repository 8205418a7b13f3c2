// A track takes one stripe at a time through the device, on a stream of its own.
#pragma once

#include "gpu/jobs.h"

// All zeros is a track that has yet to be prepared.
typedef struct {
    Workspace workspace;
    DeviceBuffer device_jobs, device_ledger, proposals;
    Stripe stripe;
    JobList list;
    Ledger ledger;
} Track;

// What a track takes on the device beside its arena.
enum { TRACK_BYTES = 8 << 20 };

bool track_prepare(Track *track, const Pipeline *pipeline, size_t arena_bytes, Error *error);
bool track_start(Track *track, Pipeline *pipeline, const Stripe *stripe, Error *error);
// Sleeps until the stripe is done.
bool track_finish(Track *track, Pipeline *pipeline, StripeOutput *output, Error *error);
void track_release(Track *track);
