// Reads a project's results back from its database, of any schema version, and changes nothing.
#pragma once

#include "validator/result_file.h"

typedef struct {
    const char *name; // BOINC's
    ResultFile file;  // freed after the visit; to keep it, move it out and leave zeros

    // False for a row from schema version 1. Its header has a name, a start, a band, a length and an angle
    // range, but no settings, pointings, origin or text, and so it cannot be planned.
    bool has_header;

    const char *result_path, *workunit_path; // of the kept files, or NULL
} StoredResult;

// False from either ends the reading.
typedef struct {
    bool (*result)(void *context, StoredResult *stored, Error *error);
    bool (*failure)(void *context, const char *name, Error *error); // BOINC gave up, and there is no result
    void *context;
} StoredVisitor;

// Whether the file begins as SQLite's do.
bool is_database(const char *path);

// Visits the results in the order in which they were stored, and then the failures.
bool stored_results_read(const char *path, StoredVisitor visitor, Error *error);
