#include "validator/database.h"

#include <stdio.h>

enum { APPLICATION_ID = 0x53534654 }; // "SSFT"
enum { PATIENCE_MS = 60000, RETRY_MS = 5, LOG_PAGES_KEPT = 256 };

bool database_fail(const Database *database, Error *error) {
    return FAIL(error, ERROR_SYSTEM, "%s: %s", database->path, sqlite3_errmsg(database->connection));
}

bool database_execute(Database *database, const char *sql, Error *error) {
    return sqlite3_exec(database->connection, sql, NULL, NULL, NULL) == SQLITE_OK ||
           database_fail(database, error);
}

sqlite3_stmt *database_prepare(Database *database, const char *sql, Error *error) {
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL) != SQLITE_OK)
        database_fail(database, error);
    return statement;
}

// The lock is taken at once, since waiting for it halfway could deadlock.
bool database_begin(Database *database, Error *error) {
    return database_execute(database, "BEGIN IMMEDIATE", error);
}

bool database_end(Database *database, bool succeeded, Error *error) {
    if (succeeded && database_execute(database, "COMMIT", error)) return true;
    sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

// Passes a database that is ours, or empty.
static bool read_version(Database *database, Error *error) {
    sqlite3_stmt *query =
        database_prepare(database,
                         "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                         "FROM pragma_application_id, pragma_user_version",
                         error);
    if (!query) return false;
    bool answered = sqlite3_step(query) == SQLITE_ROW || database_fail(database, error);
    int application = sqlite3_column_int(query, 0);
    bool empty = application == 0 && sqlite3_column_int(query, 2) == 0;
    database->version = empty ? 0 : sqlite3_column_int(query, 1);
    sqlite3_finalize(query);
    if (!answered || empty) return answered;
    if (application != APPLICATION_ID || database->version < 1)
        return FAIL(error, ERROR_INPUT, "%s: this is another program's database", database->path);
    if (database->version > SCHEMA_VERSION)
        return FAIL(error, ERROR_INPUT,
                    "%s: its schema is version %d and this program knows %d; upgrade starsift",
                    database->path, database->version, SCHEMA_VERSION);
    return true;
}

// With a write-ahead log, a long query does not hold up the project. SQLite does not wait for the lock that
// the change takes.
static bool use_write_ahead_log(Database *database, Error *error) {
    for (int waited = 0; !database_execute(database, "PRAGMA journal_mode = WAL", error);
         waited += RETRY_MS) {
        if (sqlite3_errcode(database->connection) != SQLITE_BUSY || waited >= PATIENCE_MS) return false;
        sqlite3_sleep(RETRY_MS);
    }
    return true;
}

// One transaction, so a kill leaves the old version whole.
static bool migrate(Database *database, Error *error) {
    if (!use_write_ahead_log(database, error) || !database_begin(database, error)) return false;
    bool done = read_version(database, error); // another process may have been quicker
    for (; done && database->version < SCHEMA_VERSION; database->version++)
        done = database_execute(database, SCHEMA_STEPS[database->version], error);
    char stamp[96];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID,
             SCHEMA_VERSION);
    return database_end(database, done && database_execute(database, stamp, error), error);
}

// BOINC starts a process for each result. Folding the log into the database as each one ends would take five
// waits for the disk instead of two, so a short log is left for the next.
static int after_commit(void *context, sqlite3 *connection, const char *name, int log_pages) {
    (void)context;
    bool is_short = log_pages < LOG_PAGES_KEPT;
    sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_short, NULL);
    if (!is_short) sqlite3_wal_checkpoint(connection, name);
    return SQLITE_OK;
}

static bool connect(Database *database, const char *path, int flags, Error *error) {
    *database = (Database){.path = path};
    if (sqlite3_open_v2(path, &database->connection, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return database_fail(database, error);
    sqlite3_busy_timeout(database->connection, PATIENCE_MS);
    return true;
}

bool database_open(Database *database, const char *path, Error *error) {
    if (!connect(database, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error)) return false;
    sqlite3_wal_hook(database->connection, after_commit, NULL);
    // BOINC deletes a result's file once we are done, so a commit must outlast a power cut.
    return database_execute(database, "PRAGMA synchronous = FULL", error) && read_version(database, error) &&
           (database->version == SCHEMA_VERSION || migrate(database, error));
}

bool database_open_to_read(Database *database, const char *path, Error *error) {
    return connect(database, path, SQLITE_OPEN_READONLY, error) &&
           database_execute(database, "BEGIN", error) && read_version(database, error) &&
           (database->version || FAIL(error, ERROR_INPUT, "%s: this database is empty", path));
}

void database_close(Database *database) {
    sqlite3_close(database->connection);
    database->connection = NULL;
}
