#include "client/tracks/clean.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "client/tracks/ridges.h"
#include "dsp/elementary.h"

bool clean_samples_create(CleanSamples *clean, const Workunit *workunit, const TrackPlan *plan,
                          StopToken stop_token, Error *error) {
    size_t count = (size_t)plan->spectra * plan->length;
    *clean = (CleanSamples){.plan = plan,
                            .fft = batch_fft_create(plan->length, error),
                            .samples = allocate_large(count, sizeof(Cell), error)};
    Spectrogram spectrogram = {0};
    bool done = clean->fft && clean->samples &&
                spectrogram_create(&spectrogram, workunit, plan, clean->fft, stop_token, error) &&
                cut_out_ridges(&spectrogram, stop_token, &clean->pieces, error) &&
                spectrogram_to_samples(&spectrogram, clean->samples, stop_token, error);
    spectrogram_free(&spectrogram);
    return done && (clean->cells = allocate_large(2 * count, sizeof(Cell), error)) != NULL;
}

void clean_samples_free(CleanSamples *clean) {
    batch_fft_destroy(clean->fft);
    free(clean->samples);
    free(clean->cells);
    pieces_free(&clean->pieces);
}

// A transform has four spectra, each twice: for the even cells and, half a bin lower, for the odd ones.
enum { AT_ONCE = BATCH / 2 };

typedef struct {
    float even_re, odd_re, even_im, odd_im;
} Mixer;

// What brings a spectrum's noise to CELL_POWER. One that is nearly silent is left so.
INLINED float spectrum_gain(const Cell *samples, size_t count) {
    uint64_t sum = 0;
    for (size_t first = 0; first < count; first += 2 * (size_t)BATCH) {
        int32_t part = 0;
        for (size_t i = 0; i < 4 * (size_t)BATCH; i++) {
            int32_t value = ((const int8_t *)(samples + first))[i]; // NOLINT(bugprone-signed-char-misuse)
            part += value * value;
        }
        sum += (uint32_t)part;
    }
    return (float)sqrt(CELL_POWER / fmax((double)sum, (double)count * CLEAN_POWER / 2));
}

ALSO_FOR_AVX2 static void transform_spectra(CleanSamples *clean, uint32_t first, const Mixer *mixers,
                                            Points *points) {
    typedef int32_t Whole __attribute__((vector_size(sizeof(Batch))));
    size_t length = clean->plan->length;
    const Cell *samples = clean->samples + first * length;
    Batch gain;
    for (size_t i = 0; i < AT_ONCE; i++)
        gain[2 * i] = gain[2 * i + 1] = spectrum_gain(samples + i * length, length);
    for (size_t n = 0; n < length; n += BATCH) {
        typedef uint16_t Row __attribute__((vector_size(BATCH * sizeof(Cell)), aligned(2), may_alias));
        Batch rows[BATCH];
#pragma GCC unroll 8
        for (size_t i = 0; i < BATCH; i++)
            rows[i] = (Batch) __builtin_convertvector(*(const Row *)(samples + i / 2 * length + n), Whole);
        batch_transpose(rows);
#pragma GCC unroll 8
        for (size_t i = 0; i < BATCH; i++) {
            Batch re = __builtin_convertvector((Whole)((BatchBits)rows[i] << 24) >> 24, Batch);
            Batch im = __builtin_convertvector((Whole)((BatchBits)rows[i] << 16) >> 24, Batch);
            Batch two = *(const Batch *)&mixers[n + i / 2 * 2];
            Batch by_re = i % 2 ? SHUFFLED(two, two, 4, 5, 4, 5, 4, 5, 4, 5)
                                : SHUFFLED(two, two, 0, 1, 0, 1, 0, 1, 0, 1);
            Batch by_im = i % 2 ? SHUFFLED(two, two, 6, 7, 6, 7, 6, 7, 6, 7)
                                : SHUFFLED(two, two, 2, 3, 2, 3, 2, 3, 2, 3);
            ROTATE(re, im, by_re, by_im);
            points[n + i].re = re, points[n + i].im = im;
        }
    }
    batch_fft_transform(clean->fft, points);
    const uint32_t *places = batch_fft_places(clean->fft);
    Cell *rows = clean->cells + first * 2 * length;
    for (size_t bin = 0; bin < length; bin++) {
        Points point = {points[places[bin]].re * gain, points[places[bin]].im * gain};
        BatchBits cells;
        points_to_cells(&point, CELL_LIMIT, &cells);
#pragma GCC unroll 4
        for (size_t i = 0; i < AT_ONCE; i++)
            memcpy(rows + 2 * (i * length + bin), &(uint32_t){cells[2 * i] | cells[2 * i + 1] << 16},
                   2 * sizeof(Cell));
    }
}

bool clean_samples_transform(CleanSamples *clean, int32_t shear, StopToken stop_token, Error *error) {
    const TrackPlan *plan = clean->plan;
    Mixer *mixers = allocate(plan->length, sizeof *mixers, error);
    Points *points = allocate_large(plan->length, sizeof *points, error);
    bool done = mixers && points;
    for (uint32_t n = 0; done && n < plan->length; n++) {
        double time = (double)n / plan->length;
        Turn chirp = turn_from(-shear * (time - 0.5) * (time - 0.5) / 4);
        Phasor even = phasor(chirp), odd = phasor(chirp + turn_from(-time / 2));
        mixers[n] = (Mixer){(float)even.re, (float)odd.re, (float)even.im, (float)odd.im};
    }
    for (uint32_t first = 0; done && first < plan->spectra && may_proceed(stop_token); first += AT_ONCE)
        transform_spectra(clean, first, mixers, points);
    free(mixers);
    free(points);
    return done;
}
