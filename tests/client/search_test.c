// The judge and the driver give the defined result, whatever a lawful screen does, and notice a faulty one.
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "client/search.h"
#include "tests/client/oracle.h"
#include "tests/client/replay_screen.h"
#include "workunits/header_compose.h"
#include "workunits/synth.h"

typedef struct {
    Workunit workunit;
    Prepared prepared;
    Proposals recorded;
    Result expected;
} Subject;

// All are noise.
enum {
    LIVELY,    // has signals of every kind
    QUIET,     // has bests and next to no signals
    REPEATING, // has a tie for every peak, and only the Gaussian that slips through the open gate
    PREEMPTED, // has its best Gaussian before the first reported one, and a better one after
    SUBJECT_COUNT
};

typedef struct {
    SearchState state, saved;
    SearchTally tally;
    Error error;
    uint32_t max_signals;
} Run;

static void choose_settings(Settings *settings, int which) {
    settings->analysis_fft_lengths = 128 | 256 | 512 | 1024;
    settings->autocorr_fftlen = 1024;
    settings->pulse_min = settings->triplet_min = 8;
    settings->pulse_display_thresh = 0.7;
    settings->gauss_power_thresh = 3.5;
    settings->max_signals = MAX_SIGNALS;
    settings->pulse_thresh = 10;
    settings->gauss_null_chi_sq_thresh = 2;
    settings->gauss_peak_power_thresh = 2;
    if (which == REPEATING) settings->gauss_peak_power_thresh = 30, settings->gauss_chi_sq_thresh = 5;
    if (which == PREEMPTED) settings->gauss_peak_power_thresh = 2.4, settings->gauss_null_chi_sq_thresh = 1.1;
    if (which != LIVELY) return;
    settings->spike_thresh = 10.5;
    settings->autocorr_thresh = 5;
    settings->gauss_null_chi_sq_thresh = 1.45;
    settings->pulse_thresh = 5.8;
    settings->triplet_thresh = 3.6;
}

static void open_subject(Subject *subject, int which) {
    Error error;
    Header *header = &subject->workunit.header;
    double drift_limit = which == LIVELY ? 40 : which == QUIET ? 24 : 0;
    assert_true(synth_begin(&subject->workunit, 1 << 15, 0.42, 0, &error));
    choose_settings(&header->settings, which);
    assert_true(header_limit_drift(header, drift_limit, drift_limit, &error) &&
                synth_finish(&subject->workunit, which == PREEMPTED ? 33 : 9, NULL, 0, &error) &&
                prepare_workunit(&subject->workunit, &subject->prepared, &error));
    for (size_t n = 1 << 13; which == REPEATING && n < 1 << 15; n++)
        subject->prepared.samples[n] = subject->prepared.samples[n - (1 << 13)];
    subject->recorded = record_proposals(&subject->prepared);
    subject->expected = search_every_place(&subject->prepared);
}

static int open_subjects(void **state) {
    static Subject subjects[SUBJECT_COUNT];
    for (int i = 0; i < SUBJECT_COUNT; i++) open_subject(&subjects[i], i);
    *state = subjects;
    return 0;
}

static int close_subjects(void **state) {
    Subject *subjects = *state;
    for (int i = 0; i < SUBJECT_COUNT; i++) {
        result_free(&subjects[i].expected);
        proposals_free(&subjects[i].recorded);
        prepared_free(&subjects[i].prepared);
        workunit_free(&subjects[i].workunit);
    }
    return 0;
}

static bool save(void *context, const SearchState *state, Error *error) {
    (void)error;
    Run *run = context;
    assert_true(state->next_pair > run->saved.next_pair && state->progress > run->saved.progress);
    run->saved = *state;
    return true;
}

// However a search ends, it must leave the state that it last offered for saving.
static SearchOutcome go_on(const Subject *subject, Habits habits, Run *run) {
    ReplayScreen replay = replay_screen(&subject->recorded, habits);
    SearchOptions options = {run->max_signals, replay_stop_token(&replay), save, run};
    SearchOutcome outcome =
        search_run(&subject->prepared, &replay.screen, &options, &run->state, &run->tally, &run->error);
    run->saved.result.signals = run->state.result.signals;
    assert_int_equal(run->state.next_pair, run->saved.next_pair);
    assert_true(results_are_identical(&run->state.result, &run->saved.result));
    return outcome;
}

static void finish(const Subject *subject, Habits habits, Run *run) {
    if (go_on(subject, habits, run) != SEARCH_DONE) fail_msg("%s", run->error.message);
    Result expected = subject->expected;
    if (run->max_signals) expected.count = run->max_signals, expected.overflow = true;
    assert_true(results_are_identical(&run->state.result, &expected));
    assert_near(run->state.progress, 1, 0);
    result_free(&run->state.result);
}

static uint32_t pair_of(const Subject *subject, const Signal *signal) {
    uint32_t index = 0;
    assert_true(plan_find_pair(&subject->prepared.plan, signal->fft_len, signal->chirp_rate, &index));
    return index;
}

static size_t count_of(const Result *result, SignalKind kind) {
    size_t count = 0;
    for (size_t i = 0; i < result->count; i++) count += result->signals[i].kind == kind;
    return count;
}

static bool best_gaussian_is_preempted(const Proposals *in_order) {
    float before = -INFINITY, reported = -INFINITY, after = -INFINITY;
    for (size_t i = 0; i < in_order->count; i++) {
        const Proposal *proposal = &in_order->items[i];
        float *highest = proposal->may_report ? &reported : isinf(reported) ? &before : &after;
        if (proposal->place.kind == GAUSSIAN) *highest = fmaxf(*highest, proposal->ceiling);
    }
    return reported < before && before < after;
}

