// The SQLite database of validated signals. Any number of processes may write to it, or die, at once.
#pragma once

#include "validator/result_file.h"

typedef struct Database Database;

// Creates it if need be. Refuses another program's database, and a schema newer than ours.
Database *database_open(const char *path, Error *error);
void database_close(Database *database);

// One transaction, on disk when it returns. A workunit that is there already stays as it is.
bool database_store_result(Database *database, const char *name, const ResultFile *file, Error *error);

// For a workunit that BOINC gave up on.
bool database_store_failure(Database *database, const char *name, uint32_t error_mask, Error *error);
