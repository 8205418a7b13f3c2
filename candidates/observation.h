// A workunit made ready to look into, with the result that answers it.
#pragma once

#include "client/prepared.h"
#include "workunits/result.h"

// It must stay where it is: the workunit points into the workunit.
typedef struct {
    Workunit workunit;
    Prepared prepared;
    Result result;
} Observation;

// Refuses the result of another workunit, or one with a signal that the search has no place for.
// Free it even after a failure.
bool observation_read(const char *workunit_path, const char *result_path, Observation *observation,
                      Error *error);
void observation_free(Observation *observation);