static void test_the_subjects_are_as_described(void **state) {
    const Subject *subjects = *state;
    assert_true(subjects[REPEATING].expected.has_best[GAUSSIAN]);
    assert_true(best_gaussian_is_preempted(&subjects[PREEMPTED].recorded));
    for (SignalKind kind = 0; kind < TRACK; kind++) {
        assert_true(count_of(&subjects[LIVELY].expected, kind) > 1);
        if (kind == TRIPLET) continue;
        assert_true(subjects[QUIET].expected.has_best[kind]);
        if (kind != PULSE) assert_int_equal(count_of(&subjects[QUIET].expected, kind), 0);
    }
}

static const Habits LAWFUL[] = {
    {0},
    {.wide_stripes = true},
    {.depth = 4, .untidy = true},
    {.depth = 2, .wide_stripes = true, .untidy = true},
    {.most_pairs = 1},
    {.depth = 3, .wide_stripes = true, .most_pairs = 5},
    {.depth = 3, .imprecise = true},
    {.depth = 3, .settle_every = INT_MAX},
    {.depth = 3, .settle_every = 3, .untidy = true},
    {.depth = 4, .most_pairs = 2, .imprecise = true, .untidy = true, .settle_every = 5},
};

static void test_any_lawful_screen_gives_the_defined_result(void **state) {
    const Subject *subjects = *state;
    for (int i = 0; i < SUBJECT_COUNT; i++)
        for (size_t k = 0; k < COUNT_OF(LAWFUL); k++) {
            Run run = {0};
            finish(&subjects[i], LAWFUL[k], &run);
            assert_int_equal(run.tally.faults, 0);
            assert_int_equal(run.tally.careful_stripes, LAWFUL[k].imprecise ? run.tally.stripes : 0);
        }
}

static void test_contenders_that_wait_are_mostly_beaten_unheard(void **state) {
    const Subject *quiet = (Subject *)*state + QUIET;
    Run eager = {0}, patient = {0};
    finish(quiet, (Habits){.settle_every = 1}, &eager);
    finish(quiet, (Habits){.settle_every = INT_MAX}, &patient);
    assert_true(patient.tally.examined < eager.tally.examined);
}

static void test_an_overflow_keeps_the_first_signals(void **state) {
    const Subject *lively = (Subject *)*state + LIVELY;
    const Result *all = &lively->expected;
    size_t cuts[CLASSIC_KINDS] = {0};
    for (uint32_t count = 1; count <= all->count; count++) {
        if (cuts[all->signals[count - 1].kind]++ >= 3 && count < all->count) continue;
        finish(lively, LAWFUL[count % COUNT_OF(LAWFUL)], &(Run){.max_signals = count});
    }
}

static void test_a_stop_between_settlements_loses_nothing(void **state) {
    const Subject *subjects = *state;
    for (int i = LIVELY; i <= QUIET; i++)
        for (int stop = 1; stop <= 6; stop++) {
            Run run = {0};
            Habits habits = {.depth = 3, .settle_every = 3, .stop_after = stop};
            assert_int_equal(go_on(&subjects[i], habits, &run), SEARCH_STOPPED);
            if (stop % 3) assert_int_equal(run.state.next_pair > 0, stop > 3);
            finish(&subjects[i], LAWFUL[stop], &run);
        }
}

static Habits faulty(const Subject *subject, Fault fault, int count) {
    uint32_t pair = pair_of(subject, &subject->expected.best[SPIKE]);
    return (Habits){.depth = 3, .settle_every = 4, .fault = fault, .fault_pair = pair, .fault_count = count};
}

static void test_one_fault_is_undone(void **state) {
    const Subject *subjects = *state;
    for (Fault fault = 0; fault < ALWAYS_CROWDED; fault++) {
        const Subject *subject = &subjects[fault == FALSE_BAR ? QUIET : LIVELY];
        Run run = {0};
        finish(subject, faulty(subject, fault, 1), &run);
        assert_int_equal(run.tally.faults, 1);
    }
}

static void test_a_lasting_fault_fails_and_leaves_a_sound_state(void **state) {
    const Subject *lively = (Subject *)*state + LIVELY;
    for (Fault fault = 0; fault < FAULT_KINDS; fault++) {
        Run run = {0};
        Habits habits = faulty(lively, fault, INT_MAX);
        assert_int_equal(go_on(lively, habits, &run), SEARCH_FAILED);
        assert_int_equal(run.error.kind, ERROR_DEVICE);
        assert_non_null(strstr(run.error.message, "replay returns wrong numbers"));
        assert_true(run.state.next_pair <= habits.fault_pair);
        finish(lively, (Habits){.wide_stripes = true}, &run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_subjects_are_as_described),
        cmocka_unit_test(test_any_lawful_screen_gives_the_defined_result),
        cmocka_unit_test(test_contenders_that_wait_are_mostly_beaten_unheard),
        cmocka_unit_test(test_an_overflow_keeps_the_first_signals),
        cmocka_unit_test(test_a_stop_between_settlements_loses_nothing),
        cmocka_unit_test(test_one_fault_is_undone),
        cmocka_unit_test(test_a_lasting_fault_fails_and_leaves_a_sound_state),
    };
    return cmocka_run_group_tests(tests, open_subjects, close_subjects);
}
