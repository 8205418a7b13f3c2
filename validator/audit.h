// Recomputes every signal and best of a result from the workunit's samples.
#pragma once

#include "client/prepared.h"
#include "validator/result_file.h"

enum { MOST_EXPLAINED = 40 };

// What an audit holds against a result. Nothing, if the count is 0.
typedef struct {
    size_t count;
    Error reasons[MOST_EXPLAINED]; // of the first ones
} Findings;

// Counts one more. Returns the place for its reason, or NULL if there are enough of those.
static inline Error *findings_add(Findings *findings) {
    return findings->count++ < MOST_EXPLAINED ? &findings->reasons[findings->count - 1] : NULL;
}

// A Gaussian reads all the samples once, and other signals fewer. This is 2048 passes over a usual workunit.
#define USUAL_AUDIT_READS 0x1p31

// Fails, at once, if the claims would take more than `most_reads` samples to examine.
bool audit_result(const Prepared *prepared, const ResultFile *file, double most_reads, Findings *findings,
                  Error *error);

// Older versions of SETI@home searched otherwise, so their honest results fail. For a result that does not
// state version 8 this is true, and `why` says so.
bool may_be_of_another_version(const Result *result, Error *why);

// Programs round differently, so a signal within this share of a threshold may be reported or not.
#define THRESHOLD_MARGIN 2e-4

// A workunit with other thresholds. It borrows all else, is not freed, and must not be moved.
typedef struct {
    Header header;
    Prepared prepared;
} ShiftedPrepared;

// Makes every threshold stricter by that share of itself, or laxer if the share is negative.
void shift_thresholds(const Prepared *prepared, double share, ShiftedPrepared *shifted);
