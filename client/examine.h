// The science: what there is at one place. It keeps no score; that is the judge's job.
#pragma once

#include "client/proposal.h"
#include "client/spectra.h"

// Something that is reportable, or at least in the running for a best.
typedef struct {
    Signal signal;
    bool reportable;
    double rank;   // what "best" compares: peak_power, or a Gaussian's or pulse's score
    double excess; // pulses: of a segment's reportable ones, only the highest in this is reported
} Sighting;

// Receives sightings in search order. Returning false ends the examination.
typedef struct {
    bool (*see)(void *context, const Sighting *sighting);
    void *context;
} Witness;

typedef struct Examiner Examiner;

Examiner *examiner_create(const Prepared *prepared, Error *error);
void examiner_destroy(Examiner *examiner);
Spectra *examiner_spectra(Examiner *examiner);

// Whether the plan has such a place. Only those may be examined.
bool place_is_planned(const Plan *plan, const Place *place);

// Returns the place's value (see Proposal), or NaN if it is silent. A Gaussian may close the gate.
double examine(Examiner *examiner, const Place *place, bool *gate_closed, Witness witness);
