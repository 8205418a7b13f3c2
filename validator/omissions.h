// Searches a few pairs in full, for what a result has left out.
#pragma once

#include "validator/audit.h"

typedef struct {
    size_t pairs; // how many to draw; afterwards, how many there were to draw
    uint32_t seed;
} Draw;

// Finds signals that the result lacks, and any that beat its best spike, autocorrelation or pulse. Of an
// overflow, only the pairs before the last signal's are drawn. The result has passed its audit.
bool find_omissions(const Prepared *prepared, const Result *result, Draw *draw, Findings *findings,
                    Error *error);
