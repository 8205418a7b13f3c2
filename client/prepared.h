// A workunit made ready to search: smoothed samples and a plan. Screens and the judge only read it.
#pragma once

#include "client/plan.h"
#include "client/proposal.h"
#include "dsp/elementary.h"
#include "workunits/workunit.h"

typedef struct {
    const Workunit *workunit; // borrowed
    const Header *header;     // its own, unless other thresholds are being tried
    Plan plan;
    Sample *samples; // starts on a cache line; NULL if the plan has no pairs, since tracks do not use them
    double sample_power; // their mean; a bin of an FFT of length L has L times as much
} Prepared;

bool prepare_workunit(const Workunit *workunit, Prepared *prepared, Error *error);
void prepared_free(Prepared *prepared);

// De-chirping multiplies sample n by phasor(chirp * n * n). Opposite rates give opposite chirps.
Turn prepared_chirp(const Prepared *prepared, double drift_rate);
