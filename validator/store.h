// Puts what BOINC has finished into the database, and keeps the files that BOINC is about to delete.
#pragma once

#include "base/input_file.h"
#include "validator/database.h"
#include "validator/result_file.h"

typedef struct {
    const char *name; // BOINC's
    ResultFile file;
    Bytes result, workunit; // the files as they came, less any gzip; the workunit's data may be NULL
} FinishedJob;

// One transaction, on disk when it returns. A workunit that is there already stays as it is.
bool store_result(Database *database, const FinishedJob *job, Error *error);

// For a workunit that BOINC gave up on.
bool store_failure(Database *database, const char *name, uint32_t error_mask, Error *error);
