// How a batch shares out its screens. This file stands in for the CPU screen, and can lose the first one.
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "client/cpu/cpu_screen.h"
#include "client/plain_screen.h"
#include "engine/batch.h"
#include "tests/unit.h"
#include "workunits/synth.h"

enum { WORKUNITS = 8 };

static atomic_int screens_opened, failed_loads;
static bool first_is_lost;

static ShortText path_of(int workunit, const char *suffix) {
    ShortText path;
    snprintf(path.text, sizeof path.text, "%d.%s", workunit, suffix);
    return path;
}

static bool fail_to_load(Screen *screen, const Prepared *prepared, StopToken stop_token, Error *error) {
    (void)screen, (void)prepared, (void)stop_token;
    failed_loads++;
    return FAIL(error, ERROR_DEVICE, "the card fell off the bus");
}

static bool fail_to_sum(Screen *screen, const TrackPass *pass, StopToken stop_token, TreeTracks *tracks,
                        Error *error) {
    (void)pass, (void)tracks;
    return fail_to_load(screen, NULL, stop_token, error);
}

Screen *cpu_screen_create(const CpuOptions *options, Error *error) {
    (void)options;
    Screen *screen = plain_screen_create(error);
    if (screen && screens_opened++ == 0 && first_is_lost) {
        screen->load = fail_to_load;
        screen->sum_tracks = fail_to_sum;
    }
    return screen;
}

static int write_workunits(uint32_t fft_lengths, TrackSettings tracks) {
    Workunit workunit;
    Error error;
    assert_true(synth_begin(&workunit, MIN_SAMPLES, 0, 0, &error));
    workunit.header.settings.analysis_fft_lengths = fft_lengths;
    workunit.header.settings.tracks = tracks;
    assert_true(synth_finish(&workunit, 1, NULL, 0, &error));
    for (int i = 0; i < WORKUNITS; i++) assert_true(workunit_write(path_of(i, "wu").text, &workunit, &error));
    workunit_free(&workunit);
    return 0;
}

static int write_spike_workunits(void **state) {
    (void)state;
    return write_workunits(4096, (TrackSettings){0});
}

static int write_track_workunits(void **state) {
    (void)state;
    return write_workunits(0, (TrackSettings){.coherence = 0.4, .drift_limit = 1, .odds = 0.01, .most = 10});
}

static void began(void *context, const Screens *screens) {
    (void)context, (void)screens;
}

static void searching(void *context, const Task *task, const Screen *screen) {
    (void)context, (void)task, (void)screen;
}

static void advanced(void *context, double share) {
    *(atomic_long *)context += lround(1e6 * share);
}

static void ended(void *context, const Task *task, TaskEnd end, const Error *error) {
    (void)context, (void)task, (void)end, (void)error;
}

// Returns how many results were written.
static size_t run_batch(ScreenChoice choice, Error *error) {
    screens_opened = failed_loads = 0;
    error->message[0] = '\0';
    atomic_long millionths = 0;
    choice.backend = BACKEND_CPU;
    BatchOptions options = {.screens = choice,
                            .task.checkpoint_seconds = INFINITY,
                            .watcher = {began, searching, advanced, ended, NULL},
                            .expected = WORKUNITS};
    BatchRunner *batch = batch_start(&options, error);
    assert_non_null(batch);
    for (int i = 0; i < WORKUNITS; i++)
        if (!batch_add(batch, (BatchItem){path_of(i, "wu").text, .result_path = path_of(i, "sah").text,
                                          .context = &millionths}))
            break;
    BatchTally tally;
    bool whole = batch_finish(batch, &tally, error);
    assert_int_equal(whole, !error->message[0]);
    batch_destroy(batch);

    size_t written = 0;
    for (int i = 0; i < WORKUNITS; i++) written += unlink(path_of(i, "sah").text) == 0;
    assert_int_equal(tally.searched, written);
    assert_int_equal(lround((double)millionths / 1e6), written);
    return written;
}

static void the_batch_ends_when_its_only_card_is_lost(void **state) {
    (void)state;
    Error error;
    first_is_lost = true;
    assert_int_equal(run_batch((ScreenChoice){.threads = WORKUNITS}, &error), 0);
    assert_int_equal(failed_loads, 3);
    assert_non_null(strstr(error.message, "giving up"));
}

static void a_twin_takes_over_from_a_screen_that_fails(void **state) {
    (void)state;
    Error error;
    first_is_lost = true;
    assert_int_equal(run_batch((ScreenChoice){.devices = "0,0", .threads = 1}, &error), WORKUNITS);
    assert_int_equal(failed_loads, 1);
}

static void all_but_the_last_workunits_get_a_thread_each(void **state) {
    (void)state;
    Error error;
    first_is_lost = false;
    assert_int_equal(run_batch((ScreenChoice){.threads = 3}, &error), WORKUNITS);
    assert_int_equal(screens_opened, 1 + (WORKUNITS - 2 * 3));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_batch_ends_when_its_only_card_is_lost),
        cmocka_unit_test(a_twin_takes_over_from_a_screen_that_fails),
        cmocka_unit_test(all_but_the_last_workunits_get_a_thread_each),
    };
    return cmocka_run_group_tests(tests, write_spike_workunits, NULL) +
           cmocka_run_group_tests(tests, write_track_workunits, NULL);
}
