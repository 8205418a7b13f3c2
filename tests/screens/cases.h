// The workunits that screens are tried on. Their samples skip smoothing and quantising, which would blunt the
// extreme ones, and their thresholds are low enough for noise to give every kind of signal.
#pragma once

#include "client/prepared.h"

typedef struct {
    const char *name;
    int log_samples;
    double angle_range;
    uint32_t lengths, autocorr_fftlen;
    void (*adjust)(Settings *settings); // may be NULL
    void (*fill)(Prepared *prepared, Header *header);
    unsigned kinds; // a bit for each kind that must be reportable, lest the case prove nothing
    bool gate_open;
    bool big;            // takes minutes
    double widest_drift; // if not 0, the real plan is kept, up to this drift at the longest length
} Case;

extern const Case CASES[];
extern const size_t CASE_COUNT;

// It must exist.
const Case *case_named(const char *name);

// Unless the case has a `widest_drift`, each length is planned at rest and at one steep rate in both
// directions.
bool case_prepare(const Case *test, Workunit *workunit, Prepared *prepared, Error *error);
