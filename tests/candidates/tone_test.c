#include "candidates/tone.h"

#include <math.h>

#include "tests/numbers.h"
#include "workunits/synth.h"

enum { SAMPLES = 1 << 15, LENGTH = 4096, SPECTRUM = 3, TRIALS = 40 };

// Fits from a grid point whose rate is 2 bins off, as an overflowed search's may be.
static Tone fit_injection(uint64_t seed, Injection injection, double *true_freq) {
    Error error;
    Workunit workunit;
    Prepared prepared;
    assert_true(synth_begin(&workunit, SAMPLES, 0, 1, &error));
    workunit.header.bits_per_sample = 16;
    assert_true(synth_finish(&workunit, seed, &injection, 1, &error));
    assert_true(prepare_workunit(&workunit, &prepared, &error));

    double bin = workunit.header.sample_rate / LENGTH, middle = (SPECTRUM + 0.5) / bin;
    double rate = injection.drift + 2 * bin * bin;
    double freq = bin * round((injection.frequency + (injection.drift - rate) * middle) / bin);
    Tone guess = tone_at_grid_point(prepared.header, LENGTH, SPECTRUM, workunit.header.base_hz + freq, rate);
    Tone tone = tone_extend(&prepared, tone_fit(&prepared, guess));
    *true_freq = workunit.header.base_hz + injection.frequency + injection.drift * tone.time;
    prepared_free(&prepared);
    workunit_free(&workunit);
    return tone;
}

static void errors_are_as_large_as_stated(void **state) {
    (void)state;
    double freq_squares = 0, rate_squares = 0, true_freq = 0;
    for (uint64_t seed = 1; seed <= TRIALS; seed++) {
        Dice dice = {.seed = seed};
        Injection injection = {INJECT_TONE, .power = 0.02, .frequency = 8000 * roll(&dice) - 4000};
        injection.drift = 200 * roll(&dice) - 100;
        Tone tone = fit_injection(seed, injection, &true_freq);
        assert_int_equal(tone.length, SAMPLES);
        freq_squares += pow((tone.freq - true_freq) / tone_freq_error(&tone, tone.time), 2) / TRIALS;
        rate_squares += pow((tone.rate - injection.drift) / tone_rate_error(&tone), 2) / TRIALS;
    }
    assert_float_equal(sqrt(freq_squares), 1, 0.35);
    assert_float_equal(sqrt(rate_squares), 1, 0.35);
}

static void a_passing_tone_is_followed_only_while_it_lasts(void **state) {
    (void)state;
    double true_freq = 0;
    Injection crossing = {INJECT_BEAM, .power = 0.05, .frequency = 1000.3,
                          .drift = -7, .time = 1.47,  .width = 0.6};
    Tone tone = fit_injection(1, crossing, &true_freq);
    assert_int_equal(tone.length, 2 * LENGTH);
    assert_true(fabs(tone.freq - true_freq) < 0.1 / tone.span);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_are_as_large_as_stated),
        cmocka_unit_test(a_passing_tone_is_followed_only_while_it_lasts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
