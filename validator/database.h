// The SQLite database of validated signals. Any number of processes may write to it, or die, at once.
// store.h fills it, and stored.h reads it.
#pragma once

#include <sqlite3.h>

#include "workunits/signal.h"

enum { SCHEMA_VERSION = 2 };

// The SQL that takes version N to N + 1. An empty file is version 0.
extern const char *const SCHEMA_STEPS[SCHEMA_VERSION];

// Where `signals` keeps a field.
const char *signal_column(const SignalField *row);

// A kept file, for the database's path, a row's kept_as, and one of the two endings.
#define KEPT_FOLDER "%s.kept"
#define KEPT_PATH KEPT_FOLDER "/%s%s"
#define KEPT_RESULT ".sah.gz"
#define KEPT_WORKUNIT ".wu.gz"

typedef struct {
    sqlite3 *connection;
    const char *path;
    int version;
} Database;

// Both refuse another program's database, and a schema newer than ours. Close it even after a failure.
// The first creates or migrates it if need be. The second changes nothing, and sees it as of one moment.
bool database_open(Database *database, const char *path, Error *error);
bool database_open_to_read(Database *database, const char *path, Error *error);
void database_close(Database *database);

bool database_execute(Database *database, const char *sql, Error *error);
sqlite3_stmt *database_prepare(Database *database, const char *sql, Error *error);

// Fills in what SQLite last complained of, and returns false.
bool database_fail(const Database *database, Error *error);

// A transaction that writes. It is committed if it `succeeded`, and otherwise rolled back.
bool database_begin(Database *database, Error *error);
bool database_end(Database *database, bool succeeded, Error *error);
