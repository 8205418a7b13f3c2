#include "report/thumbnail.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/folder.h"
#include "base/input_file.h"
#include "base/memory.h"
#include "base/os/files.h"
#include "base/output_file.h"
#include "candidates/path.h"
#include "dsp/fft.h"
#include "dsp/statistics.h"

enum {
    LENGTH = MOST_THUMBNAIL_COLUMNS,
    MOST_SPECTRA_A_ROW = 12, // spread over its time; more would be slower, and show little else
    COLUMNS_IN_ALL = 1024,   // across a whole recording
    FEWEST_COLUMNS = 4,
    USUAL_LEVEL = 48,
    LEVELS_AN_OCTAVE = 20,
};

typedef struct {
    const Workunit *workunit;
    Fft *fft;
    double taper[LENGTH], cells[THUMBNAIL_ROWS * LENGTH];
} Maker;

double thumbnail_power(uint8_t level) {
    return exp2((level - USUAL_LEVEL) / (double)LEVELS_AN_OCTAVE);
}

static void add_spectrum(Maker *maker, size_t first, double power[LENGTH]) {
    Sample samples[LENGTH];
    double re[LENGTH], im[LENGTH];
    workunit_unpack_part(maker->workunit, first, LENGTH, samples);
    for (size_t i = 0; i < LENGTH; i++)
        re[i] = maker->taper[i] * samples[i].re, im[i] = maker->taper[i] * samples[i].im;
    fft_transform(maker->fft, LENGTH, re, im);
    for (size_t i = 0; i < LENGTH; i++) power[i] += re[i] * re[i] + im[i] * im[i];
}

// A cell is the highest of its bins, so that a narrow line shows in a wide recording.
static void make_row(Maker *maker, size_t row, Band band, uint32_t columns) {
    const Header *header = &maker->workunit->header;
    size_t spectra = searched_samples(header) / LENGTH, added = spectra / THUMBNAIL_ROWS;
    added = added < 1 ? 1 : added < MOST_SPECTRA_A_ROW ? added : MOST_SPECTRA_A_ROW;
    double power[LENGTH] = {0}, bin_hz = header->sample_rate / LENGTH;
    for (size_t i = 0; i < added; i++)
        add_spectrum(maker, (row * added + i) * spectra / (THUMBNAIL_ROWS * added) * LENGTH, power);
    for (size_t bin = 0; bin < LENGTH; bin++) {
        double hz = wrap_into_band(header, header->base_hz + (double)bin * bin_hz);
        double column = floor((hz - band.low_hz) / (band.high_hz - band.low_hz) * columns);
        if (!(column >= 0 && column < columns)) continue;
        double *cell = &maker->cells[row * columns + (size_t)column];
        *cell = fmax(*cell, power[bin]);
    }
}

static double rough_median(const double *values, size_t count) {
    enum { SAMPLED = 509 }; // a prime, so that the sample does not keep to a few columns
    double sample[SAMPLED];
    for (size_t i = 0; i < SAMPLED; i++) sample[i] = values[i * count / SAMPLED];
    sort_ascending(sample, SAMPLED);
    return sample[SAMPLED / 2];
}

static uint32_t columns_for(const Header *header, Band band) {
    const Origin *origin = &header->origin;
    double own = band.high_hz - band.low_hz, stated = origin->scan.high_hz - origin->scan.low_hz;
    double whole = fmax(stated > 0 ? stated : origin->sample_rate, own);
    double bins = fmin(own / header->sample_rate, 1) * LENGTH;
    double bins_a_column = fmax(round(bins / fmax(COLUMNS_IN_ALL * own / whole, FEWEST_COLUMNS)), 1);
    return (uint32_t)fmax(floor(bins / bins_a_column), 1);
}

bool thumbnail_make(const Workunit *workunit, Thumbnail *thumbnail, Error *error) {
    Maker *maker = allocate(1, sizeof *maker, error);
    Fft *fft = maker ? fft_create(LENGTH, error) : NULL;
    if (fft) {
        maker->workunit = workunit, maker->fft = fft;
        for (size_t i = 0; i < LENGTH; i++) maker->taper[i] = pow(sin(M_PI * ((double)i + 0.5) / LENGTH), 2);
        Band band = answered_band(&workunit->header);
        thumbnail->columns = columns_for(&workunit->header, band);
        for (size_t row = 0; row < THUMBNAIL_ROWS; row++) make_row(maker, row, band, thumbnail->columns);
        size_t count = (size_t)THUMBNAIL_ROWS * thumbnail->columns;
        double usual = rough_median(maker->cells, count);
        for (size_t i = 0; i < count; i++) {
            double level = USUAL_LEVEL + LEVELS_AN_OCTAVE * log2(maker->cells[i] / usual);
            thumbnail->levels[i] = (uint8_t)fmin(fmax(round(level), 0), UINT8_MAX);
        }
    }
    fft_destroy(fft);
    free(maker);
    return fft != NULL;
}

static char *path_beside(const char *result_path, Error *error) {
    return allocate_text(error, "%.*s.pgm", (int)name_stem_length(result_path, ".sah"), result_path);
}

// All thumbnails of one width begin alike.
static size_t heading(uint32_t columns, char text[32]) {
    return (size_t)snprintf(text, 32, "P5\n%3u %d\n255\n", columns, THUMBNAIL_ROWS);
}

bool thumbnail_write(const Workunit *workunit, const char *result_path, Error *error) {
    Thumbnail thumbnail;
    char *path = path_beside(result_path, error), bytes[32 + sizeof thumbnail.levels];
    bool done = path && thumbnail_make(workunit, &thumbnail, error);
    if (done) {
        size_t start = heading(thumbnail.columns, bytes), count = (size_t)THUMBNAIL_ROWS * thumbnail.columns;
        memcpy(bytes + start, thumbnail.levels, count);
        done = output_file_save(path, bytes, start + count, error);
    }
    free(path);
    return done;
}

static bool parse(Bytes bytes, Thumbnail *thumbnail) {
    char expected[32];
    size_t columns = bytes.size / THUMBNAIL_ROWS, count = columns * THUMBNAIL_ROWS;
    size_t start = heading((uint32_t)columns, expected);
    if (columns > MOST_THUMBNAIL_COLUMNS || bytes.size != start + count ||
        memcmp(bytes.data, expected, start) != 0)
        return false;
    thumbnail->columns = (uint32_t)columns;
    memcpy(thumbnail->levels, bytes.data + start, count);
    return true;
}

bool thumbnail_read(const char *result_path, Thumbnail *thumbnail, Error *error) {
    thumbnail->columns = 0;
    char *path = path_beside(result_path, error);
    FileStatus status;
    Bytes bytes = {0};
    bool done =
        path && (!file_status(path, &status) ||
                 (input_file_read(path, 2 * sizeof *thumbnail, &bytes, error) &&
                  (parse(bytes, thumbnail) ||
                   FAIL(error, ERROR_INPUT, "%s: this is not a thumbnail that starsift made", path))));
    free(bytes.data);
    free(path);
    return done;
}
