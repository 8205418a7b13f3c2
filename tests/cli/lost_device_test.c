// A batch in which a card is lost. This file stands in for the CPU screen: the first one opened never works.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/folder.h"
#include "cli/run/batch.h"
#include "client/cpu/cpu_screen.h"
#include "client/plain_screen.h"
#include "tests/unit.h"
#include "workunits/synth.h"

enum { WORKUNITS = 8 };

static int screens_opened, failed_loads;

static bool fail_to_load(Screen *screen, const Prepared *prepared, StopToken stop_token, Error *error) {
    (void)screen, (void)prepared, (void)stop_token;
    failed_loads++;
    return FAIL(error, ERROR_DEVICE, "the card fell off the bus");
}

Screen *cpu_screen_create(const CpuOptions *options, Error *error) {
    (void)options;
    Screen *screen = plain_screen_create(error);
    if (screen && screens_opened++ == 0) screen->load = fail_to_load;
    return screen;
}

static int write_workunits(void **state) {
    (void)state;
    Workunit workunit;
    Error error;
    assert_true(folder_create("in", &error) && synth_begin(&workunit, MIN_SAMPLES, 0, 0, &error));
    workunit.header.settings.analysis_fft_lengths = 4096;
    assert_true(synth_finish(&workunit, 1, NULL, 0, &error));
    for (int i = 0; i < WORKUNITS; i++) {
        char path[32];
        snprintf(path, sizeof path, "in/%d.wu", i);
        assert_true(workunit_write(path, &workunit, &error));
    }
    workunit_free(&workunit);
    return 0;
}

// Returns how many results were written.
static int run_batch(const char *devices, Error *error) {
    screens_opened = failed_loads = 0;
    RunOptions options = {.screens = {.backend = BACKEND_CPU, .devices = devices}};
    Jobs jobs;
    assert_true(jobs_list((TextList){(const char *[]){"in"}, 1}, "out", NULL, &jobs, error));
    bool all_done = batch_run(&jobs, &options, error);
    assert_int_equal(all_done, failed_loads == 0);
    int written = 0;
    for (size_t i = 0; i < jobs.count; i++) written += unlink(jobs.items[i].output) == 0;
    jobs_free(&jobs);
    return written;
}

static void the_batch_ends_when_its_only_card_is_lost(void **state) {
    (void)state;
    Error error;
    assert_int_equal(run_batch("0", &error), 0);
    assert_int_equal(failed_loads, 3);
    assert_non_null(strstr(error.message, "giving up"));
}

static void another_card_takes_the_rest(void **state) {
    (void)state;
    Error error;
    int written = run_batch("0,0", &error);
    assert_in_range(failed_loads, 0, 3);
    assert_int_equal(written, WORKUNITS - failed_loads);
    assert_string_equal(error.message, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_batch_ends_when_its_only_card_is_lost),
        cmocka_unit_test(another_card_takes_the_rest),
    };
    return cmocka_run_group_tests(tests, write_workunits, NULL);
}
