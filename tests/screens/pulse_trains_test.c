// Screens rule folds out by bounds, many bins at a time. Here one bin alone has a pulse train, just over its
// threshold on a flat floor, which leaves those bounds no room to spare.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "client/folds.h"
#include "dsp/gamma.h"
#include "dsp/statistics.h"
#include "tests/screens/cases.h"
#include "tests/screens/reference.h"
#include "tests/screens/samples.h"
#include "tests/screens/subjects.h"
#include "tests/unit.h"

static const Bars NO_BESTS = {INFINITY, INFINITY, INFINITY, .gaussian = INFINITY};

// The points that one of a fold's sums adds up.
typedef struct {
    Fold fold;
    uint32_t level;
} Train;

// Of the last sum at its level.
static uint32_t train_point(Train train, uint32_t index) {
    const uint32_t width = fold_width(train.fold), halves = index / train.fold.terms;
    uint32_t point = (width >> train.level) - 1 + fold_offset(train.fold, index % train.fold.terms);
    for (uint32_t level = 0; level < train.level; level++)
        if (halves >> level & 1) point += ((width >> level) + 1) / 2;
    return point;
}

// A click in each spectrum gives every bin a power of 1, and a tone raises one of them. False if the segment
// is too short for any train of so many points to be reported.
static bool fill_with_train(Prepared *prepared, const LengthPlan *at, Train train) {
    const uint32_t points = train.fold.terms << train.level, bin = 1 + train.fold.span * 7 % (at->length - 1);
    const double tail = -prepared->header->settings.pulse_thresh - log(fold_width(train.fold) >> train.level);
    const double sum = inverse_log_gamma_tail(points, tail) * (1 + 1e-5), n = at->segment_length;
    if (sum > 0.9 * n) return false;
    const double raised = sqrt(sum / points * (n - points) / (n - sum)) - 1;

    memset(prepared->samples, 0, prepared->header->sample_count * sizeof(Sample));
    for (uint32_t index = 0; index < points; index++)
        for (uint32_t i = 0; i < at->length; i++) {
            Phasor tone = phasor(-turn_from((double)bin / at->length) * i);
            prepared->samples[train_point(train, index) * at->length + i] =
                (Sample){(float)(tone.re * raised / at->length), (float)(tone.im * raised / at->length)};
        }
    for (size_t spectrum = 0; spectrum < at->spectra; spectrum++)
        prepared->samples[spectrum * at->length].re++;
    prepared->sample_power = mean_power(prepared->samples, prepared->header->sample_count);
    return true;
}

static void try_train(const Subjects *subjects, const Prepared *prepared, Train train) {
    const Stripe stripe = {.pair_count = 1, .bars = NO_BESTS};
    Reference reference;
    Error error;
    assert_true(reference_create(prepared, NO_BESTS, &reference, &error));
    assert_true(reportable_kinds(&reference) & 1 << PULSE);
    for (const Subject *subject = subjects->items; subject < subjects->items + subjects->count; subject++) {
        StripeOutput *output = screen_stripe(subject->screen, prepared, stripe);
        assert_int_equal(output->status, STRIPE_SCREENED);
        Findings findings = {0};
        compare_output(&reference, &stripe, output, subject->tolerance, &findings);
        if (findings.faults)
            fail_msg("%s: %u terms over %u spectra, at level %u", subject->name, train.fold.terms,
                     train.fold.span, train.level);
    }
    reference_free(&reference);
}

static void seek_only_pulses(Settings *settings) {
    settings->spike_thresh = 1000;
    settings->triplet_max = settings->triplet_min = 1 << 15;
    settings->gauss_power_thresh = 1000;
}

// Odd and even widths, at both ends of their range.
static void try_trains(const Subjects *subjects, double angle_range, int log_length) {
    const Case test = {"",
                       15,
                       angle_range,
                       1U << log_length,
                       0,
                       seek_only_pulses,
                       .fill = fill_with_constant,
                       .widest_drift = 1e-9};
    Workunit workunit;
    Prepared prepared;
    Error error;
    assert_true(case_prepare(&test, &workunit, &prepared, &error));
    const LengthPlan *at = &prepared.plan.lengths[log_length];
    uint32_t tried = 0;
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++) {
        const uint32_t shortest = shortest_span(terms, at->segment_length),
                       longest = longest_span(terms, at->segment_length);
        const uint32_t spans[] = {shortest, shortest + terms, longest};
        for (size_t i = 0; i < COUNT_OF(spans); i++)
            for (Train train = {{terms, spans[i]}, 0}; train.level < at->fold_levels; train.level++) {
                if (!fold_exists(train.fold, at->segment_length) || !fill_with_train(&prepared, at, train))
                    continue;
                try_train(subjects, &prepared, train);
                tried++;
            }
    }
    print_message("%u trains in segments of %u\n", tried, at->segment_length);
    assert_true(tried > 0);
    prepared_free(&prepared);
    workunit_free(&workunit);
}

static void test_no_train_hides_in_a_short_segment(void **state) {
    try_trains(*state, 0, 10);
    try_trains(*state, 0, 9);
    try_trains(*state, 0.42, 6);
}

static void test_no_train_hides_in_a_long_segment(void **state) {
    try_trains(*state, 0.42, 4);
    try_trains(*state, 0, 6);
}

int main(void) {
    Subjects subjects;
    if (!subjects_open(&subjects)) return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(test_no_train_hides_in_a_short_segment, &subjects),
        cmocka_unit_test_prestate(test_no_train_hides_in_a_long_segment, &subjects),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    subjects_close(&subjects);
    return failures;
}
