// How a recording stores one sample.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/text.h"
#include "dsp/sample.h"

typedef enum { SIGNED = 'i', UNSIGNED = 'u', FLOATING = 'f' } NumberKind;

typedef struct {
    bool is_complex, big_endian;
    NumberKind kind;
    uint32_t width; // bytes in one number: 1 to 4 for an integer, 4 or 8 for a float
} SampleFormat;

// Reads a SigMF datatype such as "ci16_le" or "ru8". With no byte order it is little-endian.
bool sample_format_parse(const char *name, SampleFormat *format);
ShortText sample_format_name(SampleFormat format);

static inline size_t sample_format_size(SampleFormat format) {
    return (size_t)format.width * (format.is_complex ? 2 : 1);
}

// Decodes samples that lie `stride` bytes apart. Returns how many came before the first that is NaN or
// absurdly large, so `count` if all is well.
size_t sample_format_decode(SampleFormat format, const uint8_t *bytes, size_t stride, size_t count,
                            Sample *samples);
