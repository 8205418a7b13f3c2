// Whole searches on the GPU's fused and portable paths against the CPU.
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/bench/trial.h"
#include "client/cpu/cpu_screen.h"
#include "gpu/cuda_screen.h"
#include "tests/unit.h"
#include "workunits/synth.h"

enum { WORKUNITS = 300, COUNTERS = 12, SAMPLES = 1 << 17 };

static Screen *open_or_skip(CudaOptions options) {
    Error error;
    if (cuda_device_count(&error) == 0) {
        print_message("needs a GPU: %s\n", error.message);
        skip();
    }
    Screen *screen = cuda_screen_create(&options, &error);
    assert_non_null(screen);
    return screen;
}

static Result search(const Trial *trial, Screen *screen, SearchTally *tally) {
    Error error;
    Result result;
    if (!trial_search(trial, screen, &result, tally, &error)) fail_msg("%s", error.message);
    return result;
}

// So low that noise alone crowds every threshold from both sides.
static void lower_thresholds(Settings *settings) {
    settings->autocorr_fftlen = SAMPLES;
    settings->analysis_fft_lengths |= SAMPLES;
    settings->chirps[0].fft_len_flags |= SAMPLES;
    settings->spike_thresh = 14.5;
    settings->autocorr_thresh = 9.5;
    settings->gauss_null_chi_sq_thresh = 1.7;
    settings->gauss_peak_power_thresh = 2.8;
    settings->pulse_thresh = 13;
    settings->triplet_thresh = 6.6;
    settings->max_signals = 100;
}

// Every third workunit has signals near the thresholds, and every third has interference as well.
static bool make_trial(Trial *trial, unsigned seed, double drift_limit, Error *error) {
    const double angle_ranges[] = {0.42, 0.008, 1.3, 0.25, 0.9};
    unsigned short state[3] = {(unsigned short)seed, 7, 11};
    *trial = (Trial){0};
    if (!synth_begin(&trial->workunit, SAMPLES, angle_ranges[seed % 5], drift_limit, error)) return false;
    Header *header = &trial->workunit.header;
    header->bits_per_sample = 2U << seed % 4;
    lower_thresholds(&header->settings);

    Injection signals[INJECTION_KINDS];
    for (int kind = 0; kind < INJECTION_KINDS; kind++) {
        signals[kind] = injection_default(kind, header);
        signals[kind].power *=
            (kind == INJECT_TONE || kind == INJECT_REPEAT ? 0.15 : 1) * (0.1 + 0.4 * erand48(state));
        signals[kind].frequency = header->sample_rate * (erand48(state) - 0.5) * 0.9;
    }
    if (seed % 3 == 2)
        signals[seed / 3 % 2 ? INJECT_TONE : INJECT_PULSES].power *= pow(10, 0.5 + 2 * erand48(state));
    return synth_finish(&trial->workunit, seed, signals, seed % 3 ? INJECTION_KINDS : 0, error) &&
           prepare_workunit(&trial->workunit, &trial->prepared, error);
}

// The judge takes most of the time, so several threads count, each with screens of its own.
typedef struct {
    pthread_t thread;
    Screen *cpu, *fused, *portable;
    unsigned first_seed;
    size_t searched, differing, never_careful, by_kind[CLASSIC_KINDS];
    Error error;
} Counter;

static bool count_one(Counter *counter, unsigned seed) {
    Trial trial;
    SearchTally tally = {0};
    Result expected = {0}, sliced = {0}, found = {0};
    bool searched = make_trial(&trial, seed, 0.3, &counter->error) &&
                    trial_search(&trial, counter->cpu, &expected, &tally, &counter->error) &&
                    trial_search(&trial, counter->portable, &sliced, &tally, &counter->error) &&
                    trial_search(&trial, counter->fused, &found, &tally, &counter->error);
    counter->searched += searched;
    counter->differing +=
        !results_are_identical(&found, &expected) || !results_are_identical(&sliced, &expected);
    counter->never_careful += tally.careful_stripes == 0;
    for (size_t i = 0; i < expected.count; i++) counter->by_kind[expected.signals[i].kind]++;
    result_free(&expected);
    result_free(&sliced);
    result_free(&found);
    trial_free(&trial);
    return searched;
}

static void *count_misses(void *context) {
    Counter *counter = context;
    for (unsigned seed = counter->first_seed; seed < WORKUNITS && count_one(counter, seed);) seed += COUNTERS;
    return NULL;
}

static void finish_counter(Counter *counter, Counter *all) {
    pthread_join(counter->thread, NULL);
    if (counter->error.message[0]) print_error("%s\n", counter->error.message);
    all->searched += counter->searched;
    all->differing += counter->differing;
    all->never_careful += counter->never_careful;
    for (int kind = 0; kind < CLASSIC_KINDS; kind++) all->by_kind[kind] += counter->by_kind[kind];
    counter->cpu->destroy(counter->cpu);
    counter->fused->destroy(counter->fused);
    counter->portable->destroy(counter->portable);
}

