// The database's tables.
#pragma once

enum {
    SCHEMA_APPLICATION_ID = 0x53534654, // "SSFT"
    SCHEMA_VERSION = 1,
};

// A column that a kind of signal lacks is NULL.
#define SCHEMA_SQL                                                                                           \
    "CREATE TABLE workunits (\n"                                                                             \
    "    id INTEGER PRIMARY KEY,\n"                                                                          \
    "    name TEXT NOT NULL,\n"                                                                              \
    "    header_name TEXT NOT NULL,\n"                                                                       \
    "    start_time REAL NOT NULL,\n"                                                                        \
    "    duration REAL NOT NULL,\n"                                                                          \
    "    center_freq REAL NOT NULL,\n"                                                                       \
    "    sample_rate REAL NOT NULL,\n"                                                                       \
    "    angle_range REAL NOT NULL,\n"                                                                       \
    "    overflow INTEGER NOT NULL,\n"                                                                       \
    "    stored_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,\n"                                               \
    "    UNIQUE (name, start_time, center_freq)\n"                                                           \
    ");\n"                                                                                                   \
    "CREATE TABLE signals (\n"                                                                               \
    "    workunit_id INTEGER NOT NULL REFERENCES workunits,\n"                                               \
    "    position INTEGER NOT NULL,\n"                                                                       \
    "    kind TEXT NOT NULL,\n"                                                                              \
    "    is_best INTEGER NOT NULL,\n"                                                                        \
    "    fft_len INTEGER NOT NULL,\n"                                                                        \
    "    time REAL NOT NULL, ra REAL NOT NULL, decl REAL NOT NULL,\n"                                        \
    "    freq REAL NOT NULL, detection_freq REAL NOT NULL, chirp_rate REAL NOT NULL,\n"                      \
    "    peak_power REAL NOT NULL, mean_power REAL NOT NULL,\n"                                              \
    "    delay REAL,\n"                                                                                      \
    "    sigma REAL, chisqr REAL, null_chisqr REAL, max_power REAL,\n"                                       \
    "    period REAL, snr REAL, thresh REAL, len_prof INTEGER,\n"                                            \
    "    pot BLOB,\n"                                                                                        \
    "    PRIMARY KEY (workunit_id, position)\n"                                                              \
    ");\n"                                                                                                   \
    "CREATE INDEX signals_by_freq ON signals (freq);\n"                                                      \
    "CREATE INDEX signals_by_sky ON signals (decl, ra);\n"                                                   \
    "CREATE TABLE failures (\n"                                                                              \
    "    name TEXT PRIMARY KEY,\n"                                                                           \
    "    error_mask INTEGER NOT NULL,\n"                                                                     \
    "    stored_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP\n"                                                \
    ");\n"
