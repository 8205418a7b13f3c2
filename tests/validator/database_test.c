// What is stored is read back the same, and so is what release 1.0.0 stored.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/output_file.h"
#include "tests/unit.h"
#include "validator/store.h"
#include "validator/stored.h"
#include "workunits/header_compose.h"
#include "workunits/synth.h"

enum { MOST_READ = 4 };

typedef struct {
    StoredResult results[MOST_READ]; // their texts are gone, but show whether they were NULL
    size_t count;
    char failures[64];
} Reading;

static bool take_result(void *context, StoredResult *stored, Error *error) {
    (void)error;
    Reading *reading = context;
    assert_in_range(reading->count, 0, MOST_READ - 1);
    reading->results[reading->count++] = *stored;
    stored->file = (ResultFile){0};
    return true;
}

static bool take_failure(void *context, const char *name, Error *error) {
    (void)error;
    Reading *reading = context;
    size_t used = strlen(reading->failures);
    snprintf(reading->failures + used, sizeof reading->failures - used, "%s;", name);
    return true;
}

static bool read_back(const char *path, Reading *reading, Error *error) {
    *reading = (Reading){0};
    return stored_results_read(path, (StoredVisitor){take_result, take_failure, reading}, error);
}

static void reading_free(Reading *reading) {
    for (size_t i = 0; i < reading->count; i++) result_file_free(&reading->results[i].file);
}

// Every field of every kind has a value of its own.
static Signal signal_of(SignalKind kind) {
    Signal signal = {.kind = kind, .pot_length = kind == PULSE ? 3 : 0, .pot = {7, 0, 255}};
    Error error;
    for (const SignalField *row = SIGNAL_FIELDS; row->field.name; row++) {
        char text[16];
        snprintf(text, sizeof text, "%d", 100 * (int)(row - SIGNAL_FIELDS) + (int)kind);
        if (!row->always_zero && signal_field_applies(row, kind))
            assert_true(field_set(&row->field, &signal, text, &error));
    }
    return signal;
}

static FinishedJob job_named(const char *name) {
    static char text[] = "the file";
    FinishedJob job = {.name = name, .result = {text, strlen(text)}};
    Error error;
    Workunit workunit;
    assert_true(synth_begin(&workunit, MIN_SAMPLES, 0, 1, &error));
    workunit.header.settings.tracks =
        (TrackSettings){.coherence = 0.5, .drift_limit = 4, .odds = 1, .most = 1};
    assert_true(header_compose(&workunit.header, &error));
    job.file.header = workunit.header;

    Result *result = &job.file.result;
    result->tracks_left_out = 5;
    for (int kind = TRACK; kind >= 0; kind--) {
        Signal signal = signal_of(kind);
        assert_true(result_append(result, &signal, &error));
    }
    result->best[PULSE] = signal_of(PULSE);
    result->has_best[PULSE] = true;
    return job;
}

static void test_what_is_stored_is_read_back(void **state) {
    (void)state;
    Error error;
    Database database;
    FinishedJob job = job_named("job");
    assert_true(database_open(&database, "new.sqlite", &error));
    assert_true(store_failure(&database, "job", 8, &error));
    assert_true(store_failure(&database, "lost", 8, &error));
    assert_true(store_result(&database, &job, &error));
    job.name = "with_samples";
    job.workunit = job.result;
    assert_true(store_result(&database, &job, &error));

    Reading reading;
    assert_true(is_database("new.sqlite"));
    assert_false(is_database("new.sqlite.kept/job.sah.gz"));
    assert_true(read_back("new.sqlite", &reading, &error));
    assert_int_equal(reading.count, 2);
    assert_string_equal(reading.failures, "lost;");
    for (size_t i = 0; i < reading.count; i++) {
        const StoredResult *stored = &reading.results[i];
        assert_true(stored->has_header && stored->result_path);
        assert_int_equal(stored->workunit_path != NULL, i == 1);
        assert_true(results_are_identical(&stored->file.result, &job.file.result));
        assert_int_equal(stored->file.result.track_count, 1);
        assert_string_equal(stored->file.header.text, job.file.header.text);
        assert_true(stored->file.header.settings.tracks.coherence == 0.5);
    }
    reading_free(&reading);

    assert_true(database_execute(&database, "UPDATE signals SET fft_len = -1 WHERE workunit_id = 2", &error));
    assert_false(read_back("new.sqlite", &reading, &error));
    assert_non_null(strstr(error.message, "with_samples"));
    reading_free(&reading);
    database_close(&database);
    result_file_free(&job.file);
}

static void test_schema_1_reads_the_same_before_and_after_it_is_migrated(void **state) {
    (void)state;
    Error error;
    const char *source = getenv("STARSIFT_SOURCE");
    char *frozen = allocate_text(&error, "%s/tests/validator/schema-1.sqlite.gz", source ? source : "..");
    Bytes bytes;
    assert_true(input_file_read(frozen, MAX_FILE_BYTES, &bytes, &error));
    assert_true(output_file_save("old.sqlite", bytes.data, bytes.size, &error));
    free(frozen);
    free(bytes.data);

    Reading readings[2];
    Database database;
    for (int version = 1; version <= 2; version++) {
        assert_true(read_back("old.sqlite", &readings[version - 1], &error));
        assert_true(database_open_to_read(&database, "old.sqlite", &error));
        assert_int_equal(database.version, version);
        database_close(&database);
        assert_true(database_open(&database, "old.sqlite", &error));
        database_close(&database);
    }
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        const StoredResult *sky = &readings[i].results[0], *loud = &readings[i].results[1];
        assert_int_equal(readings[i].count, 2);
        assert_string_equal(readings[i].failures, "hopeless;");
        assert_false(sky->has_header || sky->result_path || sky->file.result.overflow);
        assert_int_equal(sky->file.result.count, 369);
        assert_true(loud->file.result.overflow);
        assert_string_equal(loud->file.header.name, "loud");
        assert_int_equal(loud->file.header.sample_count, 32768);
        assert_true(header_lowest_hz(&loud->file.header) == 1420e6 - 9765.625 / 2);
        assert_true(results_are_identical(&sky->file.result, &readings[0].results[0].file.result));
    }
    reading_free(&readings[0]);
    reading_free(&readings[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_what_is_stored_is_read_back),
        cmocka_unit_test(test_schema_1_reads_the_same_before_and_after_it_is_migrated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
