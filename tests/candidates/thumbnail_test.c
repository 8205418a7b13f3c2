#include "report/thumbnail.h"

#include <math.h>

#include "tests/unit.h"
#include "workunits/synth.h"

static size_t brightest_column(const Thumbnail *thumbnail, size_t row) {
    const uint8_t *levels = &thumbnail->levels[row * thumbnail->columns];
    size_t brightest = 0;
    for (size_t column = 0; column < thumbnail->columns; column++)
        if (levels[column] > levels[brightest]) brightest = column;
    return brightest;
}

static void a_tone_is_drawn_where_it_is(void **state) {
    (void)state;
    Error error;
    Workunit workunit;
    Thumbnail thumbnail;
    Injection tone = {INJECT_TONE, .power = 0.2, .frequency = -3000, .drift = 300};
    assert_true(synth_begin(&workunit, 1 << 16, 0, 1, &error));
    assert_true(synth_finish(&workunit, 1, &tone, 1, &error));
    assert_true(thumbnail_make(&workunit, &thumbnail, &error));
    for (size_t row = 0; row < THUMBNAIL_ROWS; row++) {
        double time = ((double)row + 0.5) / THUMBNAIL_ROWS * header_duration(&workunit.header);
        double share = 0.5 + (tone.frequency + tone.drift * time) / workunit.header.sample_rate;
        size_t column = brightest_column(&thumbnail, row);
        assert_true(fabs((double)column - share * thumbnail.columns) < 3);
        assert_true(thumbnail_power(thumbnail.levels[row * thumbnail.columns + column]) > 10);
    }
    workunit_free(&workunit);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_tone_is_drawn_where_it_is)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
