// The OpenCL kernels on a real runtime, without the self-test, in cases that a simulator can afford.
// It runs on a GPU, or with STARSIFT_SCREEN=opencl on any device. An argument picks tests, as in
// 'test_small*'.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "client/cpu/cpu_screen.h"
#include "client/search.h"
#include "dsp/fft.h"
#include "dsp/random.h"
#include "gpu/gpu_screen.h"
#include "gpu/opencl/opencl_device.h"
#include "gpu/opencl/opencl_screen.h"
#include "tests/unit.h"
#include "workunits/header_compose.h"
#include "workunits/synth.h"

static Error error;

#define MUST(call)                                                                                           \
    do {                                                                                                     \
        if (!(call)) fail_msg("%s", error.message);                                                          \
    } while (0)

static OpenclDevice *open_device(void) {
    char name[128];
    const char *wanted = getenv("STARSIFT_SCREEN");
    if (wanted ? strcmp(wanted, "opencl") != 0 : !opencl_device_describe(0, name, sizeof name)) {
        print_message("there is no OpenCL GPU, and STARSIFT_SCREEN is not opencl\n");
        skip();
    }
    OpenclDevice *device = opencl_device_open(0, &(KernelCache){.folder = "."}, &error);
    MUST(device);
    return device;
}

// Of the last transform, over its rms amplitude.
static double worst_error(const Sample *samples, const Sample *got, Transforms transforms) {
    size_t length = (size_t)1 << transforms.log_length, last = transforms.count - 1;
    size_t first = (transforms.first_spectrum + last % (1U << transforms.log_spectra)) * length / 2;
    Turn chirp = transforms.first_chirp + (last >> transforms.log_spectra) * transforms.chirp_step;
    double *re = allocate(2 * length, sizeof *re, &error), *im = re + length, worst = 0;
    Fft *fft = fft_create(length, &error);
    MUST(re && fft);
    for (size_t i = 0, n = first; i < length / 2; i++, n++) {
        Phasor turn = phasor(chirp * n * n);
        re[i] = samples[n].re * turn.re - samples[n].im * turn.im;
        im[i] = samples[n].re * turn.im + samples[n].im * turn.re;
    }
    fft_transform(fft, length, re, im);
    got += last * length;
    for (size_t i = 0; i < length; i++) {
        double off = hypot(got[i].re - re[i], got[i].im - im[i]);
        if (!(off <= worst)) worst = isnan(off) ? INFINITY : off;
    }
    fft_destroy(fft);
    free(re);
    return worst / sqrt((double)length / 2);
}

// From one pass to three, with every radix of a first step.
static void test_transforms_of_every_length(void **state) {
    (void)state;
    enum { LOG_ROOM = 21, ROOM = 1 << LOG_ROOM, BYTES = ROOM * sizeof(Sample) };
    Device *device = &open_device()->device;
    Queue *queue = queue_open(device, &error);
    Sample *samples = allocate(2, BYTES, &error), *got = samples + ROOM;
    DeviceBuffer buffer = {0};
    MUST(queue && samples && buffer_reserve(device, &buffer, (size_t)3 * BYTES, &error));
    for (uint64_t i = 0; i < ROOM; i++) {
        Phasor turn = phasor(random_at(1, i));
        samples[i] = (Sample){(float)turn.re, (float)turn.im};
    }
    queue_upload(queue, buffer.start, samples, BYTES);
    for (unsigned log_length = 11; log_length <= LOG_ROOM; log_length++) {
        Transforms transforms = {log_length,
                                 LOG_ROOM,
                                 .count = log_length < 17 ? 5 : 1,
                                 .points = address_plus(buffer.start, BYTES),
                                 .work = address_plus(buffer.start, (size_t)2 * BYTES),
                                 .samples = buffer.start,
                                 .first_chirp = random_at(2, log_length),
                                 .chirp_step = random_at(3, log_length),
                                 .first_spectrum = 1,
                                 .log_spectra = 1};
        queue_transform(queue, transforms);
        MUST(queue_download(queue, got, transforms.points, transforms.count * sizeof(Sample) << log_length,
                            &error));
        double worst = worst_error(samples, got, transforms);
        print_message("length 2^%u: %.1e\n", log_length, worst);
        assert_true(worst < 5e-6);
    }
    free(samples);
    buffer_release(device, &buffer);
    queue_close(queue);
    device->methods->close(device);
}

