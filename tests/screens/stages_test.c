// Holds every stage of every screen against the plain screen, and prints each one's worst error as a share
// of its slack, and its time.
//
//     STARSIFT_SCREEN=avx2    only the screens whose name holds this
//     STARSIFT_CASE=stare     only the cases whose name holds this
//     STARSIFT_BIG_CASES=1    also whole workunits, which take minutes
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "client/soundness.h"
#include "tests/screens/cases.h"
#include "tests/screens/reference.h"
#include "tests/screens/subjects.h"
#include "tests/unit.h"

static const Bars LOW_BARS = {.spike = 0, .autocorrelation = 0, .pulse = 0.85f, .gaussian = -12};

// One screen on one workunit.
typedef struct {
    const Subject *subject;
    const Reference *reference;
    StripeOutput *output;
    Findings findings;
    size_t stripes, careful_stripes;
} Trial;

typedef struct {
    const Case *test;
    const Subjects *subjects;
} Fixture;

#define MUST(call, error)                                                                                    \
    do {                                                                                                     \
        if (!(call)) fail_msg("%s", (error).message);                                                        \
    } while (0)

static StripeStatus screen_once(Trial *trial, const Stripe *stripe) {
    Screen *screen = trial->subject->screen;
    Error error;
    trial->output->proposals.count = 0;
    trial->stripes++;
    trial->careful_stripes += stripe->careful;
    MUST(screen->submit(screen, stripe, &error) && screen->collect(screen, trial->output, &error), error);
    return trial->output->status;
}

// Sends a stripe again as the search would, until all of it is screened.
static void try_pairs(Trial *trial, uint32_t first, uint32_t count, Bars bars) {
    const Plan *plan = &trial->reference->prepared->plan;
    for (uint32_t end = first + count; first < end;) {
        Stripe stripe = {first, count < end - first ? count : end - first, bars, .careful = false};
        stripe.probe = choose_probe(plan, first, stripe.pair_count, trial->stripes);
        StripeStatus status = screen_once(trial, &stripe);
        if (status == STRIPE_IMPRECISE) {
            stripe.careful = true;
            status = screen_once(trial, &stripe);
        }
        if (status == STRIPE_CROWDED && stripe.pair_count > 1) {
            count = stripe.pair_count / 2;
            continue;
        }
        assert_int_equal(status, STRIPE_SCREENED);
        compare_output(trial->reference, &stripe, trial->output, trial->subject->tolerance, &trial->findings);
        first += stripe.pair_count;
    }
}

static float just_under_leader(const Reference *reference, SignalKind kind, float floor) {
    float leader = reference_leader(reference, kind);
    return fmaxf(leader - 3e-6f * (1 + fabsf(leader)), floor);
}

static void try_all_stripes(Trial *trial) {
    const Reference *reference = trial->reference;
    const uint32_t pairs = (uint32_t)reference->prepared->plan.pair_count;
    // Alone, each pair is probed and has leaders of its own.
    for (uint32_t pair = 0; pair < pairs; pair++) try_pairs(trial, pair, 1, reference->bars);

    Bars high = reference->bars;
    high.spike = just_under_leader(reference, SPIKE, high.spike);
    high.autocorrelation = just_under_leader(reference, AUTOCORR, high.autocorrelation);
    high.pulse = just_under_leader(reference, PULSE, high.pulse);
    high.gaussian = just_under_leader(reference, GAUSSIAN, high.gaussian);
    try_pairs(trial, 0, pairs, high);

    Bars after_a_gaussian = reference->bars;
    after_a_gaussian.gaussian = INFINITY;
    try_pairs(trial, pairs / 3, pairs - pairs / 3, after_a_gaussian);
}

static void print_trial(const Trial *trial) {
    print_message("%-13s", trial->subject->name);
    for (int check = 0; check < CHECK_COUNT; check++) {
        print_message(" %7zu %5.3f", trial->findings.checked[check], trial->findings.worst[check]);
    }
    print_message("  %zu/%zu\n", trial->careful_stripes, trial->stripes);
}

static size_t count_faults(const Subject *subject, const Reference *reference) {
    Error error;
    Trial trial = {subject, reference, .output = allocate(1, sizeof(StripeOutput), &error)};
    MUST(trial.output && subject->screen->load(subject->screen, reference->prepared, (StopToken){0}, &error),
         error);
    try_all_stripes(&trial);
    subject->screen->unload(subject->screen);
    print_trial(&trial);
    proposals_free(&trial.output->proposals);
    free(trial.output);
    return trial.findings.faults;
}

typedef struct {
    Workunit workunit;
    Prepared prepared;
    Reference reference;
} Bench;

