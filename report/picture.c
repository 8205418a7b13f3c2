#include "report/picture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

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

static uint8_t *put_word(uint8_t *at, uint32_t word) {
    for (int shift = 24; shift >= 0; shift -= 8) *at++ = (uint8_t)(word >> shift);
    return at;
}

static uint8_t *put_chunk(uint8_t *at, const char type[4], const void *data, size_t size) {
    at = put_word(at, (uint32_t)size);
    memcpy(at, type, 4);
    memcpy(at + 4, data, size);
    return put_word(at + 4 + size, (uint32_t)crc32(0, at, (uInt)(4 + size)));
}

// A PNG with a palette needs only zlib, which the BOINC application has anyway. Each row of `lines` begins
// with a 0, which says that it is not filtered.
static bool print_image(Json *json, const char *name, const uint8_t *lines, uint32_t columns, uint32_t rows,
                        Error *error) {
    enum { MOST_OVERHEAD = 512, BITS = 8, WITH_PALETTE = 3 };
    static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
    uLong size = (columns + 1) * rows, packed_size = compressBound(size);
    uint8_t *packed = allocate(2 * packed_size + MOST_OVERHEAD, 1, error);
    if (!packed) return false;
    uint8_t *png = packed + packed_size, *at = png + sizeof signature;
    bool done = compress2(packed, &packed_size, lines, size, Z_BEST_SPEED) == Z_OK;

    uint8_t head[13] = {[8] = BITS, WITH_PALETTE}, palette[1 + LEVELS][CHANNELS] = {0}, transparent = 0;
    put_word(put_word(head, columns), rows);
    make_palette(palette + 1);
    memcpy(png, signature, sizeof signature);
    at = put_chunk(at, "IHDR", head, sizeof head);
    at = put_chunk(at, "PLTE", palette, sizeof palette);
    at = put_chunk(at, "tRNS", &transparent, 1);
    at = put_chunk(at, "IDAT", packed, packed_size);
    at = put_chunk(at, "IEND", "", 0);

    json_begin(json, name);
    fputs("\"data:image/png;base64,", json->stream);
    print_base64(json->stream, png, (size_t)(at - png));
    fputc('"', json->stream);
    free(packed);
    return done || FAIL(error, ERROR_SYSTEM, "out of memory while making a picture");
}

// Colours rise in proportion to power up to `knee` above `low`, and as its logarithm beyond. So noise stays
// dark but visible beside a signal of any strength.
typedef struct {
    double low, knee, high;
} Stretch;

static Stretch choose_stretch(const double *cells, size_t count) {
    enum { MOST_SAMPLED = 4099 }; // a prime, so that the sample does not keep to a few columns
    double sample[MOST_SAMPLED] = {0}, high = 0;
    size_t known = 0, sampled = 0;
    for (size_t i = 0; i < count; i++) known += !isnan(cells[i]), high = fmax(high, cells[i]);
    for (size_t i = 0, seen = 0; i < count; i++)
        if (!isnan(cells[i]) && seen++ * MOST_SAMPLED >= sampled * known && sampled < MOST_SAMPLED)
            sample[sampled++] = cells[i];
    sort_ascending(sample, sampled);
    double low = sample[sampled / 20], knee = fmax(5 * (sample[sampled / 2] - low), 1e-6);
    return (Stretch){low, knee, fmax(high, low + 2 * knee)};
}

// Colour 0 is the transparent one.
static uint8_t colour_of(Stretch stretch, double power) {
    if (isnan(power)) return 0;
    double share =
        asinh((power - stretch.low) / stretch.knee) / asinh((stretch.high - stretch.low) / stretch.knee);
    return (uint8_t)(1 + lround((LEVELS - 1) * fmin(fmax(share, 0), 1)));
}

bool picture_print(Json *json, const char *name, const Picture *picture, Error *error) {
    size_t columns = picture->columns, count = columns * picture->rows;
    uint8_t *lines = allocate(count + picture->rows, 1, error);
    if (!lines) return false;
    Stretch stretch = choose_stretch(picture->cells, count);
    for (size_t i = 0; i < count; i++) lines[i + i / columns + 1] = colour_of(stretch, picture->cells[i]);

    json_open(json, name, '{');
    json_number(json, "columns", picture->columns, FULL_DIGITS);
    json_number(json, "low", stretch.low, ROUGH_DIGITS);
    json_number(json, "high", stretch.high, ROUGH_DIGITS);
    json_range(json, "across", picture->across);
    json_range(json, "down", picture->down);
    bool printed = print_image(json, "image", lines, picture->columns, picture->rows, error);
    json_close(json, '}');
    free(lines);
    return printed;
}

bool picture_print_ramp(Json *json, const char *name, Error *error) {
    uint8_t line[1 + LEVELS];
    for (size_t colour = 0; colour <= LEVELS; colour++) line[colour] = (uint8_t)colour;
    return print_image(json, name, line, LEVELS, 1, error);
}
