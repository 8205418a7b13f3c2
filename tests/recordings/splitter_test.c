// The whole splitter in one process, where the sanitizers can watch it.
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "dsp/elementary.h"
#include "dsp/random.h"
#include "recordings/readers.h"
#include "recordings/splitter.h"
#include "recordings/steady_lines.h"
#include "tests/unit.h"
#include "workunits/header_compose.h"
#include "workunits/limits.h"

static const double TUNING = 100e6, LINE_HZ = 3210.5, SECONDS = 9;

static void write_noise_and_a_line(char *path, double rate) {
    FILE *file = fdopen(mkstemp(path), "wb");
    assert_non_null(file);
    for (uint64_t i = 0; i < (uint64_t)(SECONDS * rate); i++) {
        Phasor line = phasor(turn_from(LINE_HZ * (double)i / rate));
        uint64_t bits = random_at(1, i);
        int16_t parts[] = {(int16_t)((int8_t)bits + 9 * line.re),
                           (int16_t)((int8_t)(bits >> 8) + 9 * line.im)};
        fwrite(parts, sizeof parts, 1, file);
    }
    assert_int_equal(fclose(file), 0);
}

static bool count_workunit(void *count, const Workunit *workunit, Error *error) {
    ++*(size_t *)count;
    return header_check(&workunit->header, error);
}

static void split_at(double rate, size_t workunits) {
    char path[] = "splitter-XXXXXX";
    write_noise_and_a_line(path, rate);
    Error error;
    Header model;
    Recording recording;
    assert_true(header_init_default(&model, &error));
    RecordingFlags flags = {"ci16", rate, TUNING, NAN, recording_no_flags().observation};
    assert_true(recording_open(&(const char *){path}, 1, &flags, &recording, &error));
    SplitOptions options = {
        .name = "test", .threads = 3, .most_samples = MIN_SAMPLES, .bits = 1, .settings = &model.settings};

    size_t count = 0;
    SplitOutcome outcome;
    assert_true(split_recording(&recording, &options, ".",
                                (SplitSink){.take = count_workunit, .context = &count}, &outcome, &error));
    assert_int_equal(count, workunits);
    Bands lines = {0};
    assert_true(find_steady_lines(&recording, &options, ".", &lines, &error));
    assert_int_equal(lines.count, 1);
    assert_true(fabs(lines.items[0].low_hz - TUNING - LINE_HZ) < 0.3);

    free(lines.items);
    recording_free(&recording);
    header_free(&model);
    unlink(path);
}

static void a_line_is_found_at_any_count_of_channels(void **state) {
    (void)state;
    split_at(9000, 3);
    split_at(18000, 9);
    split_at(37500, 15);
}

static void windows_cover_all_but_a_sliver(void **state) {
    (void)state;
    const Grid grid = {.longest = 1 << 20};
    assert_int_equal(grid_window_count(&grid, MIN_SAMPLES - HOP), 0);
    for (uint64_t total = MIN_SAMPLES; total < 4 << 20; total += HOP) {
        uint64_t length = grid_window(&grid, total, 0).length, end = length;
        assert_true(length <= total && (length == 1 << 20 || 2 * length > total));
        for (uint64_t i = 1; i < grid_window_count(&grid, total); i++) {
            uint64_t start = grid_window(&grid, total, i).start;
            assert_true(start % HOP == 0 && start + length / 8 <= end && start + length > end);
            end = start + length;
        }
        assert_true(end <= total && total - end < length / 32);
    }
}

static void tracks_get_whole_scans_and_wide_enough_margins(void **state) {
    (void)state;
    static const double rates[] = {1000, 12001, 48000, 250e3, 2.4e6, 2929687.5, 8e8}, drifts[] = {0, 4, 32};
    for (uint64_t trial = 0; trial < 105; trial++) {
        double rate = rates[trial % COUNT_OF(rates)], seconds = 40 + (double)(random_at(2, trial) % 1500);
        Settings settings = {.tracks = {.coherence = 1, .drift_limit = drifts[trial % COUNT_OF(drifts)]}};
        Capture capture = {.sample_count = (uint64_t)(rate * seconds), .sample_rate = rate};
        Grid grid;
        Error error;
        assert_true(grid_for(&capture, &(SplitOptions){.settings = &settings}, &grid, &error));
        uint64_t total = grid_output_of(&grid, capture.sample_count), count = grid_window_count(&grid, total);
        Window last = grid_window(&grid, total, count - 1);
        double each = last.samples / grid.sample_rate;
        assert_true(count == 1 || seconds > 600 || settings.tracks.drift_limit > 4);
        assert_true(last.samples <= last.length && last.length <= grid.longest &&
                    last.start + last.samples <= total);
        assert_true(each <= 610 && each * (double)count > 0.9 * seconds);
        assert_true(grid.margin_hz >= settings.tracks.drift_limit * each / 2 + 20);
        assert_true(grid.spacing_hz + 2 * grid.margin_hz < grid.sample_rate);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_found_at_any_count_of_channels),
        cmocka_unit_test(windows_cover_all_but_a_sliver),
        cmocka_unit_test(tracks_get_whole_scans_and_wide_enough_margins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
