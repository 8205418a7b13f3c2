#include "client/codec.h"

#include <string.h>
#include <zlib.h>

static void read_bytes(Codec *codec, uint8_t *bytes, size_t size) {
    if (size > codec->unread) codec->failed = true;
    if (codec->failed) {
        memset(bytes, 0, size);
        return;
    }
    memcpy(bytes, codec->input, size);
    codec->input += size;
    codec->unread -= size;
}

void codec_bytes(Codec *codec, uint8_t *bytes, size_t size) {
    if (codec->input) read_bytes(codec, bytes, size);
    if (codec->output) fwrite(bytes, 1, size, codec->output);
    codec->crc = (uint32_t)crc32_z(codec->crc, bytes, size);
}

static uint64_t move_unsigned(Codec *codec, uint64_t value, size_t size) {
    uint8_t bytes[sizeof value];
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)(value >> 8 * i);
    codec_bytes(codec, bytes, size);
    uint64_t moved = 0;
    for (size_t i = 0; i < size; i++) moved |= (uint64_t)bytes[i] << 8 * i;
    return moved;
}

void codec_u32(Codec *codec, uint32_t *value) {
    *value = (uint32_t)move_unsigned(codec, *value, sizeof *value);
}

void codec_at_most(Codec *codec, uint32_t *value, uint32_t most) {
    codec_u32(codec, value);
    if (*value <= most) return;
    codec->failed = true;
    *value = 0;
}

void codec_bool(Codec *codec, bool *value) {
    uint32_t number = *value;
    codec_at_most(codec, &number, 1);
    *value = number;
}

void codec_double(Codec *codec, double *value) {
    uint64_t bits;
    memcpy(&bits, value, sizeof bits);
    bits = move_unsigned(codec, bits, sizeof bits);
    memcpy(value, &bits, sizeof bits);
}
