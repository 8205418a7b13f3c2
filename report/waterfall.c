#include "report/waterfall.h"

#include <stdlib.h>

#include "base/memory.h"
#include "client/spectra.h"
#include "report/picture.h"

enum { MOST_COLUMNS = 512, COLUMNS_A_ROW = 4, FEWEST_ADDED = 8 };

static void add_spectra(const Prepared *prepared, Spectra *spectra, uint32_t bins_below_base,
                        Picture *picture) {
    uint32_t length = picture->columns, count = prepared->header->sample_count / length,
             run = count / picture->rows;
    double unit = prepared->sample_power * length * run;
    for (uint32_t spectrum = 0; spectrum < count && unit > 0; spectrum++) {
        const double *power = spectra_of(spectra, 0, length, spectrum);
        double *row = &picture->cells[(size_t)(spectrum / run) * length];
        for (uint32_t bin = 0; bin < length; bin++)
            row[(bin + bins_below_base) % length] += power[bin] / unit;
    }
}

bool waterfall_print(Json *json, const char *name, const Prepared *prepared, Error *error) {
    const Header *header = prepared->header;
    uint32_t columns = MOST_COLUMNS;
    while (columns * (columns / COLUMNS_A_ROW) * FEWEST_ADDED > header->sample_count) columns /= 2;
    uint32_t bins_below_base = columns / 2 / header->ifft_len;
    double low = header->base_hz - (bins_below_base + 0.5) * header->sample_rate / columns;
    Picture picture = {
        .cells = allocate(columns * (columns / COLUMNS_A_ROW), sizeof(double), error),
        .columns = columns,
        .rows = columns / COLUMNS_A_ROW,
        .across = {low, low + header->sample_rate},
        .down = {0, prepared->plan.duration},
    };
    Spectra *spectra = picture.cells ? spectra_create(prepared, columns, error) : NULL;
    if (spectra) add_spectra(prepared, spectra, bins_below_base, &picture);
    bool printed = spectra && picture_print(json, name, &picture, error);
    spectra_destroy(spectra);
    free(picture.cells);
    return printed;
}
