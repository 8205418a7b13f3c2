// Smoothing, the plan and the powers: by their properties, and against check values of two real workunits.
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "client/smoothing.h"
#include "client/spectra.h"
#include "tests/numbers.h"
#include "workunits/synth.h"

typedef struct {
    const char *path;
    Sample first, last; // after smoothing
    double drift_step, beam, sigma;
    uint32_t longest_pulse_length;
    size_t pair_count;
    struct {
        uint32_t log_length, pairs, pulse_pairs, gaussians, segment_length, segment_count;
    } lengths[5];
    struct {
        uint32_t length;
        int32_t drift_index;
        double corners[4]; // bins 1 and L - 1 of the first spectrum, then of the last
    } powers[4];
} Reference;

static Reference short_reference = {
    "short/PG0444_v8.wu",
    {-0.005513928f, -0.005504334f},
    {0.005523655f, 0.005494243f},
    0.0018485213360009,
    0.050028751026721,
    3.06111193,
    7381,
    9609,
    {{3, 1, 1, 1, 14763, 17},
     {7, 19, 9, 1, 923, 17},
     {12, 609, 305, 1, 29, 17},
     {14, 2437, 0, 1, 7, 0},
     {17, 3245, 0, 0, 1, 0}},
    {{128, 5114, {0.00323221, 0.00319954, 0.0052014, 0.0240599}},
     {128, -5114, {0.00321318, 0.0032058, 0.019227, 0.00395344}},
     {131072, 1622, {13.6132, 6.67386, 0.16573, 3.55691}},
     {131072, -1622, {3.92534, 1.57359, 5.4124, 8.03025}}},
};

static Reference full_reference = {
    "full/16dc18ab.471.25016.10.37.208.wu",
    {0.002995498f, 0.003065794f},
    {0.01007262f, -0.003020359f},
    0.00092426066800044,
    0.050016511432207,
    3.10280561,
    7481,
    193473,
    {{3, 25, 13, 1, 14964, 17},
     {12, 12353, 6177, 1, 29, 18},
     {13, 24705, 0, 1, 15, 0},
     {15, 13525, 0, 0, 4, 0},
     {16, 16229, 0, 0, 2, 0}},
    {{128, 108194, {0.000516768, 0.00408298, 0.00394723, 0.00619562}},
     {128, -108194, {0.000488417, 0.00403849, 0.00639167, 0.000379679}},
     {131072, 32458, {11.7955, 3.7092, 4.30619, 4.36635}},
     {131072, -32458, {7.35595, 2.20823, 0.176786, 13.0915}}},
};

static void check_plan(const Plan *plan, const Reference *reference) {
    assert_close(plan->drift_step, reference->drift_step, 1e-13);
    assert_close(plan->beam, reference->beam, 1e-13);
    assert_close(plan->gaussian.sigma, reference->sigma, 1e-8);
    assert_int_equal(plan->shortest_pulse_length, 3);
    assert_int_equal(plan->longest_pulse_length, reference->longest_pulse_length);
    assert_int_equal(plan->longest_useful_pulse_length, 4096);
    assert_int_equal(plan->pair_count, reference->pair_count);
    for (size_t i = 0; i < COUNT_OF(reference->lengths); i++) {
        const LengthPlan *at = &plan->lengths[reference->lengths[i].log_length];
        assert_int_equal(at->pair_count, reference->lengths[i].pairs);
        assert_int_equal(at->pulse_pair_count, reference->lengths[i].pulse_pairs);
        assert_int_equal(at->gaussians, reference->lengths[i].gaussians);
        assert_int_equal(at->segment_length, reference->lengths[i].segment_length);
        assert_int_equal(at->triplets ? at->segment_count : 0, reference->lengths[i].segment_count);
    }
}

static void check_powers(const Prepared *prepared, const Reference *reference) {
    Error error;
    Spectra *spectra = spectra_create(prepared, prepared->plan.longest_length, &error);
    assert_non_null(spectra);
    for (size_t i = 0; i < COUNT_OF(reference->powers); i++)
        for (int corner = 0; corner < 4; corner++) {
            uint32_t length = reference->powers[i].length, bin = corner % 2 ? length - 1 : 1;
            uint32_t spectrum = corner < 2 ? 0 : prepared->header->sample_count / length - 1;
            double rate = reference->powers[i].drift_index * prepared->plan.drift_step;
            assert_close(spectra_of(spectra, rate, length, spectrum)[bin],
                         reference->powers[i].corners[corner], 5e-5);
        }
    spectra_destroy(spectra);
}

