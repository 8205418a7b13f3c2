#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/numbers.h"
#include "validator/signal_index.h"

enum { CROWD = 20000 };

// Within `spread` tolerances of one signal, whose right ascension is on the seam at 24 hours.
static Signal scattered(Dice *dice, SignalKind kind, double spread) {
    Signal signal = {.kind = kind, .fft_len = roll(dice) < 0.9 ? 64 : 128, .time = 2454193.5, .freq = 1.42e9};
    Rules rules = rules_of(kind, FOR_COMPARISON);
    for (size_t i = 0; i < rules.count; i++) {
        const Rule *rule = rules.items[i];
        if (rule->measure == MEASURE_COUNT) continue;
        double *value = (double *)((char *)&signal + rule->offset);
        *value += (rule->measure == MEASURE_RELATIVE) + (roll(dice) - 0.5) * spread * rule->tolerance;
    }
    return signal;
}

static Signal *many_scattered(Dice *dice, size_t count, int kinds, double spread) {
    Signal *signals = calloc(count, sizeof *signals);
    assert_non_null(signals);
    for (size_t i = 0; i < count; i++)
        signals[i] = scattered(dice, (SignalKind)((PULSE + i % kinds) % CLASSIC_KINDS), spread);
    return signals;
}

static double least_gap(const Signal *signals, size_t count, const Signal *wanted) {
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        if (signals[i].kind == wanted->kind)
            least = fmin(least, signal_gap(&signals[i], wanted, FOR_COMPARISON).size);
    return least;
}

static void it_finds_what_looking_at_all_of_them_finds(void **state) {
    (void)state;
    Dice dice = {.seed = 1};
    int matches = 0, misses = 0;
    for (size_t count = 5; count < 3000; count = count * 2 + 1) {
        Error error;
        Signal *signals = many_scattered(&dice, count, CLASSIC_KINDS, 3);
        SignalIndex *index = signal_index_create(signals, count, FOR_COMPARISON, &error);
        for (int trial = 0; trial < 100; trial++) {
            Signal wanted = scattered(&dice, (SignalKind)(trial % CLASSIC_KINDS), 3);
            double least = least_gap(signals, count, &wanted);
            double found = signal_gap(signal_index_nearest(index, &wanted), &wanted, FOR_COMPARISON).size;
            assert_true(found == least || (least > 1 && count > 500));
            least <= 1 ? matches++ : misses++;
        }
        signal_index_destroy(index);
        free(signals);
    }
    assert_true(matches > 100 && misses > 100);
}

static void each_of_equal_signals_can_be_taken_once(void **state) {
    (void)state;
    enum { COUNT = 50 };
    Signal signals[COUNT];
    for (int i = 0; i < COUNT; i++) signals[i] = (Signal){.kind = TRIPLET, .peak_power = 9};
    Error error;
    SignalIndex *index = signal_index_create(signals, COUNT, FOR_AUDIT, &error);
    assert_null(signal_index_nearest(index, &(Signal){.kind = SPIKE, .peak_power = 9}));
    for (int i = 0; i < COUNT; i++) {
        const Signal *taken = signal_index_nearest(index, signals);
        assert_non_null(taken);
        signal_index_remove(index, taken);
    }
    assert_null(signal_index_nearest(index, signals));
    signal_index_destroy(index);
}

static bool matches_within_the_limit(const Signal *signals, const Signal *wanted, Error *error) {
    SignalIndex *index = signal_index_create(signals, CROWD, FOR_COMPARISON, error);
    for (size_t i = 0; i < CROWD; i++) signal_index_nearest(index, &wanted[i]);
    bool within = signal_index_check(index, error);
    signal_index_destroy(index);
    return within;
}

static void a_crowd_matches_its_own_copy_but_another_crowd_is_refused(void **state) {
    (void)state;
    Dice dice = {.seed = 2};
    Signal *crowd = many_scattered(&dice, CROWD, 1, 1), *other = many_scattered(&dice, CROWD, 1, 1);
    Error error;
    assert_true(matches_within_the_limit(crowd, crowd, &error));
    assert_false(matches_within_the_limit(crowd, other, &error));
    assert_non_null(strstr(error.message, "limit"));
    free(crowd);
    free(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_what_looking_at_all_of_them_finds),
        cmocka_unit_test(each_of_equal_signals_can_be_taken_once),
        cmocka_unit_test(a_crowd_matches_its_own_copy_but_another_crowd_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
