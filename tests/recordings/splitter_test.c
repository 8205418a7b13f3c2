// The whole splitter in one process, where the sanitizers can watch it.
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "dsp/elementary.h"
#include "dsp/random.h"
#include "recordings/layout.h"
#include "recordings/open.h"
#include "recordings/splitter.h"
#include "recordings/steady_lines.h"
#include "recordings/windows.h"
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
    assert_true(recording_open(path, &(RecordingFlags){"ci16", rate, TUNING, NAN}, &recording, &error));
    SplitOptions options = {
        .name = "test", .most_samples = MIN_SAMPLES, .bits = 1, .settings = &model.settings};

    size_t count = 0;
    assert_true(split_recording(&recording, &options, ".",
                                (SplitSink){.take = count_workunit, .context = &count}, &error));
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
    split_at(90000, 33);
}

static void windows_cover_all_but_a_sliver(void **state) {
    (void)state;
    assert_int_equal(windows_for(MIN_SAMPLES - HOP, 1 << 20).count, 0);
    for (uint64_t total = MIN_SAMPLES; total < 4 << 20; total += HOP) {
        Windows windows = windows_for(total, 1 << 20);
        assert_true(windows.length <= total && (windows.length == 1 << 20 || 2 * windows.length > total));
        uint64_t end = windows.length;
        for (uint64_t i = 1; i < windows.count; i++) {
            uint64_t start = window_start(windows, i);
            assert_true(start % HOP == 0 && start + windows.length / 8 <= end &&
                        start + windows.length > end);
            end = start + windows.length;
        }
        assert_true(end <= total && total - end < windows.length / 32);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_found_at_any_count_of_channels),
        cmocka_unit_test(windows_cover_all_but_a_sliver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
