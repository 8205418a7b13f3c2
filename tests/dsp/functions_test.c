// The elementary functions against libm, and the gamma tail against closed forms.
#include <float.h>

#include "base/memory.h"
#include "dsp/elementary.h"
#include "dsp/gamma.h"
#include "tests/numbers.h"

enum { TRIALS = 20000 };

static void test_phasors_agree_with_libm(void **state) {
    (void)state;
    for (uint64_t i = 0; i < TRIALS; i++) {
        // The first few lie on either side of each eighth of a turn, where the series is at its worst.
        Turn angle = i < 24 ? (i / 3 << 61) + i % 3 - 1 : random_at(1, i);
        long double radians = (long double)angle * 0x1p-63L * M_PIl;
        assert_near(phasor(angle).re, (double)cosl(radians), 2 * DBL_EPSILON);
        assert_near(phasor(angle).im, (double)sinl(radians), 2 * DBL_EPSILON);
    }
}

static void test_turns_wrap_and_negate_exactly(void **state) {
    (void)state;
    assert_int_equal(turn_from(0.25), 1ULL << 62);
    assert_int_equal(turn_from(1e6 + 0.25), 1ULL << 62);
    assert_int_equal(turn_from(-0.25), 3ULL << 62);
    assert_int_equal(turn_from(-7), 0);
    assert_int_equal(turn_from(1e-9) + turn_from(-1e-9), 0);
}

static void test_exp_and_log_agree_with_libm(void **state) {
    (void)state;
    Dice dice = {.seed = 2};
    for (int i = 0; i < TRIALS; i++) {
        double x = (roll(&dice) - 0.5) * (i % 2 ? 1400 : 2), y = exp(x);
        assert_close(exact_exp(x), y, 3 * DBL_EPSILON);
        assert_close(exact_log(y), log(y), 3 * DBL_EPSILON);
    }
}

static void test_exp_and_log_at_their_ends(void **state) {
    (void)state;
    assert_true(exact_exp(0) == 1 && exact_log(1) == 0);
    assert_true(exact_exp(-1e300) == 0 && exact_exp(-INFINITY) == 0 && exact_exp(1e300) == INFINITY);
    assert_true(exact_log(0) == -INFINITY && exact_log(INFINITY) == INFINITY);
    assert_true(isnan(exact_exp(NAN)) && isnan(exact_log(NAN)) && isnan(exact_log(-1)));
    assert_close(exact_log(DBL_TRUE_MIN), -1074 * M_LN2, DBL_EPSILON);
}

// For a whole a, Q is the chance that a Poisson count with mean x is below a.
static void test_gamma_tail_matches_closed_forms(void **state) {
    (void)state;
    Dice dice = {.seed = 3};
    for (int i = 0; i < 500; i++) {
        int a = 1 + (int)roll_below(&dice, 200);
        double x = 3 * a * roll(&dice), term = 1, sum = 0;
        for (int k = 1; k <= a; k++) sum += term, term *= x / k;
        assert_near(log_gamma_tail(a, x), log(sum) - x, 1e-11);
        assert_near(log_gamma_tail(0.5, x), log(erfc(sqrt(x))), 1e-11);
    }
    assert_true(log_gamma_tail(3, 0) == 0);
}

static void test_the_inverse_lands_near_known_roots(void **state) {
    (void)state;
    const struct {
        double a, y, x;
    } roots[] = {{3, -20, 25.8918836981},
                 {5, -22, 32.923827429},
                 {96, -24, 174.152878247},
                 {2560, -26, 2919.46652581}};
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        assert_near(log_gamma_tail(roots[i].a, roots[i].x), roots[i].y, 1e-8);
        assert_close(inverse_log_gamma_tail(roots[i].a, roots[i].y), roots[i].x, 1e-4);
    }
}

static void test_the_inverse_converges_for_every_fold_and_threshold(void **state) {
    (void)state;
    const double chances[] = {-1, -5, -30, -1e3, -1e9};
    for (uint32_t adds = 3; adds < 1 << 20; adds *= 2)
        for (size_t i = 0; i < COUNT_OF(chances); i++) {
            double x = inverse_log_gamma_tail(adds, chances[i]);
            assert_true(x > adds);
            assert_close(log_gamma_tail(adds, x), chances[i], 1e-4);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_phasors_agree_with_libm),
        cmocka_unit_test(test_turns_wrap_and_negate_exactly),
        cmocka_unit_test(test_exp_and_log_agree_with_libm),
        cmocka_unit_test(test_exp_and_log_at_their_ends),
        cmocka_unit_test(test_gamma_tail_matches_closed_forms),
        cmocka_unit_test(test_the_inverse_lands_near_known_roots),
        cmocka_unit_test(test_the_inverse_converges_for_every_fold_and_threshold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
