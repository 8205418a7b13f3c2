// How a recording stores one sample.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/text.h"
#include "dsp/sample.h"

// The last two pack several numbers into a byte.
typedef enum {
    SIGNED = 'i',
    UNSIGNED = 'u',
    FLOATING = 'f',
    GUPPI_PACKED = 'g',
    VDIF_PACKED = 'v'
} NumberKind;

typedef struct {
    bool is_complex, big_endian;
    NumberKind kind;
    uint32_t bits; // in one number: 1, 2 or 4 if packed, 8 to 32 for an integer, 32 or 64 for a float
} SampleFormat;

// Reads a SigMF datatype such as "ci16_le" or "ru8". With no byte order it is little-endian.
bool sample_format_parse(const char *name, SampleFormat *format);

// In the same style. Packed numbers are "ci4" or "ru2", say.
ShortText sample_format_name(SampleFormat format);

static inline uint32_t sample_format_bits(SampleFormat format) {
    return format.bits * (format.is_complex ? 2 : 1);
}

// Decodes samples that begin at `first_bit` and lie `stride` bits apart. Returns how many came before the
// first that is NaN or absurdly large, so `count` if all is well.
size_t sample_format_decode(SampleFormat format, const uint8_t *bytes, size_t first_bit, size_t stride,
                            size_t count, Sample *samples);
