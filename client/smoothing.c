#include "client/smoothing.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dsp/fft.h"

typedef struct {
    size_t size, boxcar;
    Fft *fft;
    double *re, *im;
    double *gain; // for each start of the boxcar
} Smoother;

// Positions count the bins in order of frequency.
static size_t bin_at(const Smoother *smoother, size_t position) {
    return position ^ (smoother->size / 2);
}

static double power_at(const Smoother *smoother, size_t position) {
    size_t bin = bin_at(smoother, position);
    return smoother->re[bin] * smoother->re[bin] + smoother->im[bin] * smoother->im[bin];
}

// Each boxcar is the tail of one block plus the head of the next. A running sum would subtract, and after
// a strong carrier had passed it would keep only that carrier's rounding error.
static void find_gains(Smoother *smoother) {
    size_t width = smoother->boxcar, last_start = smoother->size - width;
    const double exact_inverse = 1 / (double)smoother->size; // of a power of two
    for (size_t block = 0; block <= last_start; block += width) {
        double tail = 0, head = 0;
        for (size_t start = block + width; start-- > block;) {
            tail += power_at(smoother, start);
            smoother->gain[start] = tail;
        }
        for (size_t start = block; start < block + width && start <= last_start; start++) {
            if (start > block) head += power_at(smoother, start + width - 1);
            double sum = smoother->gain[start] + head;
            smoother->gain[start] = sum > 0 ? sqrt(2 * (double)width / sum) * exact_inverse : 0;
        }
    }
}

static void smooth_chunk(Smoother *smoother, Sample *chunk) {
    size_t size = smoother->size, behind = smoother->boxcar / 2, last_start = size - smoother->boxcar;
    for (size_t i = 0; i < size; i++) smoother->re[i] = chunk[i].re, smoother->im[i] = chunk[i].im;
    fft_transform(smoother->fft, size, smoother->re, smoother->im);
    find_gains(smoother);
    for (size_t position = 0; position < size; position++) {
        size_t start = position + 1 > behind ? position + 1 - behind : 0;
        double gain = smoother->gain[start < last_start ? start : last_start];
        smoother->re[bin_at(smoother, position)] *= gain;
        smoother->im[bin_at(smoother, position)] *= gain;
    }
    fft_transform(smoother->fft, size, smoother->im, smoother->re);
    for (size_t i = 0; i < size; i++) chunk[i] = (Sample){(float)smoother->re[i], (float)smoother->im[i]};
}

bool smooth_baseline(const Header *header, Sample *samples, Error *error) {
    size_t size = header->settings.bsmooth_chunk_size;
    Smoother smoother = {
        .size = size,
        .boxcar = header->settings.bsmooth_boxcar_length,
        .fft = fft_create(size, error),
        .re = allocate_aligned(size, sizeof(double), error),
        .im = allocate_aligned(size, sizeof(double), error),
        .gain = allocate_aligned(size, sizeof(double), error),
    };
    bool ready = smoother.fft && smoother.re && smoother.im && smoother.gain;
    for (size_t first = 0; ready && first < header->sample_count; first += size)
        smooth_chunk(&smoother, samples + first);
    fft_destroy(smoother.fft);
    free(smoother.re);
    free(smoother.im);
    free(smoother.gain);
    return ready;
}
