#include "validator/store.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "validator/claim.h"
#include "validator/uploads.h"

static bool run_once(Database *database, sqlite3_stmt *statement, Error *error) {
    bool done = sqlite3_step(statement) == SQLITE_DONE || database_fail(database, error);
    sqlite3_finalize(statement);
    return done;
}

// SQLite stores NaN as NULL.
static double if_known(bool known, double value) {
    return known ? value : NAN;
}

// A search goes from the slowest drift to the fastest, and stops at its last signal.
static double overflow_drift(const Result *result) {
    return result->overflow ? fabs(result->signals[result->count - 1].chirp_rate) : NAN;
}

static bool insert_workunit(Database *database, const FinishedJob *job, Error *error) {
    sqlite3_stmt *insert = database_prepare(
        database,
        "INSERT INTO workunits (name, header_name, header, recording, target, polarisation, "
        "start_time, duration, center_freq, sample_rate, angle_range, overflow, overflow_drift, "
        "tracks_left_out, samples_crc32, low_freq, high_freq, pointing_ra, pointing_decl, beam, "
        "latitude, longitude, altitude) "
        "VALUES (?, ?, ?, nullif(?, ''), nullif(?, ''), nullif(?, ''), "
        "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        error);
    if (!insert) return false;
    const Header *header = &job->file.header;
    const Origin *origin = &header->origin;
    const Result *result = &job->file.result;
    bool was_split = origin_is_known(origin);
    bool has_pointing = header->pointing_count && (origin->has_pointing || !was_split);
    const char *texts[] = {job->name,         header->name,   header->text,
                           origin->recording, origin->target, origin->polarisation};
    const double numbers[] = {
        header->start_julian_date,
        header_duration(header),
        header->center_hz,
        header->sample_rate,
        header->angle_range,
        result->overflow,
        overflow_drift(result),
        result->tracks_left_out,
        if_known(header->has_checksum, header->checksum),
        if_known(was_split, origin->low_hz),
        if_known(was_split, origin->high_hz),
        has_pointing ? header->pointings[0].ra_hours : NAN,
        has_pointing ? header->pointings[0].dec_degrees : NAN,
        was_split ? if_known(origin->beam_degrees > 0, origin->beam_degrees) : header_beam(header),
        if_known(origin->has_site, origin->site.latitude),
        if_known(origin->has_site, origin->site.longitude),
        if_known(origin->has_site, origin->site.metres),
    };
    int parameter = 1;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        sqlite3_bind_text(insert, parameter++, texts[i], -1, SQLITE_STATIC);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) sqlite3_bind_double(insert, parameter++, numbers[i]);
    return run_once(database, insert, error);
}

static bool insert_notch(Database *database, sqlite3_int64 workunit, Band notch, Error *error) {
    sqlite3_stmt *insert = database_prepare(database, "INSERT INTO notches VALUES (?, ?, ?)", error);
    if (!insert) return false;
    sqlite3_bind_int64(insert, 1, workunit);
    sqlite3_bind_double(insert, 2, notch.low_hz);
    sqlite3_bind_double(insert, 3, notch.high_hz);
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
        database_prepare(database,
                         "INSERT INTO signals VALUES (?, ?, ?, ?, :fft_len, :time, :ra, :decl, :freq, "
                         ":detection_freq, :chirp_rate, :peak_power, :mean_power, :delay, :sigma, "
                         ":chisqr, :null_chisqr, :max_power, :period, :snr, :thresh, :len_prof, :pot, "
                         ":duration, :width, :significance)",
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
        done = sqlite3_step(insert) == SQLITE_DONE || database_fail(database, error);
    }
    sqlite3_finalize(insert);
    return done;
}

// Kept files bear the job's name, unless that makes a poor file name or an earlier row has it.
static bool name_kept_files(Database *database, sqlite3_int64 workunit, char stem[JOB_NAME_SIZE],
                            Error *error) {
    sqlite3_stmt *update = database_prepare(
        database,
        "UPDATE workunits AS own SET kept_as = iif("
        "name GLOB '[A-Za-z0-9]*' AND name NOT GLOB '*[^A-Za-z0-9._-]*' AND length(name) <= 200 AND "
        "NOT EXISTS (SELECT 1 FROM workunits WHERE name = own.name AND id < own.id), name, '_' || id) "
        "WHERE id = ? RETURNING kept_as",
        error);
    if (!update) return false;
    sqlite3_bind_int64(update, 1, workunit);
    bool named = sqlite3_step(update) == SQLITE_ROW || database_fail(database, error);
    if (named) snprintf(stem, JOB_NAME_SIZE, "%s", (const char *)sqlite3_column_text(update, 0));
    sqlite3_finalize(update);
    return named;
}

static bool keep_files(const char *database, const char *stem, const FinishedJob *job, Error *error) {
    char *folder = allocate_text(error, KEPT_FOLDER, database);
    char *result = allocate_text(error, KEPT_PATH, database, stem, KEPT_RESULT);
    char *workunit = allocate_text(error, KEPT_PATH, database, stem, KEPT_WORKUNIT);
    bool kept = folder && result && workunit && folder_create(folder, error) &&
                (!job->workunit.data || output_file_save_gzip(workunit, job->workunit.data,
                                                              job->workunit.size, PACK_NOISE, error)) &&
                output_file_save_gzip(result, job->result.data, job->result.size, PACK_USUAL, error);
    free(folder);
    free(result);
    free(workunit);
    return kept;
}

// The files are written before the commit, so no row is without them.
static bool fill_workunit(Database *database, sqlite3_int64 workunit, const FinishedJob *job, Error *error) {
    const Origin *origin = &job->file.header.origin;
    for (uint32_t i = 0; i < origin->notch_count; i++)
        if (!insert_notch(database, workunit, origin->notches[i], error)) return false;
    char stem[JOB_NAME_SIZE];
    return insert_signals(database, workunit, &job->file.result, error) &&
           name_kept_files(database, workunit, stem, error) && keep_files(database->path, stem, job, error);
}

bool store_result(Database *database, const FinishedJob *job, Error *error) {
    if (!database_begin(database, error)) return false;
    bool done = insert_workunit(database, job, error);
    if (done && sqlite3_changes(database->connection) > 0)
        done = fill_workunit(database, sqlite3_last_insert_rowid(database->connection), job, error);
    return database_end(database, done, error);
}

bool store_failure(Database *database, const char *name, uint32_t error_mask, Error *error) {
    sqlite3_stmt *insert = database_prepare(
        database, "INSERT INTO failures (name, error_mask) VALUES (?, ?) ON CONFLICT DO NOTHING", error);
    if (!insert) return false;
    sqlite3_bind_text(insert, 1, name, -1, SQLITE_STATIC);
    sqlite3_bind_int64(insert, 2, error_mask);
    return run_once(database, insert, error);
}
