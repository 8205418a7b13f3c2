// De-chirp, FFT, power and spikes alone: through cuFFT in slices from well inside the L2 cache to well
// outside it, and fused. Then both again, with transforms shared among drift rates.
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cli/bench/sections.h"
#include "cli/bench/trial.h"
#include "gpu/cuda_screen.h"
#include "workunits/synth.h"

enum { LENGTHS = 2, SAMPLES = 1 << 20, STRIPE_PAIRS = 2048, TIMED_STRIPES = 3 };
enum { SMALLEST_SLICE = 1 << 20, LARGEST_SLICE = 128 << 20, MEMORY_BUDGET = 900 << 20 };
static const uint32_t LENGTH[LENGTHS] = {4096, 131072};

typedef struct {
    Trial trial;
    Result first_result; // which every later screen must repeat
} Subject;

static bool make_spike_trial(Trial *trial, uint32_t length, Error *error) {
    if (!synth_begin(&trial->workunit, SAMPLES, 0, 1, error)) return false;
    Header *header = &trial->workunit.header;
    Settings *settings = &header->settings;
    settings->analysis_fft_lengths = length;
    settings->autocorr_fftlen = settings->pulse_fft_max = 0;
    settings->triplet_min = settings->triplet_max = SAMPLES;
    double seconds = length / header->sample_rate, step = settings->chirp_resolution / (seconds * seconds);
    for (size_t i = 0; i < settings->chirp_count; i++)
        settings->chirps[i] = (ChirpRange){step * STRIPE_PAIRS * 0.51, length};
    return trial_finish(trial, false, error);
}

static bool repeats_first_result(Subject *subject, Screen *screen, Error *error) {
    Result result;
    SearchTally tally;
    bool searched = trial_search(&subject->trial, screen, &result, &tally, error);
    if (searched && !subject->first_result.has_best[SPIKE]) {
        subject->first_result = result;
        return true;
    }
    bool same =
        searched && (results_are_identical(&result, &subject->first_result) ||
                     FAIL(error, ERROR_DEVICE, "%s finds other spikes with other slices", screen->name));
    result_free(&result);
    return same;
}

static bool screen_stripes(Screen *screen, int count, StripeOutput *output, Error *error) {
    Stripe stripe = {.first_pair = 1, .pair_count = STRIPE_PAIRS, .bars.spike = INFINITY};
    for (int submitted = 0, collected = 0; collected < count; collected++) {
        for (; submitted < count && submitted - collected < screen->depth; submitted++)
            if (!screen->submit(screen, &stripe, error)) return false;
        output->proposals.count = 0;
        if (!screen->collect(screen, output, error)) return false;
    }
    return true;
}

static bool time_pairs(const Prepared *prepared, Screen *screen, double *microseconds, Error *error) {
    StripeOutput *output = allocate(1, sizeof *output, error);
    if (!output) return false;
    bool timed = screen->load(screen, prepared, (StopToken){0}, error) &&
                 screen_stripes(screen, screen->depth, output, error);
    double started = wall_seconds();
    timed = timed && screen_stripes(screen, TIMED_STRIPES, output, error);
    *microseconds = 1e6 * (wall_seconds() - started) / (TIMED_STRIPES * STRIPE_PAIRS);
    screen->unload(screen);
    proposals_free(&output->proposals);
    free(output);
    return timed;
}

static bool bench_row(CudaOptions options, const Ceilings *ceilings, Subject *subjects, json_t *sheet,
                      Error *error) {
    Screen *screen = cuda_screen_create(&options, error);
    if (!screen) return false;
    double microseconds[LENGTHS];
    bool timed = true;
    for (int i = 0; timed && i < LENGTHS; i++)
        timed = repeats_first_result(&subjects[i], screen, error) &&
                time_pairs(&subjects[i].trial.prepared, screen, &microseconds[i], error);
    screen->destroy(screen);
    char path[64];
    if (options.slice_bytes)
        snprintf(path, sizeof path, "cuFFT, slices of %zu MiB (%.0f%% of L2)", options.slice_bytes >> 20,
                 100.0 * (double)options.slice_bytes / (double)ceilings->l2_bytes);
    else
        snprintf(path, sizeof path, "%s%s", options.portable ? "cuFFT" : "fused",
                 options.shares_nothing ? "" : ", shared");
    return timed && sheet_add(sheet, "FFT_power_and_spikes", error, "{ss sf sf}", "path", path,
                              "us_a_pair_at_4096", microseconds[0], "us_a_pair_at_131072", microseconds[1]);
}

bool bench_slices(int device, const Ceilings *ceilings, json_t *sheet, Error *error) {
    Subject subjects[LENGTHS] = {0};
    bool well = true;
    for (int i = 0; well && i < LENGTHS; i++) well = make_spike_trial(&subjects[i].trial, LENGTH[i], error);
    CudaOptions portable = {.device = device,
                            .portable = true,
                            .shares_nothing = true,
                            .slice_bytes = SMALLEST_SLICE,
                            .memory_budget = MEMORY_BUDGET};
    for (; well && portable.slice_bytes <= LARGEST_SLICE; portable.slice_bytes *= 2)
        well = bench_row(portable, ceilings, subjects, sheet, error);
    CudaOptions others[] = {{.shares_nothing = true}, {.portable = true}, {0}};
    for (size_t i = 0; well && i < COUNT_OF(others); i++) {
        others[i].device = device;
        if (others[i].portable || ceilings->fused)
            well = bench_row(others[i], ceilings, subjects, sheet, error);
    }
    for (int i = 0; i < LENGTHS; i++) {
        result_free(&subjects[i].first_result);
        trial_free(&subjects[i].trial);
    }
    return well;
}
