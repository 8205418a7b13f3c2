// Samples to and from the payload: big-endian 16-bit words, filled from their least significant end.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "workunits/workunit.h"

// `bits` is of one part, real or imaginary.
static float level_of(uint32_t code, uint32_t bits) {
    static const float two_bit_levels[] = {-3.335875F, -1, 1, 3.335875F};
    switch (bits) {
    case 1: return code ? 1 : -1;
    case 2: return two_bit_levels[code];
    case 4: return (float)code - 7.5F;
    default: return (float)code - (code < 128 ? 0.0F : 256.0F);
    }
}

// The real part is the upper half of a field, except that of two bytes it is the lower.
static uint32_t real_shift(uint32_t bits) {
    return bits == 8 ? 0 : bits;
}

void workunit_unpack(const Workunit *workunit, Sample *samples) {
    uint32_t bits = workunit->header.bits_per_sample / 2, mask = (1U << bits) - 1;
    uint32_t re_shift = real_shift(bits), im_shift = bits - re_shift;
    float levels[256];
    for (uint32_t code = 0; code <= mask; code++) levels[code] = level_of(code, bits);
    for (size_t at = 0; at < payload_size(&workunit->header); at += 2) {
        uint32_t word = (uint32_t)workunit->payload[at] << 8 | workunit->payload[at + 1];
        for (uint32_t used = 0; used < 16; used += 2 * bits, word >>= 2 * bits)
            *samples++ = (Sample){levels[word >> re_shift & mask], levels[word >> im_shift & mask]};
    }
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

// `steps` is the value in quantiser steps.
static uint32_t code_of(float steps, uint32_t bits) {
    float half = (float)(1U << (bits - 1)), place = steps + half + (bits == 8 ? 0.5F : 0);
    if (bits == 1) return steps >= 0;
    uint32_t code = place > 0 ? (uint32_t)(place < 2 * half - 1 ? place : 2 * half - 1) : 0;
    return bits == 8 ? code ^ 0x80 : code;
}

static double deviation_of_parts(const Sample *samples, size_t count) {
    double power = 0;
    for (size_t i = 0; i < count; i++)
        power += (double)samples[i].re * samples[i].re + (double)samples[i].im * samples[i].im;
    return sqrt(power / (2 * (double)count));
}

bool workunit_pack(Workunit *workunit, const Sample *samples, Error *error) {
    double deviation = deviation_of_parts(samples, workunit->header.sample_count);
    if (!isfinite(deviation)) return FAIL(error, ERROR_INPUT, "the samples hold NaN or infinity");
    size_t size = payload_size(&workunit->header);
    uint8_t *payload = allocate(size, 1, error);
    if (!payload) return false;

    uint32_t bits = workunit->header.bits_per_sample / 2, re_shift = real_shift(bits),
             im_shift = bits - re_shift;
    double scale = deviation > 0 ? 1 / (deviation * quantiser_step(bits)) : 0;
    for (size_t at = 0; at < size; at += 2) {
        uint32_t word = 0;
        for (uint32_t used = 0; used < 16; used += 2 * bits, samples++)
            word |= code_of((float)(samples->re * scale), bits) << (used + re_shift) |
                    code_of((float)(samples->im * scale), bits) << (used + im_shift);
        payload[at] = (uint8_t)(word >> 8);
        payload[at + 1] = (uint8_t)word;
    }
    free(workunit->payload);
    workunit->payload = payload;
    return true;
}
