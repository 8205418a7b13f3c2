#include "validator/database.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "validator/claim.h"
#include "validator/schema.h"
#include "workunits/signal.h"

enum { PATIENCE_MS = 60000, RETRY_MS = 5, LOG_PAGES_KEPT = 256 };

struct Database {
    sqlite3 *connection;
    const char *path;
};

static bool fail(const Database *database, Error *error) {
    return FAIL(error, ERROR_SYSTEM, "%s: %s", database->path, sqlite3_errmsg(database->connection));
}

static bool execute(Database *database, const char *sql, Error *error) {
    return sqlite3_exec(database->connection, sql, NULL, NULL, NULL) == SQLITE_OK || fail(database, error);
}

static sqlite3_stmt *prepare(Database *database, const char *sql, Error *error) {
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL) != SQLITE_OK)
        fail(database, error);
    return statement;
}

static bool run_once(Database *database, sqlite3_stmt *statement, Error *error) {
    bool done = sqlite3_step(statement) == SQLITE_DONE || fail(database, error);
    sqlite3_finalize(statement);
    return done;
}

// The lock is taken at once, since waiting for it halfway could deadlock.
static bool begin(Database *database, Error *error) {
    return execute(database, "BEGIN IMMEDIATE", error);
}

static bool end(Database *database, bool succeeded, Error *error) {
    if (succeeded && execute(database, "COMMIT", error)) return true;
    sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

// Passes a database that is ours, or empty.
static bool check_schema(Database *database, bool *empty, Error *error) {
    sqlite3_stmt *query = prepare(database,
                                  "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                                  "FROM pragma_application_id, pragma_user_version",
                                  error);
    if (!query) return false;
    bool answered = sqlite3_step(query) == SQLITE_ROW || fail(database, error);
    int application = sqlite3_column_int(query, 0), version = sqlite3_column_int(query, 1);
    *empty = application == 0 && sqlite3_column_int(query, 2) == 0;
    sqlite3_finalize(query);
    if (!answered || *empty) return answered;
    if (application != SCHEMA_APPLICATION_ID)
        return FAIL(error, ERROR_INPUT, "%s: this is another program's database; name a new file",
                    database->path);
    if (version != SCHEMA_VERSION)
        return FAIL(error, ERROR_INPUT,
                    "%s: its schema is version %d and this program knows %d; upgrade starsift",
                    database->path, version, SCHEMA_VERSION);
    return true;
}

// With a write-ahead log, a long query does not hold up the project. SQLite does not wait for the lock that
// the change takes.
static bool use_write_ahead_log(Database *database, Error *error) {
    for (int waited = 0; !execute(database, "PRAGMA journal_mode = WAL", error); waited += RETRY_MS) {
        if (sqlite3_errcode(database->connection) != SQLITE_BUSY || waited >= PATIENCE_MS) return false;
        sqlite3_sleep(RETRY_MS);
    }
    return true;
}

static bool create_tables(Database *database, Error *error) {
    char stamp[96];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
             SCHEMA_APPLICATION_ID, SCHEMA_VERSION);
    if (!use_write_ahead_log(database, error) || !begin(database, error)) return false;
    bool still_empty; // another process may have been quicker
    bool done = check_schema(database, &still_empty, error) &&
                (!still_empty || (execute(database, SCHEMA_SQL, error) && execute(database, stamp, error)));
    return end(database, done, error);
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

static bool connect(Database *database, Error *error) {
    if (sqlite3_open(database->path, &database->connection) != SQLITE_OK) return fail(database, error);
    sqlite3_busy_timeout(database->connection, PATIENCE_MS);
    sqlite3_wal_hook(database->connection, after_commit, NULL);
    bool empty;
    // BOINC deletes a result's file once we are done, so a commit must outlast a power cut.
    return execute(database, "PRAGMA synchronous = FULL", error) && check_schema(database, &empty, error) &&
           (!empty || create_tables(database, error));
}

Database *database_open(const char *path, Error *error) {
    Database *database = allocate(1, sizeof *database, error);
    if (!database) return NULL;
    database->path = path;
    if (connect(database, error)) return database;
    database_close(database);
    return NULL;
}

void database_close(Database *database) {
    if (!database) return;
    sqlite3_close(database->connection);
    free(database);
}

static bool insert_workunit(Database *database, const char *name, const ResultFile *file, Error *error) {
    sqlite3_stmt *insert =
        prepare(database,
                "INSERT INTO workunits (name, header_name, start_time, duration, center_freq, "
                "sample_rate, angle_range, overflow) VALUES (?, ?, ?, ?, ?, ?, ?, ?) "
                "ON CONFLICT DO NOTHING",
                error);
    if (!insert) return false;
    const Header *header = &file->header;
    sqlite3_bind_text(insert, 1, name, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, 2, header->name, -1, SQLITE_STATIC);
    sqlite3_bind_double(insert, 3, header->start_julian_date);
    sqlite3_bind_double(insert, 4, header_duration(header));
    sqlite3_bind_double(insert, 5, header->center_hz);
    sqlite3_bind_double(insert, 6, header->sample_rate);
    sqlite3_bind_double(insert, 7, header->angle_range);
    sqlite3_bind_int(insert, 8, file->result.overflow);
    return run_once(database, insert, error);
}

// The parameters bear the names that a result file uses.
static void bind_signal(sqlite3_stmt *insert, const Signal *signal) {
    for (const SignalField *row = SIGNAL_FIELDS; row->field.name; row++) {
        if (row->always_zero || !signal_field_applies(row, signal->kind)) continue;
        char parameter[32];
        snprintf(parameter, sizeof parameter, ":%s", row->field.name);
        sqlite3_bind_double(insert, sqlite3_bind_parameter_index(insert, parameter),
                            field_get(&row->field, signal));
    }
    if (signal->pot_length)
        sqlite3_bind_blob(insert, sqlite3_bind_parameter_index(insert, ":pot"), signal->pot,
                          (int)signal->pot_length, SQLITE_STATIC);
}

static bool insert_signals(Database *database, sqlite3_int64 workunit, const Result *result, Error *error) {
    sqlite3_stmt *insert =
        prepare(database,
                "INSERT INTO signals VALUES (?, ?, ?, ?, :fft_len, :time, :ra, :decl, :freq, "
                ":detection_freq, :chirp_rate, :peak_power, :mean_power, :delay, :sigma, "
                ":chisqr, :null_chisqr, :max_power, :period, :snr, :thresh, :len_prof, :pot)",
                error);
    bool done = insert;
    for (size_t i = 0, count = claim_count(result); done && i < count; i++) {
        Claim claim = claim_at(result, i);
        sqlite3_reset(insert);
        sqlite3_clear_bindings(insert);
        sqlite3_bind_int64(insert, 1, workunit);
        sqlite3_bind_int(insert, 2, (int)i + 1);
        sqlite3_bind_text(insert, 3, signal_kind_name(claim.signal->kind), -1, SQLITE_STATIC);
        sqlite3_bind_int(insert, 4, claim.number == 0);
        bind_signal(insert, claim.signal);
        done = sqlite3_step(insert) == SQLITE_DONE || fail(database, error);
    }
    sqlite3_finalize(insert);
    return done;
}

bool database_store_result(Database *database, const char *name, const ResultFile *file, Error *error) {
    if (!begin(database, error)) return false;
    bool done = insert_workunit(database, name, file, error);
    if (done && sqlite3_changes(database->connection) > 0)
        done =
            insert_signals(database, sqlite3_last_insert_rowid(database->connection), &file->result, error);
    return end(database, done, error);
}

bool database_store_failure(Database *database, const char *name, uint32_t error_mask, Error *error) {
    sqlite3_stmt *insert = prepare(
        database, "INSERT INTO failures (name, error_mask) VALUES (?, ?) ON CONFLICT DO NOTHING", error);
    if (!insert) return false;
    sqlite3_bind_text(insert, 1, name, -1, SQLITE_STATIC);
    sqlite3_bind_int64(insert, 2, error_mask);
    return run_once(database, insert, error);
}
