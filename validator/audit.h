// Recomputes every signal and best of a result from the workunit's samples.
#pragma once

#include "client/prepared.h"
#include "validator/findings.h"
#include "validator/result_file.h"

// A Gaussian reads all the samples once, and other signals fewer. This is 2048 passes over a usual workunit.
#define USUAL_AUDIT_READS 0x1p31

// Fails, at once, if the claims would take more than `most_reads` samples to examine.
bool audit_result(const Prepared *prepared, const ResultFile *file, double most_reads, Findings *findings,
                  Error *error);
