// What screen.h promises beyond the numbers: order, the stop token, and letting go.
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "client/cpu/cpu_screen.h"
#include "tests/screens/cases.h"
#include "tests/screens/samples.h"
#include "tests/screens/subjects.h"
#include "tests/unit.h"

static const Bars BARS = {.spike = 20, .autocorrelation = 20, .pulse = 0.9f, .gaussian = 0};

typedef struct {
    Subjects subjects;
    Workunit workunit;
    Prepared prepared;
    StripeOutput output;
    Screen *cpu;
    Error error;
} Fixture;

static int open_fixture(void **state) {
    Error error;
    Fixture *f = *state = allocate(1, sizeof *f, &error);
    return !(f && subjects_open(&f->subjects) &&
             (f->cpu = cpu_screen_create(&(CpuOptions){.threads = 2}, &error)) &&
             case_prepare(case_named("long stare"), &f->workunit, &f->prepared, &error));
}

static int close_fixture(void **state) {
    Fixture *f = *state;
    subjects_close(&f->subjects);
    f->cpu->destroy(f->cpu);
    proposals_free(&f->output.proposals);
    prepared_free(&f->prepared);
    workunit_free(&f->workunit);
    free(f);
    return 0;
}

static void submit(Fixture *f, Screen *screen, uint32_t first, uint32_t count, Bars bars) {
    Stripe stripe = {first, count, bars, .probe = {.pair = first}, .careful = true};
    assert_true(screen->submit(screen, &stripe, &f->error));
}

static StripeStatus collect(Fixture *f, Screen *screen) {
    f->output.proposals.count = 0;
    assert_true(screen->collect(screen, &f->output, &f->error));
    return f->output.status;
}

// The first pairs take far the longest.
static void test_stripes_come_back_oldest_first(void **state) {
    Fixture *f = *state;
    for (size_t i = 0; i < f->subjects.count; i++) {
        Screen *screen = f->subjects.items[i].screen;
        assert_true(screen->load(screen, &f->prepared, (StopToken){0}, &f->error));
        for (int k = 0; k < screen->depth; k++) submit(f, screen, 1 + 2 * k, 2, BARS);
        for (int k = 0; k < screen->depth; k++) {
            assert_int_equal(collect(f, screen), STRIPE_SCREENED);
            assert_true(f->output.proposals.count > 0);
            for (size_t c = 0; c < f->output.proposals.count; c++) {
                assert_in_range(f->output.proposals.items[c].place.pair, 1 + 2 * k, 2 + 2 * k);
            }
        }
        screen->unload(screen);
    }
}

static void test_unloading_drops_the_stripes_in_flight(void **state) {
    Fixture *f = *state;
    for (size_t i = 0; i < f->subjects.count; i++) {
        Screen *screen = f->subjects.items[i].screen;
        assert_true(screen->load(screen, &f->prepared, (StopToken){0}, &f->error));
        for (int k = 0; k < screen->depth; k++) submit(f, screen, 0, 3, BARS);
        screen->unload(screen);
        assert_true(screen->load(screen, &f->prepared, (StopToken){0}, &f->error));
        submit(f, screen, 5, 1, BARS);
        assert_int_equal(collect(f, screen), STRIPE_SCREENED);
        assert_true(f->output.proposals.count > 0);
        assert_int_equal(f->output.proposals.items[0].place.pair, 5);
        screen->unload(screen);
    }
}

typedef struct {
    atomic_int calls, calls_open_to_signals;
    int calls_allowed;
} Owner;

static bool proceed_for_a_while(void *context) {
    Owner *owner = context;
#ifndef _WIN32
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    owner->calls_open_to_signals +=
        !sigismember(&mask, SIGALRM) || !sigismember(&mask, SIGINT) || !sigismember(&mask, SIGTERM);
#endif
    return ++owner->calls <= owner->calls_allowed;
}

// Pair 0 has seven bins to fold, so the stop token can only be asked this often from inside the folds.
static void test_cpu_workers_heed_the_stop_token_inside_a_long_fold(void **state) {
    Fixture *f = *state;
    Owner owner = {.calls_allowed = 100};
    assert_true(f->cpu->load(f->cpu, &f->prepared, (StopToken){proceed_for_a_while, &owner}, &f->error));
    submit(f, f->cpu, 0, 1, BARS);
    assert_int_equal(collect(f, f->cpu), STRIPE_ABANDONED);
    f->cpu->unload(f->cpu);
    assert_in_range(owner.calls, owner.calls_allowed + 1, owner.calls_allowed + 2);
    assert_int_equal(owner.calls_open_to_signals, 0);
}

static void test_cpu_calls_a_stripe_crowded_but_never_a_pair(void **state) {
    Fixture *f = *state;
    Workunit workunit;
    Prepared prepared;
    Case loud = {"", 20, 0, 1 << 12 | 1 << 13, .fill = fill_with_bursts};
    assert_true(case_prepare(&loud, &workunit, &prepared, &f->error));
    workunit.header.settings.pulse_thresh = 1;
    assert_true(f->cpu->load(f->cpu, &prepared, (StopToken){0}, &f->error));
    submit(f, f->cpu, 0, 6, BARS);
    assert_int_equal(collect(f, f->cpu), STRIPE_CROWDED);
    submit(f, f->cpu, 0, 1, BARS);
    assert_int_equal(collect(f, f->cpu), STRIPE_SCREENED);
    assert_true(f->output.proposals.count > 100000);
    f->cpu->unload(f->cpu);
    prepared_free(&prepared);
    workunit_free(&workunit);
}

static void test_an_unknown_level_is_refused_with_the_choices(void **state) {
    Fixture *f = *state;
    assert_null(cpu_screen_create(&(CpuOptions){.level = "mmx"}, &f->error));
    assert_int_equal(f->error.kind, ERROR_INPUT);
    assert_non_null(strstr(f->error.message, "\"mmx\": choose from portable"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_stripes_come_back_oldest_first),
        cmocka_unit_test(test_unloading_drops_the_stripes_in_flight),
        cmocka_unit_test(test_cpu_workers_heed_the_stop_token_inside_a_long_fold),
        cmocka_unit_test(test_cpu_calls_a_stripe_crowded_but_never_a_pair),
        cmocka_unit_test(test_an_unknown_level_is_refused_with_the_choices),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
