#include "validator/stored.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "validator/database.h"
#include "workunits/header_read.h"

// The columns of WORKUNITS_SQL, and the first of `signals`.
enum {
    ID,
    NAME,
    HEADER_NAME,
    START_TIME,
    DURATION,
    CENTER_FREQ,
    SAMPLE_RATE,
    ANGLE_RANGE,
    OVERFLOWED,
    LEFT_OUT,
    KEPT_AS,
    HEADER
};
enum { KIND = 2, IS_BEST };
enum { MOST_FIELDS = 32, NO_COLUMN = -1 };

#define WORKUNITS_SQL(since_version_2)                                                                       \
    "SELECT id, name, header_name, start_time, duration, center_freq, sample_rate, angle_range, "            \
    "overflow, " since_version_2 " FROM workunits ORDER BY id"

typedef struct {
    Database database;
    StoredVisitor visitor;
    sqlite3_stmt *signals;
    int field_columns[MOST_FIELDS], pot_column; // for each of SIGNAL_FIELDS
} Reader;

bool is_database(const char *path) {
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic] = {0};
    FILE *file = fopen(path, "rb");
    if (!file) return false;
    bool whole = fread(start, sizeof start, 1, file) == 1;
    fclose(file);
    return whole && memcmp(start, magic, sizeof magic) == 0;
}

static const char *text_at(sqlite3_stmt *row, int column) {
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}

// Calls `visit` for each row of the query's answer.
static bool each_row(Reader *reader, sqlite3_stmt *query,
                     bool (*visit)(Reader *, sqlite3_stmt *, void *, Error *), void *into, Error *error) {
    int status;
    while ((status = sqlite3_step(query)) == SQLITE_ROW)
        if (!visit(reader, query, into, error)) return false;
    return status == SQLITE_DONE || database_fail(&reader->database, error);
}

static int column_named(sqlite3_stmt *query, const char *name) {
    for (int column = 0; column < sqlite3_column_count(query); column++)
        if (strcmp(sqlite3_column_name(query, column), name) == 0) return column;
    return NO_COLUMN;
}

// Anyone with sqlite3 may have edited a row, so it is held to the limits of a result file.
static bool read_numbers(const Reader *reader, sqlite3_stmt *row, Signal *signal) {
    for (size_t i = 0; SIGNAL_FIELDS[i].field.name; i++) {
        const Field *field = &SIGNAL_FIELDS[i].field;
        if (reader->field_columns[i] == NO_COLUMN || !signal_field_applies(&SIGNAL_FIELDS[i], signal->kind))
            continue;
        double value = sqlite3_column_double(row, reader->field_columns[i]);
        if (!(value >= field->least && value <= field->most)) return false;
        void *place = (char *)signal + field->offset;
        if (field->type == FIELD_REAL)
            *(double *)place = value;
        else
            *(uint32_t *)place = (uint32_t)value;
    }
    const void *pot = sqlite3_column_blob(row, reader->pot_column);
    signal->pot_length = (uint32_t)sqlite3_column_bytes(row, reader->pot_column);
    if (signal->pot_length > MAX_PROFILE_LENGTH) return false;
    if (pot) memcpy(signal->pot, pot, signal->pot_length);
    return signal->fft_len >= MIN_FFT_LENGTH;
}

static bool read_signal(Reader *reader, sqlite3_stmt *row, void *into, Error *error) {
    Result *result = into;
    Signal signal = {0};
    const char *kind = text_at(row, KIND);
    while (signal.kind < SIGNAL_KINDS && strcmp(kind, signal_kind_name(signal.kind)) != 0) signal.kind++;
    if (signal.kind == SIGNAL_KINDS || !read_numbers(reader, row, &signal))
        return FAIL(error, ERROR_INPUT, "one of its rows in `signals` is not a signal");
    if (!sqlite3_column_int(row, IS_BEST)) return result_append(result, &signal, error);
    result->best[signal.kind] = signal;
    result->has_best[signal.kind] = true;
    return true;
}

static bool read_header(const char *text, Header *header, Error *error) {
    Markup markup = {text, text, text + strlen(text)};
    Tag opening;
    if (!markup_next_tag(&markup, &opening)) return FAIL(error, ERROR_INPUT, "its header is damaged");
    return header_read(&markup, &opening, header, error);
}

