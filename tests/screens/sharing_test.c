// Screens on plans whose rates lie close enough to share transforms, held against the plain screen.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "client/cpu/cpu_screen.h"
#include "client/plain_screen.h"
#include "client/search.h"
#include "client/soundness.h"
#include "tests/screens/cases.h"
#include "tests/screens/reference.h"
#include "tests/screens/samples.h"
#include "tests/screens/subjects.h"
#include "tests/unit.h"
#include "workunits/synth.h"

// An interpolated probe is less exact than a transformed one.
static const double INTERPOLATION_TOLERANCE = 1e-2;

static const Bars BARS = {.spike = 17, .autocorrelation = 9, .pulse = 0.85f, .gaussian = -3};

typedef struct {
    const Case *test;
    const Subjects *subjects;
} Fixture;

static void seek_only_peaks(Settings *settings) {
    settings->spike_thresh = 24;
    settings->autocorr_thresh = 13;
    settings->pulse_max = settings->pulse_min = 1 << 15;
    settings->triplet_max = settings->triplet_min = 1 << 15;
    settings->chirp_resolution = 0.31;
}

static void seek_few_spikes(Settings *settings) {
    settings->spike_thresh = 16;
    settings->pulse_thresh = 11;
    settings->triplet_thresh = 4;
    settings->gauss_peak_power_thresh = 2.5;
    settings->gauss_null_chi_sq_thresh = 1.9;
    settings->chirp_resolution = 0.7;
}

// Brief tones and repeats, each near its threshold at a few of the rates. The first tones pass bin 0.
static void fill_with_faint_peaks(Prepared *prepared, Header *header) {
    const double length = prepared->plan.longest_length, seconds = length / header->sample_rate;
    const double widest = header->settings.chirps[0].chirp_limit;
    synth_noise(header, 1, prepared->samples);
    for (int i = 0; i < 8; i++) {
        const double drift = widest * (i % 2 ? -1 : 1) * (i + 1) / 8,
                     time = seconds *
                            (i * 5 % prepared->plan.lengths[__builtin_ctz((uint32_t)length)].spectra + 0.5);
        Injection tone = {INJECT_BEAM,
                          (header->settings.autocorr_fftlen ? 36 : 55) / length,
                          (i < 2 ? 1.3 : i * i * 37.27) / seconds,
                          drift,
                          time,
                          .width = seconds};
        Injection repeat = {INJECT_REPEAT, (length < 65536 ? 6 : 4.4) / sqrt(length), .drift = -drift * 0.8,
                            .period = (length / 4 - 5 - i * 301) / header->sample_rate};
        synth_inject(header, 1, &tone, prepared->samples);
        if (i % 3 == 1 && header->settings.autocorr_fftlen)
            synth_inject(header, i, &repeat, prepared->samples);
    }
}

// A band so faint that interpolation's error would swamp it.
static void fill_with_notch(Prepared *prepared, Header *header) {
    fill_with_signals(prepared, header);
    for (int order = 0; order < 2; order++)
        for (size_t n = header->sample_count - 1; n > 0; n--) {
            Sample *sample = &prepared->samples[n];
            *sample = (Sample){sample->re + sample[-1].re, sample->im + sample[-1].im};
        }
}

static void report_no_spike(Settings *settings) {
    seek_only_peaks(settings);
    settings->spike_thresh = 1e9;
}

// So bright that its rounding is more than that of the noise, yet half precision holds it.
static void fill_with_bright_tone(Prepared *prepared, Header *header) {
    const double seconds = prepared->plan.longest_length / header->sample_rate;
    synth_noise(header, 1, prepared->samples);
    synth_inject(header, 1, &(Injection){INJECT_TONE, 1, 1000, .drift = 11 / seconds / seconds},
                 prepared->samples);
}

enum { PEAKS = 1 << SPIKE | 1 << AUTOCORR };

static const Case SHARED_CASES[] = {
    {"spikes", 15, 0, 4096, 0, seek_only_peaks, fill_with_faint_peaks, 1 << SPIKE, .widest_drift = 14},
    {"spikes by a carrier", 15, 0, 4096, 0, seek_only_peaks, fill_with_carrier, 1 << SPIKE,
     .widest_drift = 4},
    {"a bright best", 15, 0, 16384, 0, report_no_spike, fill_with_bright_tone, .widest_drift = 20},
    {"spikes in a dead chunk", 15, 0, 4096, 0, seek_only_peaks, fill_with_dead_chunk, .widest_drift = 4},
    {"spikes in bursts", 16, 0, 65536, 0, seek_only_peaks, fill_with_bursts, .widest_drift = 3},
    {"autocorrelations", 15, 0, 16384, 16384, seek_only_peaks, fill_with_faint_peaks, PEAKS,
     .widest_drift = 27},
    {"long autocorrelations", 16, 0, 65536, 65536, seek_only_peaks, fill_with_faint_peaks, PEAKS,
     .widest_drift = 23},
    {"drift scan", 15, 0.25, 256 | 512, 0, seek_few_spikes, fill_with_signals, 1 << GAUSSIAN | 1 << TRIPLET,
     .widest_drift = 0.95},
    {"stare", 15, 0, 256, 0, seek_few_spikes, fill_with_signals, 1 << PULSE | 1 << TRIPLET,
     .widest_drift = 0.2},
    {"notch", 15, 0.42, 512, 0, seek_few_spikes, fill_with_notch, .widest_drift = 0.4},
};

