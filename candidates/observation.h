// A workunit made ready to look into, with the result that answers it.
#pragma once

#include "client/prepared.h"
#include "workunits/result.h"

// It must stay where it is: `prepared` points into the workunit.
typedef struct {
    Workunit workunit;
    Prepared prepared;
    Result result;
} Observation;

// As prepare_workunit, but a workunit that asks only for tracks gets samples too, unsmoothed. Free it even
// after a failure.
bool prepare_for_figures(const Workunit *workunit, Prepared *prepared, Error *error);

// Reads the two files, and refuses the result of another workunit. Free it even after a failure.
bool observation_read_files(const char *workunit_path, const char *result_path, Observation *observation,
                            Error *error);

// Prepares the samples too, and refuses a result with a signal that the search has no place for.
bool observation_read(const char *workunit_path, const char *result_path, Observation *observation,
                      Error *error);
void observation_free(Observation *observation);