static bool read_header_columns(sqlite3_stmt *row, Header *header, Error *error) {
    snprintf(header->name, sizeof header->name, "%s", text_at(row, HEADER_NAME));
    text_sanitize(header->name);
    header->start_julian_date = sqlite3_column_double(row, START_TIME);
    header->center_hz = header->base_hz = sqlite3_column_double(row, CENTER_FREQ);
    header->sample_rate = sqlite3_column_double(row, SAMPLE_RATE);
    header->angle_range = sqlite3_column_double(row, ANGLE_RANGE);
    header->ifft_len = 1;
    double samples = round(sqlite3_column_double(row, DURATION) * header->sample_rate);
    if (!(samples >= 1 && samples <= MAX_SAMPLES && header->sample_rate > 0))
        return FAIL(error, ERROR_INPUT, "its duration and sample_rate are not a workunit's");
    header->sample_count = (uint32_t)samples;
    return true;
}

static bool read_result(Reader *reader, sqlite3_stmt *row, StoredResult *stored, Error *error) {
    Result *result = &stored->file.result;
    result->overflow = sqlite3_column_int(row, OVERFLOWED);
    result->tracks_left_out = (uint32_t)sqlite3_column_int64(row, LEFT_OUT);
    sqlite3_reset(reader->signals);
    sqlite3_bind_int64(reader->signals, 1, sqlite3_column_int64(row, ID));
    if (!each_row(reader, reader->signals, read_signal, result, error)) return false;
    if (result->overflow && result_classic_count(result) == 0)
        return FAIL(error, ERROR_INPUT, "it is an overflow, but has no signals");
    return stored->has_header ? read_header(text_at(row, HEADER), &stored->file.header, error)
                              : read_header_columns(row, &stored->file.header, error);
}

static const char *if_there(const char *path) {
    return access(path, F_OK) == 0 ? path : NULL;
}

static bool visit_result(Reader *reader, sqlite3_stmt *row, void *unused, Error *error) {
    (void)unused;
    const char *path = reader->database.path, *stem = text_at(row, KEPT_AS);
    char *result = allocate_text(error, KEPT_PATH, path, stem, KEPT_RESULT);
    char *workunit = allocate_text(error, KEPT_PATH, path, stem, KEPT_WORKUNIT);
    StoredResult stored = {.name = text_at(row, NAME), .has_header = *text_at(row, HEADER)};
    bool done = result && workunit &&
                (read_result(reader, row, &stored, error) || FAIL_IN(error, "%s: %s", path, stored.name));
    if (done && *stem) stored.result_path = if_there(result), stored.workunit_path = if_there(workunit);
    done = done && reader->visitor.result(reader->visitor.context, &stored, error);
    result_file_free(&stored.file);
    free(result);
    free(workunit);
    return done;
}

static bool visit_failure(Reader *reader, sqlite3_stmt *row, void *unused, Error *error) {
    (void)unused;
    return reader->visitor.failure(reader->visitor.context, text_at(row, 0), error);
}

static bool read_all(Reader *reader, Error *error) {
    Database *database = &reader->database;
    reader->signals =
        database_prepare(database, "SELECT * FROM signals WHERE workunit_id = ? ORDER BY position", error);
    if (!reader->signals) return false;
    for (size_t i = 0; SIGNAL_FIELDS[i].field.name; i++)
        reader->field_columns[i] = column_named(reader->signals, signal_column(&SIGNAL_FIELDS[i]));
    reader->pot_column = column_named(reader->signals, "pot");

    const char *sql = database->version == 1 ? WORKUNITS_SQL("0, NULL, NULL")
                                             : WORKUNITS_SQL("tracks_left_out, kept_as, header");
    sqlite3_stmt *workunits = database_prepare(database, sql, error);
    // A job that failed may have been submitted again.
    sqlite3_stmt *failures = database_prepare(
        database, "SELECT name FROM failures WHERE name NOT IN (SELECT name FROM workunits) ORDER BY name",
        error);
    bool done = workunits && failures && each_row(reader, workunits, visit_result, NULL, error) &&
                each_row(reader, failures, visit_failure, NULL, error);
    sqlite3_finalize(workunits);
    sqlite3_finalize(failures);
    return done;
}

bool stored_results_read(const char *path, StoredVisitor visitor, Error *error) {
    Reader reader = {.visitor = visitor};
    bool done = database_open_to_read(&reader.database, path, error) && read_all(&reader, error);
    sqlite3_finalize(reader.signals);
    database_close(&reader.database);
    return done;
}
