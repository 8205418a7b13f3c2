#include "workunits/recordings/sample_format.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

// Above any integer format, and low enough for the filter bank's powers to fit single precision.
static const double LARGEST_VALUE = 1e12;

bool sample_format_parse(const char *name, SampleFormat *format) {
    static const struct {
        const char *name;
        NumberKind kind;
        uint32_t width;
    } numbers[] = {
        {"i8", SIGNED, 1},    {"u8", UNSIGNED, 1}, {"i16", SIGNED, 2},   {"u16", UNSIGNED, 2},
        {"i24", SIGNED, 3},   {"i32", SIGNED, 4},  {"u32", UNSIGNED, 4}, {"f32", FLOATING, 4},
        {"f64", FLOATING, 8}, {"s8", SIGNED, 1},   {"s16", SIGNED, 2}, // as SoapySDR spells them
    };
    bool is_complex = strncasecmp(name, "c", 1) == 0;
    if (!is_complex && strncasecmp(name, "r", 1) != 0) return false;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        size_t length = strlen(numbers[i].name);
        if (strncasecmp(name + 1, numbers[i].name, length) != 0) continue;
        const char *order = name + 1 + length;
        bool big_endian = strcasecmp(order, "_be") == 0;
        if (!big_endian && *order && strcasecmp(order, "_le") != 0) return false;
        *format = (SampleFormat){is_complex, big_endian, numbers[i].kind, numbers[i].width};
        return true;
    }
    return false;
}

ShortText sample_format_name(SampleFormat format) {
    ShortText name;
    const char *order = format.big_endian ? "_be" : "_le";
    snprintf(name.text, sizeof name.text, "%c%c%u%s", format.is_complex ? 'c' : 'r', format.kind,
             8 * format.width, format.width > 1 ? order : "");
    return name;
}

#define INLINED static inline __attribute__((always_inline))

INLINED double decode_number(SampleFormat format, const uint8_t *bytes) {
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (uint32_t i = 0; i < format.width; i++)
        bits |= (uint64_t)bytes[format.big_endian ? format.width - 1 - i : i] << 8 * i;

    int64_t half_range = (int64_t)1 << (8 * format.width - 1) % 32;
    if (format.kind == SIGNED) return (double)(((int64_t)bits ^ half_range) - half_range);
    if (format.kind == UNSIGNED) return (double)((int64_t)bits - half_range) + 0.5;
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return format.width == sizeof narrow ? narrow.value : wide.value;
}

// Each width gets a copy of its own, in which the bytes of a number are one load.
INLINED size_t decode(SampleFormat format, uint32_t width, const uint8_t *bytes, size_t stride, size_t count,
                      Sample *samples) {
    format.width = width;
    for (size_t i = 0; i < count; i++, bytes += stride) {
        double re = decode_number(format, bytes),
               im = format.is_complex ? decode_number(format, bytes + width) : 0;
        if (width >= sizeof(float) && !(fabs(re) + fabs(im) < LARGEST_VALUE)) return i;
        samples[i] = (Sample){(float)re, (float)im};
    }
    return count;
}

size_t sample_format_decode(SampleFormat format, const uint8_t *bytes, size_t stride, size_t count,
                            Sample *samples) {
    switch (format.width) {
    case 1: return decode(format, 1, bytes, stride, count, samples);
    case 2: return decode(format, 2, bytes, stride, count, samples);
    case 3: return decode(format, 3, bytes, stride, count, samples);
    case 4: return decode(format, 4, bytes, stride, count, samples);
    default: return decode(format, 8, bytes, stride, count, samples);
    }
}
