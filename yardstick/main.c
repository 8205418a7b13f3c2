// starsift-yardstick, which `starsift bench` runs: what FFTW needs for nothing but a search's transforms.
#include <fftw3.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "dsp/statistics.h"

enum { TIMINGS = 15, MOST_POINTS = 1 << 26, EXIT_TROUBLE = 2 };

// The median, since a busy machine spoils some of the timings.
static double median_seconds(fftwf_plan transform, size_t length, size_t count, fftwf_complex *samples,
                             fftwf_complex *spectrum) {
    double seconds[TIMINGS];
    for (int timing = 0; timing < TIMINGS; timing++) {
        double started = thread_seconds();
        for (size_t i = 0; i < count; i++) fftwf_execute_dft(transform, samples + i * length, spectrum);
        seconds[timing] = thread_seconds() - started;
    }
    sort_ascending(seconds, TIMINGS);
    return seconds[TIMINGS / 2];
}

static bool print_seconds(size_t length, size_t count, Error *error) {
    size_t points = length * count;
    fftwf_complex *samples = allocate_aligned(points + length, sizeof *samples, error);
    if (!samples) return false;
    fftwf_complex *spectrum = samples + points;
    fftwf_plan transform =
        fftwf_plan_dft_1d((int)length, samples, spectrum, FFTW_BACKWARD, FFTW_MEASURE | FFTW_PRESERVE_INPUT);
    if (transform) {
        for (size_t n = 0; n < points; n++)
            samples[n][0] = (float)(n % 7) - 3, samples[n][1] = (float)(n % 11) - 5;
        printf("%.9f\n", median_seconds(transform, length, count, samples, spectrum));
        fftwf_destroy_plan(transform);
    }
    free(samples);
    return transform || FAIL(error, ERROR_SYSTEM, "FFTW has no plan for a length of %zu", length);
}

int main(int word_count, char **words) {
    uint64_t length, count;
    if (word_count != 3 || !text_to_unsigned(words[1], &length) || !text_to_unsigned(words[2], &count) ||
        length < 2 || (length & (length - 1)) || !count || count > MOST_POINTS / length) {
        fputs("Usage: starsift-yardstick LENGTH COUNT\n"
              "Prints the processor seconds that FFTW takes for COUNT transforms of LENGTH points.\n"
              "LENGTH is a power of two, and LENGTH times COUNT is at most 2^26.\n",
              stderr);
        return EXIT_TROUBLE;
    }
    Error error;
    if (print_seconds(length, count, &error)) return 0;
    fprintf(stderr, "starsift-yardstick: %s\n", error.message);
    return EXIT_TROUBLE;
}
