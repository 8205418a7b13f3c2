#include "recordings/sample_format.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "base/memory.h"
#include "dsp/lanes.h"

enum { RUN = 512 };

// Above any integer format, and low enough for the filter bank's powers to fit single precision.
static const float LARGEST_VALUE = 1e12F;

bool sample_format_parse(const char *name, SampleFormat *format) {
    static const struct {
        const char *name;
        NumberKind kind;
        uint32_t bits;
    } numbers[] = {
        {"i8", SIGNED, 8},     {"u8", UNSIGNED, 8},   {"i16", SIGNED, 16},
        {"u16", UNSIGNED, 16}, {"i24", SIGNED, 24},   {"i32", SIGNED, 32},
        {"u32", UNSIGNED, 32}, {"f32", FLOATING, 32}, {"f64", FLOATING, 64},
        {"s8", SIGNED, 8},     {"s16", SIGNED, 16},   {"s32", SIGNED, 32}, // as SoapySDR spells them
    };
    bool is_complex = strncasecmp(name, "c", 1) == 0;
    if (!is_complex && strncasecmp(name, "r", 1) != 0) return false;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        size_t length = strlen(numbers[i].name);
        if (strncasecmp(name + 1, numbers[i].name, length) != 0) continue;
        const char *order = name + 1 + length;
        bool big_endian = strcasecmp(order, "_be") == 0;
        if (!big_endian && *order && strcasecmp(order, "_le") != 0) return false;
        *format = (SampleFormat){is_complex, big_endian, numbers[i].kind, numbers[i].bits};
        return true;
    }
    return false;
}

ShortText sample_format_name(SampleFormat format) {
    ShortText name;
    const char *order = format.big_endian ? "_be" : "_le";
    int kind = format.kind == GUPPI_PACKED  ? SIGNED
               : format.kind == VDIF_PACKED ? UNSIGNED
                                            : (int)format.kind;
    snprintf(name.text, sizeof name.text, "%c%c%u%s", format.is_complex ? 'c' : 'r', kind, format.bits,
             format.bits > 8 ? order : "");
    return name;
}

static float packed_level(SampleFormat format, int code) {
    static const float guppi[] = {3.335875F, 1, -1, -3.335875F}, vdif[] = {-3.316505F, -1, 1, 3.316505F};
    switch (format.bits) {
    case 1: return code ? 1 : -1;
    case 2: return format.kind == GUPPI_PACKED ? guppi[code] : vdif[code];
    default: return (float)((format.kind == GUPPI_PACKED ? code ^ 8 : code) - 8);
    }
}

// GUPPI fills a byte from its highest bits, and VDIF from its lowest.
static void decode_packed(SampleFormat format, const uint8_t *bytes, size_t bit, size_t stride, size_t count,
                          Sample *samples) {
    float levels[16];
    for (int code = 0; code < 1 << format.bits; code++) levels[code] = packed_level(format, code);
    size_t mask = (1U << format.bits) - 1, flip = format.kind == GUPPI_PACKED ? 8 - format.bits : 0;
    for (size_t i = 0; i < count; i++, bit += stride) {
        size_t next = bit + format.bits;
        samples[i].re = levels[bytes[bit / 8] >> (bit % 8 ^ flip) & mask];
        samples[i].im = format.is_complex ? levels[bytes[next / 8] >> (next % 8 ^ flip) & mask] : 0;
    }
}

INLINED float decode_number(SampleFormat format, const uint8_t *bytes) {
    if (format.bits == 8) return format.kind == SIGNED ? (float)(int8_t)*bytes : (float)*bytes - 127.5F;
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (uint32_t i = 0; i < format.bits / 8; i++) bits |= (uint64_t)bytes[i] << 8 * i;
    if (format.big_endian) bits = __builtin_bswap64(bits) >> (64 - format.bits);

    int64_t half_range = (int64_t)1 << (format.bits - 1) % 32;
    if (format.kind == SIGNED) return (float)(int32_t)(((int64_t)bits ^ half_range) - half_range);
    if (format.kind == UNSIGNED) return (float)((int64_t)bits - half_range) + 0.5F;
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return format.bits == 32 ? narrow.value : (float)wide.value;
}

INLINED size_t decode(SampleFormat format, const uint8_t *restrict bytes, size_t stride, size_t count,
                      Sample *restrict samples) {
    for (size_t i = 0; i < count; i++) {
        samples[i].re = decode_number(format, bytes + i * stride);
        samples[i].im = format.is_complex ? decode_number(format, bytes + i * stride + format.bits / 8) : 0;
        if (format.kind == FLOATING && !(fabsf(samples[i].re) + fabsf(samples[i].im) < LARGEST_VALUE))
            return i;
    }
    return count;
}

// The layouts of fast receivers get copies of the loop in which all is constant, and which become vector
// code.
ALSO_FOR_AVX2 static size_t decode_run(SampleFormat format, const uint8_t *restrict bytes, size_t stride,
                                       size_t count, Sample *restrict samples) {
#define DECODE_IF(its_kind, its_bits, its_stride)                                                            \
    if (format.kind == (its_kind) && format.bits == (its_bits) && stride == (its_stride))                    \
    return decode((SampleFormat){true, false, its_kind, its_bits}, bytes, its_stride, RUN, samples)
    if (format.is_complex && !format.big_endian && count == RUN) {
        DECODE_IF(UNSIGNED, 8, 2);
        DECODE_IF(SIGNED, 8, 2);
        DECODE_IF(SIGNED, 8, 4);
        DECODE_IF(SIGNED, 16, 4);
        DECODE_IF(FLOATING, 32, 8);
    }
    return decode(format, bytes, stride, count, samples);
}

size_t sample_format_decode(SampleFormat format, const uint8_t *bytes, size_t first_bit, size_t stride,
                            size_t count, Sample *samples) {
    if (format.bits < 8) {
        decode_packed(format, bytes, first_bit, stride, count, samples);
        return count;
    }
    for (size_t done = 0; done < count; done += RUN) {
        size_t run = MIN(count - done, RUN);
        size_t sound =
            decode_run(format, bytes + (first_bit + done * stride) / 8, stride / 8, run, samples + done);
        if (sound < run) return done + sound;
    }
    return count;
}
