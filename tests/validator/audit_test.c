#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory_file.h"
#include "client/plain_screen.h"
#include "client/search.h"
#include "tests/unit.h"
#include "validator/audit.h"
#include "validator/claim_check.h"
#include "validator/omissions.h"
#include "validator/plausible.h"
#include "validator/rules.h"
#include "workunits/synth.h"

// A workunit, and its honest result as a server reads it.
typedef struct {
    Workunit workunit;
    Prepared prepared;
    ResultFile file;
} Searched;

static void search(Searched *searched) {
    Error error;
    SearchState state = {0};
    Screen *screen = plain_screen_create(&error);
    assert_true(prepare_workunit(&searched->workunit, &searched->prepared, &error));
    assert_int_equal(
        search_run(&searched->prepared, screen, &(SearchOptions){0}, &state, &(SearchTally){0}, &error),
        SEARCH_DONE);
    screen->destroy(screen);

    MemoryFile text;
    assert_true(memory_file_open(&text, &error));
    result_print(text.stream, &searched->workunit.header, &state.result);
    assert_true(memory_file_close(&text, &error));
    assert_true(result_parse(text.data, text.size, &searched->file.header, &searched->file.result, &error));
    result_free(&state.result);
    free(text.data);
}

// `faster` scales the sample rate, so that more spectra share one printed time.
static Searched *searched_create(double angle_range, double faster, uint32_t max_signals) {
    Searched *searched = calloc(1, sizeof *searched);
    assert_non_null(searched);
    Error error;
    Header *header = &searched->workunit.header;
    assert_true(synth_begin(&searched->workunit, MIN_SAMPLES, angle_range, 20, &error));
    header->sample_rate *= faster;
    header->settings.max_signals = max_signals;
    header->settings.autocorr_thresh = 9;
    header->settings.triplet_thresh = 6.5;
    header->settings.gauss_peak_power_thresh = 2;
    header->settings.gauss_null_chi_sq_thresh = 1.5;
    header->settings.gauss_chi_sq_thresh = 3;
    Injection injections[INJECTION_KINDS];
    for (InjectionKind kind = 0; kind < INJECTION_KINDS; kind++)
        injections[kind] = injection_default(kind, header);
    assert_true(synth_finish(&searched->workunit, 1, injections, INJECTION_KINDS, &error));
    search(searched);
    return searched;
}

static void searched_destroy(Searched *searched) {
    result_file_free(&searched->file);
    prepared_free(&searched->prepared);
    workunit_free(&searched->workunit);
    free(searched);
}

static int set_up(void **state) {
    *state = searched_create(0.42, 1, 1000);
    return 0;
}

static int tear_down(void **state) {
    searched_destroy(*state);
    return 0;
}

static Findings audit(const Prepared *prepared, const ResultFile *file) {
    Findings findings;
    Error error;
    assert_true(audit_result(prepared, file, USUAL_AUDIT_READS, &findings, &error));
    return findings;
}

static void assert_one_finding(const Findings *findings, const char *words) {
    assert_int_equal(findings->count, 1);
    if (!strstr(findings->reasons[0].message, words))
        fail_msg("'%s' is not in: %s", words, findings->reasons[0].message);
}

static void assert_passes(const Searched *searched) {
    Error why;
    Findings findings = audit(&searched->prepared, &searched->file);
    if (findings.count) fail_msg("%s", findings.reasons[0].message);
    if (!result_is_plausible(&searched->file, &why)) fail_msg("%s", why.message);
}

static Signal first_of(const Searched *searched, SignalKind kind) {
    const Result *result = &searched->file.result;
    for (size_t i = 0; i < result->count; i++)
        if (result->signals[i].kind == kind) return result->signals[i];
    fail_msg("there is no %s to test with", signal_kind_name(kind));
    return (Signal){0};
}

static ResultFile claiming(const Searched *searched, Signal *signals, size_t count) {
    return (ResultFile){searched->file.header, {.signals = signals, .count = count}};
}

static Findings audit_one(const Searched *searched, Signal signal) {
    ResultFile file = claiming(searched, &signal, 1);
    return audit(&searched->prepared, &file);
}

static void honest_results_pass(void **state) {
    assert_passes(*state);
    const struct {
        double angle_range, faster;
        uint32_t max_signals;
    } cases[] = {{0, 1, 1000}, {3, 1, 1000}, {0.42, 1, 3}, {0.42, 100, 1000}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Searched *searched = searched_create(cases[i].angle_range, cases[i].faster, cases[i].max_signals);
        assert_true(searched->file.result.count > 0);
        assert_passes(searched);
        searched_destroy(searched);
    }
}

