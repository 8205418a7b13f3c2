#include "cli/bench/yardstick.h"

#include <fftw3.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "dsp/statistics.h"

enum { TIMINGS = 15 };

// The median, since a busy machine spoils some of the timings.
static double median_pair_seconds(fftwf_plan transform, const LengthPlan *at, fftwf_complex *samples,
                                  fftwf_complex *spectrum) {
    double seconds[TIMINGS];
    for (int timing = 0; timing < TIMINGS; timing++) {
        double started = thread_seconds();
        for (size_t i = 0; i < at->spectra; i++)
            fftwf_execute_dft(transform, samples + i * at->length, spectrum);
        seconds[timing] = thread_seconds() - started;
    }
    sort_ascending(seconds, TIMINGS);
    return seconds[TIMINGS / 2];
}

static bool add_length(const LengthPlan *at, double *seconds, Error *error) {
    size_t count = (size_t)at->length * at->spectra;
    fftwf_complex *samples = allocate_aligned(count + at->length, sizeof *samples, error);
    if (!samples) return false;
    fftwf_complex *spectrum = samples + count;
    fftwf_plan transform = fftwf_plan_dft_1d((int)at->length, samples, spectrum, FFTW_BACKWARD,
                                             FFTW_MEASURE | FFTW_PRESERVE_INPUT);
    if (transform) {
        for (size_t n = 0; n < count; n++)
            samples[n][0] = (float)(n % 7) - 3, samples[n][1] = (float)(n % 11) - 5;
        *seconds += (double)at->pair_count * median_pair_seconds(transform, at, samples, spectrum);
        fftwf_destroy_plan(transform);
    }
    free(samples);
    return transform || FAIL(error, ERROR_SYSTEM, "FFTW has no plan for a length of %u", at->length);
}

bool yardstick_seconds(const Plan *plan, double *seconds, Error *error) {
    *seconds = 0;
    for (size_t log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        if (plan->lengths[log_length].pair_count && !add_length(&plan->lengths[log_length], seconds, error))
            return false;
    }
    return true;
}