static void bench_open(Bench *bench, const Case *test) {
    Error error;
    Bars bars = LOW_BARS;
    bars.gate_open = test->gate_open;
    MUST(case_prepare(test, &bench->workunit, &bench->prepared, &error) &&
             reference_create(&bench->prepared, bars, &bench->reference, &error),
         error);
    assert_int_equal(reportable_kinds(&bench->reference) & test->kinds, test->kinds);
}

static void bench_close(Bench *bench) {
    reference_free(&bench->reference);
    prepared_free(&bench->prepared);
    workunit_free(&bench->workunit);
}

static void test_screens_match_the_plain_one(void **state) {
    const Fixture *fixture = *state;
    Bench bench = {0};
    bench_open(&bench, fixture->test);
    print_message("%-13s", "count, share");
    for (int check = 0; check < CHECK_COUNT; check++) print_message(" %13s", check_name(check));
    print_message("  careful\n");
    size_t faults = 0;
    for (size_t i = 0; i < fixture->subjects->count; i++)
        faults += count_faults(&fixture->subjects->items[i], &bench.reference);
    bench_close(&bench);
    assert_int_equal(faults, 0);
}

static size_t faults_in(const Reference *reference, const Stripe *stripe, StripeOutput *output) {
    Findings findings = {.quiet = true};
    compare_output(reference, stripe, output, 1e-3, &findings);
    return findings.faults;
}

static void test_the_comparison_notices_spoilt_outputs(void **state) {
    const Fixture *fixture = *state;
    Error error;
    Bench bench = {0};
    bench_open(&bench, case_named("open gate"));
    Trial trial = {fixture->subjects->items, &bench.reference,
                   .output = allocate(1, sizeof(StripeOutput), &error)};
    Screen *screen = trial.subject->screen;
    MUST(trial.output && screen->load(screen, &bench.prepared, (StopToken){0}, &error), error);
    Stripe stripe = {.pair_count = 1, .bars = bench.reference.bars, .careful = true};
    assert_int_equal(screen_once(&trial, &stripe), STRIPE_SCREENED);
    screen->unload(screen);
    assert_int_equal(faults_in(&bench.reference, &stripe, trial.output), 0);

    Proposals *sent = &trial.output->proposals;
    Proposal *strongest = sent->items;
    for (Proposal *other = sent->items; other != sent->items + sent->count; other++) {
        if (other->place.kind == SPIKE && other->value > strongest->value) strongest = other;
    }
    const Proposal sound = *strongest;
    Proposal spoilt[] = {sound, sound, sound, sent->items[sent->count - 1]};
    spoilt[0].value -= 2.1f * sound.slack;
    spoilt[1].may_report = false;
    spoilt[2].ceiling = sound.value - 2 * sound.slack;
    for (size_t i = 0; i < COUNT_OF(spoilt); i++) {
        *strongest = spoilt[i];
        assert_int_equal(faults_in(&bench.reference, &stripe, trial.output), 1);
    }
    proposals_free(sent);
    free(trial.output);
    bench_close(&bench);
}

static void print_times(const Subjects *subjects) {
    print_message("%-13s", "seconds");
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) print_message(" %18s", stage_name(stage));
    for (size_t i = 0; i < subjects->count; i++) {
        print_message("\n%-13s", subjects->items[i].name);
        for (Stage stage = 0; stage < STAGE_COUNT; stage++)
            print_message(" %18.3f", subjects->items[i].screen->seconds.of[stage]);
    }
    print_message("\n");
}

int main(void) {
    enum { MOST_TESTS = 32 };
    Subjects subjects;
    if (!subjects_open(&subjects)) return 1;
    for (size_t i = 0; i < subjects.count; i++) subjects.items[i].screen->profiling = true;

    Fixture fixtures[MOST_TESTS] = {{.subjects = &subjects}};
    struct CMUnitTest tests[MOST_TESTS] = {
        cmocka_unit_test_prestate(test_the_comparison_notices_spoilt_outputs, &fixtures[0]),
        cmocka_unit_test_prestate(test_a_gpu_takes_part, &subjects),
    };
    size_t count = 2;
    for (const Case *test = CASES; test < CASES + CASE_COUNT && count < MOST_TESTS; test++) {
        if ((test->big && !getenv("STARSIFT_BIG_CASES")) || !is_chosen("STARSIFT_CASE", test->name)) continue;
        fixtures[count] = (Fixture){test, &subjects};
        tests[count] = (struct CMUnitTest){test->name, test_screens_match_the_plain_one,
                                           .initial_state = &fixtures[count]};
        count++;
    }
    int failures = _cmocka_run_group_tests("stages", tests, count, NULL, NULL);
    print_times(&subjects);
    subjects_close(&subjects);
    return failures;
}