static void every_number_of_every_kind_is_checked(void **state) {
    for (SignalKind kind = 0; kind < TRACK; kind++) {
        Rules rules = rules_of(kind, FOR_AUDIT);
        assert_int_equal(audit_one(*state, first_of(*state, kind)).count, 0);
        for (size_t i = 0; i < rules.count; i++) {
            const Rule *rule = rules.items[i];
            Signal forged = first_of(*state, kind);
            void *field = (char *)&forged + rule->offset;
            if (rule->measure == MEASURE_COUNT)
                *(uint32_t *)field *= 2;
            else
                *(double *)field +=
                    2 * rule->tolerance * (rule->measure == MEASURE_RELATIVE ? *(double *)field : 1);
            if (audit_one(*state, forged).count != 1)
                fail_msg("a %s's %s", signal_kind_name(kind), rule->name);
        }
    }
}

static void a_forged_profile_fails(void **state) {
    Signal forged = first_of(*state, GAUSSIAN);
    forged.pot[3] ^= 0x40;
    Findings findings = audit_one(*state, forged);
    assert_one_finding(&findings, "pot");
}

static void a_signal_counts_once_however_often_it_is_listed(void **state) {
    const Searched *searched = *state;
    Signal *copies = calloc(MAX_SIGNALS, sizeof *copies), gaussian = first_of(searched, GAUSSIAN);
    assert_non_null(copies);
    for (size_t i = 0; i < MAX_SIGNALS; i++) copies[i] = gaussian;
    ResultFile file = claiming(searched, copies, MAX_SIGNALS);
    Findings findings;
    Error error;
    // It fits a limit of one pass over the samples.
    assert_true(audit_result(&searched->prepared, &file, MIN_SAMPLES, &findings, &error));
    assert_in_range(findings.count, MAX_SIGNALS - 64, MAX_SIGNALS - 1);
    assert_non_null(strstr(findings.reasons[0].message, "more often"));
    free(copies);
}

static void too_much_work_is_refused(void **state) {
    const Searched *searched = *state;
    Findings findings;
    Error error;
    assert_false(audit_result(&searched->prepared, &searched->file, MIN_SAMPLES, &findings, &error));
    assert_non_null(strstr(error.message, "limit"));
}

// Audits a true spike under a threshold that it misses by that share.
static Findings audit_below_threshold(const Searched *searched, double share) {
    Signal spike = first_of(searched, SPIKE);
    ResultFile file = claiming(searched, &spike, 1);
    file.header.settings.spike_thresh = spike.peak_power * (1 + share);
    Prepared prepared = searched->prepared;
    prepared.header = &file.header;
    return audit(&prepared, &file);
}

static void only_rounding_may_take_a_signal_over_its_threshold(void **state) {
    assert_int_equal(audit_below_threshold(*state, 1e-5).count, 0);
    Findings findings = audit_below_threshold(*state, 1e-3);
    assert_one_finding(&findings, "below the threshold");
}

static Findings spot_all(const Searched *searched, const Result *result) {
    Findings findings;
    Error error;
    assert_true(find_omissions(&searched->prepared, result, &(Draw){.pairs = MAX_PAIRS}, &findings, &error));
    return findings;
}

static void a_spot_check_finds_a_missing_signal_and_a_weak_best(void **state) {
    const Searched *searched = *state;
    Result result = searched->file.result;
    assert_int_equal(spot_all(searched, &result).count, 0);
    result.count--;
    result.best[PULSE].snr *= 0.9;
    Findings findings = spot_all(searched, &result);
    assert_int_equal(findings.count, 2);
    assert_non_null(strstr(findings.reasons[0].message, "left out"));
    assert_non_null(strstr(findings.reasons[1].message, "better than its best: the pulse"));
}

static void a_spot_check_stops_where_an_overflow_did(void **state) {
    const Searched *searched = *state;
    Result cut = {
        .signals = searched->file.result.signals, .count = searched->file.result.count / 2, .overflow = true};
    assert_int_equal(spot_all(searched, &cut).count, 0);
    cut.signals++;
    cut.count--;
    assert_int_equal(spot_all(searched, &cut).count, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(honest_results_pass),
        cmocka_unit_test(every_number_of_every_kind_is_checked),
        cmocka_unit_test(a_forged_profile_fails),
        cmocka_unit_test(a_signal_counts_once_however_often_it_is_listed),
        cmocka_unit_test(too_much_work_is_refused),
        cmocka_unit_test(only_rounding_may_take_a_signal_over_its_threshold),
        cmocka_unit_test(a_spot_check_finds_a_missing_signal_and_a_weak_best),
        cmocka_unit_test(a_spot_check_stops_where_an_overflow_did),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
