// Audits a result's tracks. Each depends on the stronger ones that were taken out before it, so the whole
// track search is done again. That takes about as long as auditing the other kinds, and shows omissions too.
#pragma once

#include "validator/audit.h"

// Adds to the findings. Fails, at once, if the search would cost more than reading `most_reads` samples.
bool audit_tracks(const Prepared *prepared, const Result *result, double most_reads, Findings *findings,
                  Error *error);
