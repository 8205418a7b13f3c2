#include "report/waterfall.h"

#include <stdlib.h>

#include "base/memory.h"
#include "candidates/path.h"
#include "client/spectra.h"
#include "report/picture.h"

enum { MOST_COLUMNS = 512, COLUMNS_A_ROW = 4, FEWEST_ADDED = 8 };

static void add_spectra(const Prepared *prepared, Spectra *spectra, uint32_t bins_below_base,
                        Picture *picture) {
    size_t length = picture->columns, count = searched_samples(prepared->header) / length;
    for (size_t row = 0; row < picture->rows && prepared->sample_power > 0; row++) {
        size_t first = row * count / picture->rows, end = (row + 1) * count / picture->rows;
        double unit = prepared->sample_power * (double)(length * (end - first));
        for (size_t spectrum = first; spectrum < end; spectrum++) {
            const double *power = spectra_of(spectra, 0, picture->columns, (uint32_t)spectrum);
            for (size_t bin = 0; bin < length; bin++)
                picture->cells[row * length + (bin + bins_below_base) % length] += power[bin] / unit;
        }
    }
}

bool waterfall_print(Json *json, const char *name, const Prepared *prepared, Error *error) {
    const Header *header = prepared->header;
    uint32_t columns = MOST_COLUMNS;
    while (columns * (columns / COLUMNS_A_ROW) * FEWEST_ADDED > searched_samples(header)) columns /= 2;
    uint32_t bins_below_base = columns / 2 / header->ifft_len;
    double low = header->base_hz - (bins_below_base + 0.5) * header->sample_rate / columns;
    Picture picture = {
        .cells = allocate(columns * (columns / COLUMNS_A_ROW), sizeof(double), error),
        .columns = columns,
        .rows = columns / COLUMNS_A_ROW,
        .across = {low, low + header->sample_rate},
        .down = {0, searched_samples(header) / header->sample_rate},
    };
    Spectra *spectra = picture.cells ? spectra_create(prepared, columns, error) : NULL;
    if (spectra) add_spectra(prepared, spectra, bins_below_base, &picture);
    bool printed = spectra && picture_print(json, name, &picture, error);
    spectra_destroy(spectra);
    free(picture.cells);
    return printed;
}
