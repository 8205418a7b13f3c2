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

// Inlined for each depth, so that the shifts are constants and the loops become vector code.
INLINED void quantise(const Sample *restrict samples, size_t count, double scale, uint32_t bits,
                      uint8_t *restrict packed) {
    enum { RUN = 256 };
    const uint32_t re_shift = real_shift(bits), im_shift = bits - re_shift, per_word = 8 / bits;
    for (const Sample *run = samples; run < samples + count; run += RUN, packed += RUN * bits / 4) {
        const float *parts = (const float *)run;
        uint8_t codes[2 * RUN];
        for (size_t i = 0; i < sizeof codes; i++)
            codes[i] = (uint8_t)code_of((float)(parts[i] * scale), bits);
        for (size_t at = 0; at < RUN / per_word; at++) {
            uint16_t word = 0;
#pragma GCC unroll 8
            for (size_t i = 0; i < per_word; i++) {
                const uint8_t *pair = &codes[2 * (at * per_word + i)];
                word |= (uint16_t)((pair[0] << re_shift | pair[1] << im_shift) << 2 * bits * i);
            }
            packed[2 * at] = (uint8_t)(word >> 8);
            packed[2 * at + 1] = (uint8_t)word;
        }
    }
}

ALSO_FOR_AVX2 void samples_quantise(const Sample *samples, size_t count, double deviation, uint32_t bits,
                                    uint8_t *packed) {
    double scale = deviation > 0 ? 1 / (deviation * quantiser_step(bits)) : 0;
    switch (bits) {
    case 1: quantise(samples, count, scale, 1, packed); break;
    case 2: quantise(samples, count, scale, 2, packed); break;
    case 4: quantise(samples, count, scale, 4, packed); break;
    default: quantise(samples, count, scale, 8, packed); break;
    }
}

bool workunit_pack(Workunit *workunit, const Sample *samples, Error *error) {
    size_t count = workunit->header.sample_count;
    double deviation = sqrt(mean_power(samples, count) / 2); // of one part
    if (!isfinite(deviation)) return FAIL(error, ERROR_INPUT, "the samples hold NaN or infinity");
    uint8_t *payload = allocate(payload_size(&workunit->header), 1, error);
    if (!payload) return false;
    samples_quantise(samples, count, deviation, workunit->header.bits_per_sample / 2, payload);
    free(workunit->payload);
    workunit->payload = payload;
    return true;
}
