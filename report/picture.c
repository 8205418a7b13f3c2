#include "report/picture.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dsp/statistics.h"

enum { LEVELS = 48, CHANNELS = 3 };

// From night to white heat, lighter at every step.
static const uint8_t STOPS[][CHANNELS] = {{8, 11, 32},    {34, 36, 104},  {104, 52, 156},
                                          {204, 78, 130}, {252, 152, 76}, {255, 248, 208}};

static void make_palette(uint8_t palette[LEVELS][CHANNELS]) {
    size_t spans = COUNT_OF(STOPS) - 1;
    for (size_t level = 0; level < LEVELS; level++) {
        double along = (double)(level * spans) / (LEVELS - 1);
        size_t stop = level + 1 < LEVELS ? (size_t)along : spans - 1;
        for (size_t c = 0; c < CHANNELS; c++)
            palette[level][c] = (uint8_t)lround(STOPS[stop][c] + (along - (double)stop) *
                                                                     (STOPS[stop + 1][c] - STOPS[stop][c]));
    }
}

static void print_base64(FILE *stream, const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++) bits = bits << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            fputc(at + i <= size ? digits[bits >> (18 - 6 * i) & 63] : '=', stream);
    }
}

static bool print_image(FILE *stream, const uint8_t *levels, uint32_t columns, uint32_t rows, Error *error) {
    uint8_t palette[LEVELS][CHANNELS];
    make_palette(palette);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = columns,
                       .height = rows,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = LEVELS};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *bytes = allocate(size, 1, error);
    if (!bytes) return false;
    bool encoded = png_image_write_to_memory(&image, bytes, &size, false, levels, 0, palette);
    if (encoded) {
        fputs("\"data:image/png;base64,", stream);
        print_base64(stream, bytes, size);
        fputc('"', stream);
    }
    free(bytes);
    return encoded || FAIL(error, ERROR_SYSTEM, "cannot make a picture: %s", image.message);
}

// Colours rise in proportion to power up to `knee` above `low`, and as its logarithm beyond. So noise stays
// dark but visible beside a signal of any strength.
typedef struct {
    double low, knee, high;
} Stretch;

static bool choose_stretch(const double *cells, size_t count, Stretch *stretch, Error *error) {
    double *sorted = allocate(count, sizeof *sorted, error);
    if (!sorted) return false;
    sort_ascending(memcpy(sorted, cells, count * sizeof *sorted), count);
    double low = sorted[count / 20], knee = fmax(5 * (sorted[count / 2] - low), 1e-6);
    *stretch = (Stretch){low, knee, fmax(sorted[count - 1], low + 2 * knee)};
    free(sorted);
    return true;
}

static uint8_t level_of(Stretch stretch, double power) {
    double share =
        asinh((power - stretch.low) / stretch.knee) / asinh((stretch.high - stretch.low) / stretch.knee);
    return (uint8_t)lround((LEVELS - 1) * fmin(fmax(share, 0), 1));
}

bool picture_print(FILE *stream, const Picture *picture, Error *error) {
    size_t count = (size_t)picture->columns * picture->rows;
    Stretch stretch;
    uint8_t *levels =
        choose_stretch(picture->cells, count, &stretch, error) ? allocate(count, 1, error) : NULL;
    if (!levels) return false;
    for (size_t i = 0; i < count; i++) levels[i] = level_of(stretch, picture->cells[i]);

    const JsonField fields[] = {{"columns", picture->columns, FULL_DIGITS},
                                {"low", stretch.low, ROUGH_DIGITS},
                                {"high", stretch.high, ROUGH_DIGITS}};
    fputc('{', stream);
    json_print_fields(stream, fields, COUNT_OF(fields));
    fputc(',', stream);
    json_print_range(stream, "across", picture->across);
    fputc(',', stream);
    json_print_range(stream, "down", picture->down);
    fputs(",\"image\":", stream);
    bool printed = print_image(stream, levels, picture->columns, picture->rows, error);
    fputc('}', stream);
    free(levels);
    return printed;
}

bool picture_print_ramp(FILE *stream, Error *error) {
    uint8_t levels[LEVELS];
    for (size_t level = 0; level < LEVELS; level++) levels[level] = (uint8_t)level;
    return print_image(stream, levels, LEVELS, 1, error);
}
