#include "candidates/dedrift.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dsp/dechirp.h"
#include "dsp/fft.h"
#include "dsp/gamma.h"
#include "dsp/statistics.h"

// The samples are mixed down and decimated to this many points a spectrum, of which a quarter of the band is
// kept. Wide bins need no decimation, and have fewer.
enum { MOST_POINTS = 4 * CELLS_EACH_SIDE, FEWEST_POINTS = CELLS_EACH_SIDE };

// No spectrum counts for more in a sum, so something bright that only crosses the line cannot pass for it.
static const double MOST_POWER = 8;

typedef struct {
    const Sample *samples;
    Sweep sweep;
    size_t points, step; // of a spectrum, and samples for each
    double re[2 * MOST_POINTS], im[2 * MOST_POINTS];
    double block_re[DECHIRP_BLOCK], block_im[DECHIRP_BLOCK];
    size_t block; // the first sample in those
} Mixer;

// Each sample is shared between two points. That triangular filter keeps bright neighbours from aliasing in.
static void mix_down(Mixer *mixer, size_t first) {
    memset(mixer->re, 0, sizeof mixer->re);
    memset(mixer->im, 0, sizeof mixer->im);
    for (size_t point = 0, at = first; point < mixer->points; point++) {
        double re = 0, im = 0, late_re = 0, late_im = 0;
        for (size_t k = 0; k < mixer->step; k++, at++) {
            size_t i = at % DECHIRP_BLOCK;
            if (mixer->block != at - i)
                dechirp_block(mixer->samples, mixer->block = at - i, mixer->sweep, mixer->block_re,
                              mixer->block_im);
            re += mixer->block_re[i], late_re += (double)k * mixer->block_re[i];
            im += mixer->block_im[i], late_im += (double)k * mixer->block_im[i];
        }
        mixer->re[point] += re - (mixer->re[point + 1] = late_re / (double)mixer->step);
        mixer->im[point] += im - (mixer->im[point + 1] = late_im / (double)mixer->step);
    }
}

static void transform(Mixer *mixer, Fft *fft, float power[DEDRIFTED_CELLS]) {
    size_t length = 2 * mixer->points;
    fft_transform(fft, length, mixer->re, mixer->im);
    for (size_t cell = 0; cell < DEDRIFTED_CELLS; cell++) {
        size_t at = (cell + length - CELLS_EACH_SIDE) % length;
        power[cell] = (float)(mixer->re[at] * mixer->re[at] + mixer->im[at] * mixer->im[at]);
    }
}

// The median of a noise power is ln 2 of its mean.
static void normalise(Dedrifted *dedrifted) {
    enum { SAMPLED = 2053 };
    double sample[SAMPLED];
    size_t count = (size_t)dedrifted->spectra * DEDRIFTED_CELLS;
    for (size_t i = 0; i < SAMPLED; i++) {
        size_t at = i * count / SAMPLED;
        sample[i] = dedrifted->power[at / DEDRIFTED_CELLS][at % DEDRIFTED_CELLS];
    }
    sort_ascending(sample, SAMPLED);
    float scale = sample[SAMPLED / 2] > 0 ? (float)(M_LN2 / sample[SAMPLED / 2]) : 0;
    for (size_t spectrum = 0; spectrum < dedrifted->spectra; spectrum++)
        for (size_t cell = 0; cell < DEDRIFTED_CELLS; cell++) dedrifted->power[spectrum][cell] *= scale;
}

static void set_up(Mixer *mixer, const Header *header, const Path *path, double bin_hz) {
    double rate = header->sample_rate, length = fmin(rate / bin_hz, searched_samples(header));
    double offset = path_freq_at(path, julian_to_seconds(header->start_julian_date)) - header->base_hz;
    mixer->sweep = (Sweep){turn_from(path->rate / (2 * rate * rate)), turn_from(offset / rate)};
    mixer->points = MOST_POINTS;
    while (mixer->points > FEWEST_POINTS && (double)mixer->points > length) mixer->points /= 2;
    mixer->step = (size_t)fmax(floor(length / (double)mixer->points), 1);
    mixer->block = SIZE_MAX;
}

bool dedrift(const Header *header, const Sample *samples, const Path *path, Band band, double bin_hz,
             Dedrifted *dedrifted, Error *error) {
    *dedrifted = (Dedrifted){0};
    Mixer *mixer = allocate(1, sizeof *mixer, error);
    if (!mixer) return false;
    mixer->samples = samples;
    set_up(mixer, header, path, bin_hz);
    size_t length = mixer->points * mixer->step, count = searched_samples(header) / length;
    dedrifted->seconds = (double)length / header->sample_rate;
    dedrifted->cell_hz = 0.5 / dedrifted->seconds;
    Fft *fft = fft_create(2 * mixer->points, error);
    dedrifted->power = fft ? allocate(count, sizeof *dedrifted->power, error) : NULL;
    for (size_t i = 0; dedrifted->power && i < count; i++) {
        double start = julian_to_seconds(header->start_julian_date) + (double)i * dedrifted->seconds;
        double freq = path_freq_at(path, start + dedrifted->seconds / 2);
        if (freq < band.low_hz || freq >= band.high_hz) continue;
        if (dedrifted->spectra == 0) dedrifted->start = start;
        mix_down(mixer, i * length);
        transform(mixer, fft, dedrifted->power[dedrifted->spectra++]);
    }
    if (dedrifted->power && dedrifted->spectra) normalise(dedrifted);
    fft_destroy(fft);
    free(mixer);
    return dedrifted->power != NULL;
}

// A burst of noise lifts every cell of its spectrum.
static double level_of(const float power[DEDRIFTED_CELLS]) {
    double sum = 0;
    for (size_t cell = 0; cell < DEDRIFTED_CELLS; cell++) sum += fmin(power[cell], MOST_POWER);
    return fmax(sum / DEDRIFTED_CELLS, 1);
}

double dedrifted_significance(const Dedrifted *dedrifted, double hz_doubt, double rate_doubt) {
    enum { MOST_SLOPE = CELLS_EACH_SIDE / 8, MOST_OFFSET = CELLS_EACH_SIDE - MOST_SLOPE };
    double spectra = dedrifted->spectra, sums[2 * MOST_SLOPE + 1][2 * MOST_OFFSET + 1] = {0}, best = 0;
    if (spectra == 0) return 0;
    // A slope is the cells by which a line moves between the middle and the end.
    int offsets = (int)fmin(ceil(hz_doubt / dedrifted->cell_hz), MOST_OFFSET);
    int slopes =
        (int)fmin(ceil(rate_doubt * spectra * dedrifted->seconds / 2 / dedrifted->cell_hz), MOST_SLOPE);
    for (uint32_t spectrum = 0; spectrum < dedrifted->spectra; spectrum++) {
        const float *power = dedrifted->power[spectrum];
        double level = level_of(power);
        for (int slope = -slopes; slope <= slopes; slope++) {
            const float *line = power + CELLS_EACH_SIDE + lround(slope * ((2 * spectrum + 1) / spectra - 1));
            double *sum = &sums[MOST_SLOPE + slope][MOST_OFFSET];
            for (int offset = -offsets; offset <= offsets; offset++)
                best = fmax(best, sum[offset] += fmin(line[offset] / level, MOST_POWER));
        }
    }
    return best > 0 ? -log_gamma_tail(spectra, best) - log((2.0 * offsets + 1) * (2 * slopes + 1)) : 0;
}