static bool read_shared(const char *name, Workunit *workunit) {
    Error error;
    const char *source = getenv("STARSIFT_SOURCE");
    char path[4096];
    snprintf(path, sizeof path, "%s/../shared/workunits/%s", source ? source : ".", name);
    if (access(path, R_OK) != 0) return false;
    assert_true(workunit_read(path, workunit, &error));
    return true;
}

static void test_a_real_workunit_gives_its_check_values(void **state) {
    const Reference *reference = *state;
    Workunit workunit;
    Prepared prepared;
    Error error;
    if (!read_shared(reference->path, &workunit)) {
        print_message("there is no ../shared/workunits/%s\n", reference->path);
        skip();
        return;
    }
    assert_true(prepare_workunit(&workunit, &prepared, &error));
    Sample first = prepared.samples[0], last = prepared.samples[workunit.header.sample_count - 1];
    assert_near(hypotf(first.re - reference->first.re, first.im - reference->first.im), 0, 5e-8);
    assert_near(hypotf(last.re - reference->last.re, last.im - reference->last.im), 0, 5e-8);
    check_plan(&prepared.plan, reference);
    check_powers(&prepared, reference);
    prepared_free(&prepared);
    workunit_free(&workunit);
}

// An impulse's spectrum is flat, so smoothing sets every bin's power to 2. A chunk of zeros stays zeros.
static void test_smoothing_levels_each_chunk_alone(void **state) {
    (void)state;
    Error error;
    const uint32_t boxcars[] = {1, 2, 5, 16};
    for (size_t i = 0; i < COUNT_OF(boxcars); i++) {
        Header header = {.sample_count = 48,
                         .settings = {.bsmooth_chunk_size = 16, .bsmooth_boxcar_length = boxcars[i]}};
        Sample samples[48] = {[3] = {1000, 0}, [40] = {0.001f, 0}};
        assert_true(smooth_baseline(&header, samples, &error));
        for (size_t n = 0; n < COUNT_OF(samples); n++) {
            assert_near(samples[n].re, n == 3 || n == 40 ? M_SQRT2 : 0, 1e-6);
            assert_near(samples[n].im, 0, 1e-6);
        }
    }
}

static void check_autocorrelation(Spectra *spectra, double rate, uint32_t length, uint32_t spectrum) {
    const double *autocorrelation = spectra_autocorrelation(spectra, rate, length, spectrum);
    const double *power = spectra_of(spectra, rate, length, spectrum);
    for (uint32_t delay = 0; delay < length / 2; delay += 1 + length / 70) {
        double sum = 0;
        for (uint32_t bin = 0; bin < length; bin++)
            sum += 2 * power[bin] * cos(M_PI * (bin + 0.5) * delay / length);
        assert_near(sqrt(autocorrelation[delay]), fabs(sum), 1e-12 * sqrt(autocorrelation[0]));
    }
}

static void test_every_way_to_a_power_agrees(void **state) {
    (void)state;
    Workunit workunit;
    Prepared prepared;
    Error error;
    assert_true(synth_begin(&workunit, 1 << 15, 0.42, 0, &error) &&
                synth_finish(&workunit, 6, NULL, 0, &error));
    assert_true(prepare_workunit(&workunit, &prepared, &error));
    Spectra *spectra = spectra_create(&prepared, 1 << 13, &error);
    assert_non_null(spectra);
    for (uint32_t length = 8; length <= 1 << 13; length *= 2) {
        const uint32_t count = (1 << 15) / length, spectrum = count - 2, bin = length - 3;
        const double rate = -37.1, power = spectra_of(spectra, rate, length, spectrum)[bin];
        const double in_whole = spectra_bin(spectra, rate, length, bin, 0, count)[spectrum];
        assert_close(in_whole, power, 1e-8);
        assert_near(*spectra_bin(spectra, rate, length, bin, spectrum, 1), in_whole, 0);
        check_autocorrelation(spectra, rate, length, spectrum);
        assert_true(spectra_keep_pair(spectra, rate, length, &error));
        assert_near(spectra_of(spectra, rate, length, spectrum)[bin], power, 0);
    }
    spectra_destroy(spectra);
    prepared_free(&prepared);
    workunit_free(&workunit);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(test_a_real_workunit_gives_its_check_values, &short_reference),
        cmocka_unit_test_prestate(test_a_real_workunit_gives_its_check_values, &full_reference),
        cmocka_unit_test(test_smoothing_levels_each_chunk_alone),
        cmocka_unit_test(test_every_way_to_a_power_agrees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