static Result search_with(Screen *screen, const Prepared *prepared) {
    SearchState search = {0};
    SearchTally tally = {0};
    MUST(screen && search_run(prepared, screen, &(SearchOptions){0}, &search, &tally, &error) == SEARCH_DONE);
    assert_int_equal(tally.faults, 0);
    screen->destroy(screen);
    return search.result;
}

// One FFT length gives the CPU's result, which has signals of this kind. `settings` ends with NULL.
static void check_search(OpenclDevice *device, double angle_range, uint32_t length, double drift_limit,
                         SignalKind kind, const char *const *settings) {
    Workunit workunit;
    Prepared prepared;
    MUST(synth_begin(&workunit, MIN_SAMPLES, angle_range, drift_limit, &error));
    Settings *own = &workunit.header.settings;
    own->analysis_fft_lengths = own->chirps[0].fft_len_flags =
        own->chirps[own->chirp_count - 1].fft_len_flags = length;
    own->autocorr_fftlen = 0;
    if (kind == TRACK) settings_add_tracks(own, 1, 0.1, true);
    own->max_signals = 1000;
    for (; *settings; settings++) MUST(header_assign(&workunit.header, *settings, &error));
    MUST(synth_finish(&workunit, 5, NULL, 0, &error) && prepare_workunit(&workunit, &prepared, &error));

    Result ours = search_with(gpu_screen_create(&device->device, 0, &error), &prepared);
    Result cpus = search_with(cpu_screen_create(&(CpuOptions){.threads = 1}, &error), &prepared);
    size_t of_kind = 0;
    for (size_t i = 0; i < cpus.count; i++) of_kind += cpus.signals[i].kind == kind;
    print_message("%zu pairs, %zu signals\n", prepared.plan.pair_count, cpus.count);
    assert_true(of_kind > 0 && results_are_identical(&ours, &cpus));
    result_free(&ours);
    result_free(&cpus);
    prepared_free(&prepared);
    workunit_free(&workunit);
}

#define SETTINGS(...)                                                                                        \
    (const char *[]) {                                                                                       \
        __VA_ARGS__, NULL                                                                                    \
    }

static void test_small_gaussians_and_triplets(void **state) {
    (void)state;
    check_search(open_device(), 0.42, 256, 0, GAUSSIAN,
                 SETTINGS("gauss_power_thresh=2", "gauss_peak_power_thresh=1.2",
                          "gauss_null_chi_sq_thresh=1.2", "triplet_thresh=3.5", "pulse_fft_max=8"));
}

static void test_small_folds(void **state) {
    (void)state;
    check_search(open_device(), 0, 128, 0, PULSE, SETTINGS("pulse_thresh=8"));
}

static void test_small_folds_without_local_memory(void **state) {
    (void)state;
    OpenclDevice *device = open_device();
    device->card.local_bytes = 0;
    check_search(device, 0, 256, 0, PULSE, SETTINGS("pulse_thresh=8"));
}

static void test_small_autocorrelations_in_two_passes(void **state) {
    (void)state;
    check_search(open_device(), 0, 8192, 0, AUTOCORR, SETTINGS("autocorr_fftlen=8192", "autocorr_thresh=6"));
}

static void test_small_tracks(void **state) {
    (void)state;
    check_search(open_device(), 0, 0, 0, TRACK, SETTINGS("track_samples=8192", "track_odds=100"));
}

// Their spectra are padded.
static void test_the_shortest_autocorrelations(void **state) {
    (void)state;
    check_search(open_device(), 0, 8, 0, AUTOCORR,
                 SETTINGS("autocorr_fftlen=8", "autocorr_thresh=2", "pulse_max=64"));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_transforms_of_every_length),
        cmocka_unit_test(test_small_gaussians_and_triplets),
        cmocka_unit_test(test_small_folds),
        cmocka_unit_test(test_small_folds_without_local_memory),
        cmocka_unit_test(test_small_autocorrelations_in_two_passes),
        cmocka_unit_test(test_small_tracks),
        cmocka_unit_test(test_the_shortest_autocorrelations),
    };
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
