// The plan's order and limits, and settings that are lawful but odd.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "client/folds.h"
#include "client/plan.h"
#include "tests/numbers.h"
#include "workunits/header_compose.h"

typedef struct {
    Header header;
    Plan plan;
    Error error;
} Fixture;

static int open_fixture(void **state) {
    Error error;
    Fixture *f = *state = allocate(1, sizeof *f, &error);
    return !(f && header_init_default(&f->header, &error) && header_limit_drift(&f->header, 1, 5, &error));
}

static int close_fixture(void **state) {
    Fixture *f = *state;
    plan_free(&f->plan);
    header_free(&f->header);
    free(f);
    return 0;
}

static bool make_plan(Fixture *f) {
    if (!header_check(&f->header, &f->error)) fail_msg("%s", f->error.message);
    plan_free(&f->plan);
    return plan_create(&f->header, &f->plan, &f->error);
}

static void assert_refused(Fixture *f, const char *words) {
    assert_false(make_plan(f));
    assert_int_equal(f->error.kind, ERROR_INPUT);
    assert_non_null(strstr(f->error.message, words));
}

static int64_t order_of(Pair pair) {
    return ((int64_t)abs(pair.drift_index) * 2 + (pair.drift_index < 0)) * LOG_LENGTHS + pair.log_length;
}

static void test_pairs_go_by_rate_then_sign_then_length(void **state) {
    Fixture *f = *state;
    assert_true(make_plan(f));
    int64_t balance = 0;
    for (size_t i = 1; i < f->plan.pair_count; i++) {
        Pair pair = f->plan.pairs[i];
        assert_true(order_of(f->plan.pairs[i - 1]) < order_of(pair));
        assert_true(fabs(pair_drift_rate(&f->plan, pair)) <=
                    (pair.log_length >= 16 ? 1 : 5) + f->plan.drift_step / 2);
        balance += (int64_t)pair.drift_index * (pair.log_length + pair.pulses);
    }
    assert_true(f->plan.pair_count > 1000);
    assert_int_equal(balance, 0);
}

static void test_every_pair_is_found_from_its_printed_rate_and_no_other(void **state) {
    Fixture *f = *state;
    assert_true(make_plan(f));
    const Plan *plan = &f->plan;
    Dice dice = {.seed = 5};
    uint32_t index;
    for (size_t i = 0; i < plan->pair_count; i++) {
        uint32_t length = 1U << plan->pairs[i].log_length;
        double rate = pair_drift_rate(plan, plan->pairs[i]);
        assert_true(
            plan_find_pair(plan, length, rate + (roll(&dice) - 0.5) * 0.4 * plan->drift_step, &index));
        assert_int_equal(index, i);
        assert_false(plan_find_pair(plan, length, rate + plan->drift_step / 2, &index));
    }
    const uint32_t unplanned[] = {0, 4, 24, 1 << 18, 1U << 31};
    for (size_t i = 0; i < COUNT_OF(unplanned); i++)
        assert_false(plan_find_pair(plan, unplanned[i], 0, &index));
    const double off_plan[] = {plan->drift_step, NAN, 1e300};
    for (size_t i = 0; i < COUNT_OF(off_plan); i++)
        assert_false(plan_find_pair(plan, 8, off_plan[i], &index));
}

static void test_too_many_pairs_are_refused(void **state) {
    Fixture *f = *state;
    f->header.settings.chirps[1].chirp_limit = 2e4;
    assert_refused(f, "the limit is 20000000");
}

// The grid is that of the finest length, even one that is searched only at rest.
static void test_rates_too_far_along_the_grid_are_refused(void **state) {
    Fixture *f = *state;
    f->header.settings.chirps[0].chirp_limit = 0;
    f->header.settings.chirps[1] = (ChirpRange){1e7, 8};
    assert_refused(f, "2^30");
}

static void test_segments_that_barely_advance_are_refused(void **state) {
    Fixture *f = *state;
    Settings *settings = &f->header.settings;
    settings->pulse_min = settings->triplet_min = 5000;
    settings->pulse_beams = 0.5;
    settings->pot_overlap_factor = 0.4998;
    assert_refused(f, "pot_overlap_factor");
}

static void assert_segments_cover(const LengthPlan *at) {
    uint32_t reached = 0;
    for (uint32_t segment = 0; segment < at->segment_count; segment++) {
        uint32_t start = segment_start(at, segment);
        assert_true(start <= reached && start + at->segment_length > reached);
        reached = start + at->segment_length;
    }
    assert_int_equal(reached, at->spectra);
}

static void test_any_motion_gives_segments_that_cover_the_spectra(void **state) {
    Fixture *f = *state;
    const double angles[] = {0, 1e-300, 0.01, 0.05, 0.42, 3, 300}, beams[] = {0.01, 0.3, 1, 2.5, 1000};
    Settings *settings = &f->header.settings;
    settings->pulse_min = settings->triplet_min = 11;
    assert_true(header_limit_drift(&f->header, 0, 0, &f->error));
    for (size_t i = 0; i < COUNT_OF(angles) * COUNT_OF(beams); i++) {
        f->header.angle_range = angles[i % COUNT_OF(angles)];
        settings->pulse_beams = beams[i / COUNT_OF(angles)];
        settings->pot_overlap_factor = 0.9 * fmin(settings->pulse_beams, 1);
        assert_true(make_plan(f));
        for (const LengthPlan *at = f->plan.lengths; at < f->plan.lengths + LOG_LENGTHS; at++) {
            if (!at->triplets && !at->pulse_pair_count) continue;
            assert_true(at->segment_length >= FEWEST_TERMS && at->fold_levels <= MAX_FOLD_LEVELS);
            assert_segments_cover(at);
        }
    }
}

// At an angle range of 0.066 degrees sigma is 20.6 points, and every point lies within 2u of every centre.
static void test_gaussians_need_room_for_a_base(void **state) {
    Fixture *f = *state;
    const double angles[] = {0.07, 0.066, 0.03, 1e-6};
    f->header.settings.pot_min_slew = 1e-9;
    assert_true(header_limit_drift(&f->header, 0, 0, &f->error));
    for (size_t i = 0; i < COUNT_OF(angles); i++) {
        f->header.angle_range = angles[i];
        assert_true(make_plan(f));
        assert_int_equal(f->plan.lengths[10].gaussians, i == 0);
        // The grid is still that of a Gaussian search, whose finest length is 2^14.
        double beam_seconds = f->plan.duration * f->plan.beam / angles[i];
        assert_close(f->plan.drift_step, 0.1665 / (2 * beam_seconds * f->plan.duration / 64), 1e-12);
    }
}

#define PLAN_TEST(test) cmocka_unit_test_setup_teardown(test, open_fixture, close_fixture)

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAN_TEST(test_pairs_go_by_rate_then_sign_then_length),
        PLAN_TEST(test_every_pair_is_found_from_its_printed_rate_and_no_other),
        PLAN_TEST(test_too_many_pairs_are_refused),
        PLAN_TEST(test_rates_too_far_along_the_grid_are_refused),
        PLAN_TEST(test_segments_that_barely_advance_are_refused),
        PLAN_TEST(test_any_motion_gives_segments_that_cover_the_spectra),
        PLAN_TEST(test_gaussians_need_room_for_a_base),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
