#include "recordings/sample_format.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "dsp/lanes.h"

// Above any integer format, and low enough for the filter bank's powers to fit single precision.
static const float LARGEST_VALUE = 1e12F;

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

INLINED float decode_number(SampleFormat format, const uint8_t *bytes) {
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (uint32_t i = 0; i < format.width; i++) bits |= (uint64_t)bytes[i] << 8 * i;
    if (format.big_endian) bits = __builtin_bswap64(bits) >> (64 - 8 * format.width);

    int64_t half_range = (int64_t)1 << (8 * format.width - 1) % 32;
    if (format.kind == SIGNED) return (float)(((int64_t)bits ^ half_range) - half_range);
    if (format.kind == UNSIGNED) return (float)((int64_t)bits - half_range) + 0.5F;
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return format.width == sizeof narrow ? narrow.value : (float)wide.value;
}

INLINED size_t decode(SampleFormat format, const uint8_t *bytes, size_t stride, size_t count,
                      Sample *samples) {
    for (size_t i = 0; i < count; i++, bytes += stride) {
        samples[i].re = decode_number(format, bytes);
        samples[i].im = format.is_complex ? decode_number(format, bytes + format.width) : 0;
        if (format.kind == FLOATING && !(fabsf(samples[i].re) + fabsf(samples[i].im) < LARGEST_VALUE))
            return i;
    }
    return count;
}

// The formats of fast receivers get copies of the loop that are free of branches.
size_t sample_format_decode(SampleFormat format, const uint8_t *bytes, size_t stride, size_t count,
                            Sample *samples) {
#define DECODE_IF(its_kind, its_width)                                                                       \
    if (format.is_complex && !format.big_endian && format.kind == (its_kind) && format.width == (its_width)) \
    return decode((SampleFormat){true, false, its_kind, its_width}, bytes, stride, count, samples)
    DECODE_IF(UNSIGNED, 1);
    DECODE_IF(SIGNED, 1);
    DECODE_IF(SIGNED, 2);
    DECODE_IF(FLOATING, 4);
    return decode(format, bytes, stride, count, samples);
}
