#include "candidates/groups.h"

#include "base/memory.h"
#include "tests/unit.h"

enum { MOST_TRACKS = 8, LONGEST_GAP = 300 };

// `expected` has a digit for each track: the index of its group's first.
static void check_groups(const Track *tracks, size_t count, const char *expected) {
    Error error;
    size_t group[MOST_TRACKS];
    char found[MOST_TRACKS + 1] = "";
    assert_true(tracks_group(tracks, count, LONGEST_GAP, group, &error));
    for (size_t i = 0; i < count; i++) found[i] = (char)('0' + group[i]);
    assert_string_equal(found, expected);
}

static Track spike(double time, double duration, double freq, double rate) {
    return (Track){SPIKE, time, duration, freq, 1 / duration, rate, 0};
}

static void a_drifting_tone_is_followed_across_gaps(void **state) {
    (void)state;
    const Track tracks[] = {
        spike(10, 10, 1000, 5),   spike(400, 10, 2950.3, 5.001),
        spike(200, 10, 1950, 5),  spike(200, 10, 1960, 5), // beside it
        spike(200, 10, 1950, -5),                          // crossing it
        spike(900, 10, 5450, 5),                           // too long after
    };
    check_groups(tracks, COUNT_OF(tracks), "000345");
}

static void a_wide_bin_does_not_weld_two_tones(void **state) {
    (void)state;
    const Track tracks[] = {spike(10, 10, 1000, 0), spike(10, 10, 1040, 0), spike(10, 0.01, 990, 0),
                            spike(10, 0.01, 1050, 0)};
    check_groups(tracks, COUNT_OF(tracks), "0101");
}

static void pulses_need_related_periods(void **state) {
    (void)state;
    const Track tracks[] = {
        {PULSE, 10, 12, 3000, 300, 0, 0.9},
        {PULSE, 90, 12, 3000, 300, 0, 0.4501},
        {PULSE, 10, 12, 3000, 300, 0, 0.7},
        {TRIPLET, 10, 12, 3000, 300, 0, 0.9},
    };
    check_groups(tracks, COUNT_OF(tracks), "0023");
}

static void echoes_need_the_same_delay_and_subband(void **state) {
    (void)state;
    const Track tracks[] = {
        {AUTOCORR, 7, 13, 0, 1e4, 1, 0.5},
        {AUTOCORR, 60, 13, 0, 1e4, -20, 0.5},
        {AUTOCORR, 7, 13, 0, 1e4, 1, 0.501},
        {AUTOCORR, 7, 13, 1e4, 1e4, 1, 0.5},
    };
    check_groups(tracks, COUNT_OF(tracks), "0023");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_drifting_tone_is_followed_across_gaps),
        cmocka_unit_test(a_wide_bin_does_not_weld_two_tones),
        cmocka_unit_test(pulses_need_related_periods),
        cmocka_unit_test(echoes_need_the_same_delay_and_subband),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