static size_t faults_in_stripe(Screen *screen, const Reference *reference, Stripe stripe) {
    stripe.probe = choose_probe(&reference->prepared->plan, stripe.first_pair, stripe.pair_count, 0);
    StripeOutput *output = screen_stripe(screen, reference->prepared, stripe);
    if (output->status == STRIPE_IMPRECISE)
        stripe.careful = true, output = screen_stripe(screen, reference->prepared, stripe);
    assert_int_equal(output->status, STRIPE_SCREENED);
    Findings findings = {0};
    compare_output(reference, &stripe, output, INTERPOLATION_TOLERANCE, &findings);
    return findings.faults;
}

// Puts a threshold a millionth under each of some peaks in turn, with no bar to help.
static size_t misses_at_thresholds(Screen *screen, const Reference *reference, SignalKind kind,
                                   double *threshold) {
    enum { TRIES = 4 };
    const Proposals *all = &reference->output->proposals;
    const double usual = *threshold;
    size_t misses = 0, tries = 0;
    for (size_t i = 0; i < all->count && tries < TRIES; i++) {
        const Proposal *peak = &all->items[i * 1009 % all->count];
        if (peak->place.kind != kind || fabs(peak->value / usual - 1) > 0.2) continue;
        *threshold = peak->value * (1 - 1e-6), tries++;
        Stripe whole = {0, (uint32_t)reference->prepared->plan.pair_count,
                        .bars = {INFINITY, INFINITY, INFINITY, .gaussian = INFINITY}};
        const Proposals *sent = &screen_stripe(screen, reference->prepared, whole)->proposals;
        for (const Proposal *truth = all->items; truth < all->items + all->count; truth++) {
            bool missed = truth->place.kind == kind && truth->value > *threshold;
            for (size_t k = 0; missed && k < sent->count; k++)
                missed = place_compare(&sent->items[k].place, &truth->place) != 0;
            misses += missed;
        }
    }
    *threshold = usual;
    assert_int_equal(tries, TRIES);
    return misses;
}

static void test_screens_miss_nothing(void **state) {
    const Fixture *fixture = *state;
    const Case *test = fixture->test;
    Workunit workunit;
    Prepared prepared;
    Reference reference = {0};
    Error error;
    if (!case_prepare(test, &workunit, &prepared, &error) ||
        !reference_create(&prepared, BARS, &reference, &error)) {
        fail_msg("%s", error.message);
        return;
    }
    assert_int_equal(reportable_kinds(&reference) & test->kinds, test->kinds);

    const uint32_t pairs = (uint32_t)prepared.plan.pair_count;
    Settings *settings = &workunit.header.settings;
    Bars high = {22, 16, 0.95f, .gaussian = INFINITY};
    for (size_t i = 0; i < fixture->subjects->count; i++) {
        Screen *screen = fixture->subjects->items[i].screen;
        assert_int_equal(faults_in_stripe(screen, &reference, (Stripe){0, pairs, .bars = BARS}), 0);
        assert_int_equal(
            faults_in_stripe(screen, &reference, (Stripe){pairs / 9, pairs - pairs / 9 - 1, .bars = high}),
            0);
        if (test->fill == fill_with_bright_tone) {
            high.spike = reference_leader(&reference, SPIKE) * (1 - 1e-5f);
            assert_int_equal(faults_in_stripe(screen, &reference, (Stripe){0, pairs, .bars = high}), 0);
        }
        if (test->fill != fill_with_faint_peaks) continue;
        if (test->autocorr_fftlen == 0)
            assert_int_equal(misses_at_thresholds(screen, &reference, SPIKE, &settings->spike_thresh), 0);
        else
            assert_int_equal(misses_at_thresholds(screen, &reference, AUTOCORR, &settings->autocorr_thresh),
                             0);
    }
    reference_free(&reference);
    prepared_free(&prepared);
    workunit_free(&workunit);
}

static Result search_with(Screen *screen, const Prepared *prepared, uint32_t max_signals) {
    SearchState state = {0};
    SearchTally tally = {0};
    Error error;
    assert_int_equal(
        search_run(prepared, screen, &(SearchOptions){.max_signals = max_signals}, &state, &tally, &error),
        SEARCH_DONE);
    assert_int_equal(tally.faults, 0);
    return state.result;
}

static void test_a_stripe_is_cut_short_where_the_search_overflows(void **state) {
    (void)state;
    Workunit workunit;
    Prepared prepared;
    Error error;
    Screen *plain = plain_screen_create(&error),
           *cpu = cpu_screen_create(&(CpuOptions){.threads = 2}, &error);
    assert_true(case_prepare(SHARED_CASES, &workunit, &prepared, &error));
    Stripe stripe = {0, (uint32_t)prepared.plan.pair_count, BARS, .signals_left = 5};
    assert_true(screen_stripe(cpu, &prepared, stripe)->pairs_left_out > 0);
    for (uint32_t max_signals = 5; max_signals < 1000; max_signals *= 5) {
        Result truth = search_with(plain, &prepared, max_signals),
               result = search_with(cpu, &prepared, max_signals);
        assert_true(results_are_identical(&truth, &result));
        result_free(&truth);
        result_free(&result);
    }
    plain->destroy(plain);
    cpu->destroy(cpu);
    prepared_free(&prepared);
    workunit_free(&workunit);
}

int main(void) {
    Subjects subjects;
    if (!subjects_open(&subjects)) return 1;
    Fixture fixtures[COUNT_OF(SHARED_CASES)];
    struct CMUnitTest tests[COUNT_OF(SHARED_CASES) + 1] = {
        cmocka_unit_test(test_a_stripe_is_cut_short_where_the_search_overflows)};
    for (size_t i = 0; i < COUNT_OF(SHARED_CASES); i++) {
        fixtures[i] = (Fixture){&SHARED_CASES[i], &subjects};
        tests[i + 1] = (struct CMUnitTest){SHARED_CASES[i].name, test_screens_miss_nothing,
                                           .initial_state = &fixtures[i]};
    }
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    subjects_close(&subjects);
    return failures;
}
