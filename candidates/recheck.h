// What a survey learns by going back to the samples, where it has them.
#pragma once

#include "candidates/coverage.h"
#include "candidates/dedrift.h"

// Refines the spikes of the workunits that have the strongest. It comes before merging.
bool recheck_spikes(Survey *survey, Error *error);

// Looks below the threshold for the best candidates, in the scans that do not list them, and ranks them
// again. It marks the workunits that are wanted.
bool recheck_scans(Survey *survey, Error *error);

// Whether a source is a line that can be followed into other workunits.
bool is_followed(const Survey *survey, const Source *source);

// The workunits that show a source or would have: its own, and those on its path in the scans around.
void evidence_workunits(const Survey *survey, const Source *source, Along *along);

static inline bool has_samples(const Survey *survey, uint32_t workunit) {
    return survey->alone ||
           (survey->workunits[workunit].workunit_path && !survey->workunits[workunit].is_unusable);
}

// A workunit that has samples, read into `room` unless the survey holds it. Free the room either way.
const Observation *survey_observe(const Survey *survey, uint32_t workunit, bool prepare, Observation *room,
                                  Error *error);
bool survey_dedrift(const Survey *survey, uint32_t workunit, const Path *path, double bin_hz,
                    Dedrifted *dedrifted, Error *error);

// For a workunit that could not be used: it is complained of once, and has no samples from then on.
void survey_lose_samples(Survey *survey, uint32_t workunit, const Error *error);