static void neither_path_misses_anything(void **state) {
    (void)state;
    Counter counters[COUNTERS], all = {0};
    for (unsigned i = 0; i < COUNTERS; i++) {
        counters[i] = (Counter){
            .fused = open_or_skip((CudaOptions){.memory_budget = 64 << 20}),
            .portable = open_or_skip((CudaOptions){.portable = true, .memory_budget = 64 << 20}),
            .first_seed = i,
        };
        counters[i].cpu = cpu_screen_create(&(CpuOptions){.threads = 1}, &(Error){0});
        assert_non_null(counters[i].cpu);
        assert_int_equal(pthread_create(&counters[i].thread, NULL, count_misses, &counters[i]), 0);
    }
    for (unsigned i = 0; i < COUNTERS; i++) finish_counter(&counters[i], &all);
    print_message("%zu workunits, %zu wholly in half precision, %zu differing\n", all.searched,
                  all.never_careful, all.differing);
    for (int kind = 0; kind < CLASSIC_KINDS; kind++)
        print_message("%s: %zu\n", signal_kind_name(kind), all.by_kind[kind]);
    assert_int_equal(all.searched, WORKUNITS);
    assert_int_equal(all.differing, 0);
    assert_true(all.never_careful > WORKUNITS / 2);
    for (int kind = 0; kind < CLASSIC_KINDS; kind++) assert_true(all.by_kind[kind] > WORKUNITS / 3);
}

static void smaller_cards_find_the_same(void **state) {
    (void)state;
    const CudaOptions cards[] = {
        {.shares_nothing = true},
        {.shared_bytes = 64 << 10}, // compute capability 7.5
        {.memory_budget = 16 << 20},
        {.shared_bytes = 99 << 10, .slice_bytes = 1 << 20},
        {.portable = true, .slice_bytes = 1 << 20},
        {.portable = true, .memory_budget = 16 << 20},
    };
    Screen *usual = open_or_skip((CudaOptions){0});
    Trial trial;
    SearchTally tally;
    assert_true(make_trial(&trial, 0, 3, &(Error){0}));
    trial.workunit.header.settings.max_signals = MAX_SIGNALS;
    Result expected = search(&trial, usual, &tally);
    assert_true(expected.count > 0);
    for (size_t i = 0; i < COUNT_OF(cards); i++) {
        Screen *screen = open_or_skip(cards[i]);
        Result found = search(&trial, screen, &tally);
        assert_true(results_are_identical(&found, &expected));
        result_free(&found);
        screen->destroy(screen);
    }
    result_free(&expected);
    trial_free(&trial);
    usual->destroy(usual);
}

static void a_full_card_is_a_device_error(void **state) {
    (void)state;
    Screen *screen = open_or_skip((CudaOptions){.memory_budget = 1 << 20});
    Trial trial;
    Result result;
    SearchTally tally;
    Error error;
    assert_true(make_trial(&trial, 0, 0.3, &error));
    assert_false(trial_search(&trial, screen, &result, &tally, &error));
    assert_int_equal(error.kind, ERROR_DEVICE);
    assert_non_null(strstr(error.message, "too full"));
    trial_free(&trial);
    screen->destroy(screen);
}

// At these thresholds one pair alone has more proposals than a stripe has room for.
static void a_crowded_pair_loses_nothing(void **state) {
    (void)state;
    Screen *screen = open_or_skip((CudaOptions){0}), *cpu = cpu_screen_create(&(CpuOptions){0}, &(Error){0});
    Trial trial = {0};
    SearchTally tally;
    Error error;
    assert_true(synth_begin(&trial.workunit, 1 << 20, 0.008, 0.1, &error));
    Settings *settings = &trial.workunit.header.settings;
    settings->analysis_fft_lengths = 2048;
    settings->autocorr_fftlen = 0;
    settings->pulse_thresh = 1;
    assert_true(trial_finish(&trial, false, &error));
    SearchOptions options = {.max_signals = 50};
    SearchState found = {0}, expected = {0};
    assert_int_equal(search_run(&trial.prepared, cpu, &options, &expected, &(SearchTally){0}, &error),
                     SEARCH_DONE);
    tally = (SearchTally){0};
    assert_int_equal(search_run(&trial.prepared, screen, &options, &found, &tally, &error), SEARCH_DONE);
    assert_true(found.result.overflow && tally.stripes == 1 && tally.proposals > 1 << 17);
    assert_true(results_are_identical(&found.result, &expected.result));
    result_free(&found.result);
    result_free(&expected.result);
    trial_free(&trial);
    screen->destroy(screen);
    cpu->destroy(cpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_card_is_a_device_error),
        cmocka_unit_test(smaller_cards_find_the_same),
        cmocka_unit_test(a_crowded_pair_loses_nothing),
        cmocka_unit_test(neither_path_misses_anything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
