// A scan's estimate follows what is measured, however wrong the forecast was.
#include "cli/scan/pace.h"

#include <math.h>

#include "tests/unit.h"

static void expect_near(double seconds, double expected) {
    assert_true(fabs(seconds - expected) < 0.05 * expected);
}

static void before_any_work_it_is_the_forecast(void **state) {
    (void)state;
    expect_near(pace_seconds_left(&(Pace){.split.total = 10, .search.total = 90}, 0), 100);
}

static void a_slow_disk_says_nothing_of_the_search(void **state) {
    (void)state;
    Pace pace = {.split = {.total = 100, .done = 50}, .search.total = 90, .split_seconds = 500};
    expect_near(pace_seconds_left(&pace, 500), 500 + 90);
}

static void results_that_were_there_neither_cost_time_nor_flatter_the_pace(void **state) {
    (void)state;
    Pace pace = {.split = {.total = 10, .done = 10},
                 .search = {.total = 1000, .done = 100, .spared = 800},
                 .split_seconds = 10};
    expect_near(pace_seconds_left(&pace, 10 + 300), 300);
}

static void a_few_seconds_outweigh_a_forecast_that_is_far_off(void **state) {
    (void)state;
    expect_near(pace_seconds_left(&(Pace){.search = {.total = 3, .done = 1}}, 20), 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(before_any_work_it_is_the_forecast),
        cmocka_unit_test(a_slow_disk_says_nothing_of_the_search),
        cmocka_unit_test(results_that_were_there_neither_cost_time_nor_flatter_the_pace),
        cmocka_unit_test(a_few_seconds_outweigh_a_forecast_that_is_far_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
