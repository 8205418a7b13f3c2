#include "report/strips.h"

#include "report/curve.h"
#include "report/picture.h"

// More rows than this leave too little in each for a faint tone to show.
enum { MOST_ROWS_A_STRIP = 48 };

double strips_bin_hz(const Path *path, double stray_hz, double sample_rate) {
    return fmax(path->bin, fmin(1.25 * stray_hz, sample_rate / 2) / (STRIP_COLUMNS / 4.0));
}

static size_t rows_a_strip(const Strips *strips) {
    return strips->count == 1 ? MOST_ROWS_A_STRIP : STRIP_ROWS / MOST_STRIPS;
}

// Workunits of unlike rates have cells of slightly unlike widths.
static void add_cells(const Strips *strips, const Dedrifted *dedrifted, size_t spectrum, double weight,
                      double sums[STRIP_COLUMNS]) {
    double stretch = strips->bin_hz / 2 / dedrifted->cell_hz;
    for (size_t column = 0; column < STRIP_COLUMNS; column++) {
        double cell = CELLS_EACH_SIDE + round(((double)column - (STRIP_COLUMNS - 1) / 2.0) * stretch);
        sums[column] += weight * dedrifted->power[spectrum][(size_t)fmin(fmax(cell, 0), DEDRIFTED_CELLS - 1)];
    }
}

void strips_add(Strips *strips, size_t strip, const Dedrifted *dedrifted) {
    size_t rows = rows_a_strip(strips);
    Range time = strips->times[strip];
    double rows_a_second = (double)rows / (time.to - time.from);
    for (size_t i = 0; i < dedrifted->spectra; i++) {
        double start = dedrifted->start + (double)i * dedrifted->seconds;
        double from = (start - time.from) * rows_a_second, to = from + dedrifted->seconds * rows_a_second;
        for (size_t row = (size_t)fmax(from, 0); row < rows && (double)row < to; row++) {
            double share = fmin(to, (double)row + 1) - fmax(from, (double)row);
            add_cells(strips, dedrifted, i, share, strips->sums[strip * rows + row]);
            strips->weights[strip * rows + row] += share;
        }
        double away = fabs(start + dedrifted->seconds / 2 - strips->path.time);
        if (away > fmax(strips->path.duration, dedrifted->seconds) / 2) continue;
        add_cells(strips, dedrifted, i, 1, strips->spectrum);
        strips->spectra++;
    }
}

bool strips_print(Json *json, Strips *strips, double epoch, Error *error) {
    size_t rows = strips->count * rows_a_strip(strips);
    for (size_t column = 0; column < STRIP_COLUMNS; column++) {
        strips->spectrum[column] /= fmax(strips->spectra, 1);
        for (size_t row = 0; row < rows; row++)
            strips->sums[row][column] =
                strips->weights[row] > 0 ? strips->sums[row][column] / strips->weights[row] : NAN;
    }
    double reach = STRIP_COLUMNS * strips->bin_hz / 4;
    Curve curve = {strips->spectrum, STRIP_COLUMNS, .across = {-reach, reach}};
    Picture picture = {(double *)strips->sums, STRIP_COLUMNS, (uint32_t)rows, curve.across,
                       .down = {strips->times->from - epoch, strips->times->to - epoch}};
    curve_print(json, "curve", &curve);
    return picture_print(json, "picture", &picture, error);
}
