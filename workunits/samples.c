// Samples to and from the payload: big-endian 16-bit words, filled from their least significant end.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dsp/lanes.h"
#include "dsp/statistics.h"
#include "workunits/workunit.h"

// `bits` is of one part, real or imaginary, and under 8.
static float level_of(uint32_t code, uint32_t bits) {
    static const float two_bit_levels[] = {-3.335875F, -1, 1, 3.335875F};
    switch (bits) {
    case 1: return code ? 1 : -1;
    case 2: return two_bit_levels[code];
    default: return (float)code - 7.5F;
    }
}

// The real part is the upper half of a field, except that of two bytes it is the lower.
static uint32_t real_shift(uint32_t bits) {
    return bits == 8 ? 0 : bits;
}

// Signed bytes, the real part second. The inner loop's fixed length lets it become vector code.
ALSO_FOR_AVX2 static void unpack_bytes(const int8_t *restrict bytes, size_t count, Sample *restrict samples) {
    for (size_t first = 0; first < count; first += 8, bytes += 16, samples += 8)
        for (size_t i = 0; i < 8; i++) samples[i] = (Sample){bytes[2 * i + 1], bytes[2 * i]};
}

void workunit_unpack_part(const Workunit *workunit, size_t first, size_t count, Sample *samples) {
    uint32_t bits = workunit->header.bits_per_sample / 2, mask = (1U << bits) - 1;
    const uint8_t *payload = workunit->payload + first * bits / 4;
    if (bits == 8) {
        unpack_bytes((const int8_t *)payload, count, samples);
        return;
    }
    float levels[16];
    for (uint32_t code = 0; code <= mask; code++) levels[code] = level_of(code, bits);
    for (size_t at = 0; at < count * bits / 4; at += 2) {
        uint32_t word = (uint32_t)payload[at] << 8 | payload[at + 1];
        for (uint32_t used = 0; used < 16; used += 2 * bits, word >>= 2 * bits)
            *samples++ = (Sample){levels[word >> bits & mask], levels[word & mask]};
    }
}

void workunit_unpack(const Workunit *workunit, Sample *samples) {
    workunit_unpack_part(workunit, 0, workunit->header.sample_count, samples);
}

// The distance between thresholds that loses least of Gaussian noise, in standard deviations. A byte's is
// wider than that, which costs nothing and leaves room for bursts.
static double quantiser_step(uint32_t bits) {
    switch (bits) {
    case 2: return 0.9816;
    case 4: return 0.3352;
    default: return 1.0 / 20;
    }
}

// `steps` is the value in quantiser steps. Noise would defeat any branch here.
static inline uint32_t code_of(float steps, uint32_t bits) {
    if (bits == 1) return steps >= 0;
    int32_t half = 1 << (bits - 1), code = (int32_t)(steps + (float)half + (bits == 8 ? 0.5F : 0));
    code = code > 0 ? code : 0;
    code = code < 2 * half - 1 ? code : 2 * half - 1;
    return bits == 8 ? (uint32_t)code ^ 0x80 : (uint32_t)code;
}

// Inlined for each depth, so that the shifts are constants and the first loop becomes vector code.
INLINED void quantise(const Sample *samples, size_t count, double scale, uint32_t bits, uint8_t *payload) {
    enum { RUN = 8 }; // samples that fill whole words at any depth
    uint32_t re_shift = real_shift(bits), im_shift = bits - re_shift;
    for (const Sample *run = samples; run < samples + count; run += RUN) {
        uint32_t fields[RUN], word = 0;
        for (size_t i = 0; i < RUN; i++)
            fields[i] = code_of((float)(run[i].re * scale), bits) << re_shift |
                        code_of((float)(run[i].im * scale), bits) << im_shift;
#pragma GCC unroll 8
        for (uint32_t i = 0; i < RUN; i++) {
            word |= fields[i] << i * 2 * bits % 16;
            if ((i + 1) * 2 * bits % 16 != 0) continue;
            *payload++ = (uint8_t)(word >> 8);
            *payload++ = (uint8_t)word;
            word = 0;
        }
    }
}

bool workunit_pack(Workunit *workunit, const Sample *samples, Error *error) {
    size_t count = workunit->header.sample_count;
    double deviation = sqrt(mean_power(samples, count) / 2); // of one part
    if (!isfinite(deviation)) return FAIL(error, ERROR_INPUT, "the samples hold NaN or infinity");
    uint8_t *payload = allocate(payload_size(&workunit->header), 1, error);
    if (!payload) return false;

    uint32_t bits = workunit->header.bits_per_sample / 2;
    double scale = deviation > 0 ? 1 / (deviation * quantiser_step(bits)) : 0;
    switch (bits) {
    case 1: quantise(samples, count, scale, 1, payload); break;
    case 2: quantise(samples, count, scale, 2, payload); break;
    case 4: quantise(samples, count, scale, 4, payload); break;
    default: quantise(samples, count, scale, 8, payload); break;
    }
    free(workunit->payload);
    workunit->payload = payload;
    return true;
}
