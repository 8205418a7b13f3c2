#pragma once

#include <stdint.h>

static inline uint32_t little_16(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

static inline uint32_t little_32(const uint8_t *bytes) {
    return little_16(bytes) | little_16(bytes + 2) << 16;
}

static inline uint64_t little_64(const uint8_t *bytes) {
    return little_32(bytes) | (uint64_t)little_32(bytes + 4) << 32;
}
