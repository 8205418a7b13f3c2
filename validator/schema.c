// The database's tables, as the steps from each version to the next. A new database takes them all, so it is
// the same as one that was migrated. A step that has been released never changes.
#include <string.h>

#include "validator/database.h"

// A column that a kind of signal lacks is NULL.
static const char TO_VERSION_1[] =
    "CREATE TABLE workunits (\n"
    "    id INTEGER PRIMARY KEY,\n"
    "    name TEXT NOT NULL,\n"
    "    header_name TEXT NOT NULL,\n"
    "    start_time REAL NOT NULL,\n"
    "    duration REAL NOT NULL,\n"
    "    center_freq REAL NOT NULL,\n"
    "    sample_rate REAL NOT NULL,\n"
    "    angle_range REAL NOT NULL,\n"
    "    overflow INTEGER NOT NULL,\n"
    "    stored_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,\n"
    "    UNIQUE (name, start_time, center_freq)\n"
    ");\n"
    "CREATE TABLE signals (\n"
    "    workunit_id INTEGER NOT NULL REFERENCES workunits,\n"
    "    position INTEGER NOT NULL,\n"
    "    kind TEXT NOT NULL,\n"
    "    is_best INTEGER NOT NULL,\n"
    "    fft_len INTEGER NOT NULL,\n"
    "    time REAL NOT NULL, ra REAL NOT NULL, decl REAL NOT NULL,\n"
    "    freq REAL NOT NULL, detection_freq REAL NOT NULL, chirp_rate REAL NOT NULL,\n"
    "    peak_power REAL NOT NULL, mean_power REAL NOT NULL,\n"
    "    delay REAL,\n"
    "    sigma REAL, chisqr REAL, null_chisqr REAL, max_power REAL,\n"
    "    period REAL, snr REAL, thresh REAL, len_prof INTEGER,\n"
    "    pot BLOB,\n"
    "    PRIMARY KEY (workunit_id, position)\n"
    ");\n"
    "CREATE INDEX signals_by_freq ON signals (freq);\n"
    "CREATE INDEX signals_by_sky ON signals (decl, ra);\n"
    "CREATE TABLE failures (\n"
    "    name TEXT PRIMARY KEY,\n"
    "    error_mask INTEGER NOT NULL,\n"
    "    stored_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP\n"
    ");\n";

// `signals` and `workunits` share no column's name, so that a query that joins them need not qualify any.
static const char TO_VERSION_2[] =
    "ALTER TABLE workunits ADD COLUMN overflow_drift REAL;\n"
    "ALTER TABLE workunits ADD COLUMN tracks_left_out INTEGER NOT NULL DEFAULT 0;\n"
    "ALTER TABLE workunits ADD COLUMN samples_crc32 INTEGER;\n"
    "ALTER TABLE workunits ADD COLUMN recording TEXT;\n"
    "ALTER TABLE workunits ADD COLUMN low_freq REAL;\n"
    "ALTER TABLE workunits ADD COLUMN high_freq REAL;\n"
    "ALTER TABLE workunits ADD COLUMN target TEXT;\n"
    "ALTER TABLE workunits ADD COLUMN polarisation TEXT;\n"
    "ALTER TABLE workunits ADD COLUMN pointing_ra REAL;\n"
    "ALTER TABLE workunits ADD COLUMN pointing_decl REAL;\n"
    "ALTER TABLE workunits ADD COLUMN beam REAL;\n"
    "ALTER TABLE workunits ADD COLUMN latitude REAL;\n"
    "ALTER TABLE workunits ADD COLUMN longitude REAL;\n"
    "ALTER TABLE workunits ADD COLUMN altitude REAL;\n"
    "ALTER TABLE workunits ADD COLUMN kept_as TEXT;\n"
    "ALTER TABLE workunits ADD COLUMN header TEXT;\n"
    "UPDATE workunits SET overflow_drift = (SELECT abs(chirp_rate) FROM signals\n"
    "    WHERE workunit_id = id ORDER BY position DESC LIMIT 1) WHERE overflow;\n"
    "ALTER TABLE signals ADD COLUMN track_duration REAL;\n"
    "ALTER TABLE signals ADD COLUMN track_width REAL;\n"
    "ALTER TABLE signals ADD COLUMN significance REAL;\n"
    "CREATE TABLE notches (\n"
    "    workunit_id INTEGER NOT NULL REFERENCES workunits,\n"
    "    low_freq REAL NOT NULL, high_freq REAL NOT NULL\n"
    ");\n"
    "CREATE INDEX notches_by_workunit ON notches (workunit_id);\n"
    "CREATE TABLE finders (\n"
    "    workunit_id INTEGER NOT NULL REFERENCES workunits,\n"
    "    result_id INTEGER NOT NULL, result_name TEXT NOT NULL, is_canonical INTEGER NOT NULL,\n"
    "    user_id INTEGER NOT NULL, user_name TEXT, host_id INTEGER NOT NULL,\n"
    "    PRIMARY KEY (workunit_id, result_id)\n"
    ");\n";

const char *const SCHEMA_STEPS[SCHEMA_VERSION] = {TO_VERSION_1, TO_VERSION_2};

const char *signal_column(const SignalField *row) {
    const char *name = row->field.name;
    if (strcmp(name, "duration") == 0) return "track_duration";
    return strcmp(name, "width") == 0 ? "track_width" : name;
}
