// Any bytes are refused with a message, or give a state that is saved as exactly those bytes. Each input is
// also tried with a true checksum, and always with the key that it states, or little would get past the door.
#include <string.h>

#include "base/input_file.h"
#include "base/memory_file.h"
#include "client/checkpoint.h"
#include "client/codec.h"
#include "tests/fuzz/fuzz.h"

enum { VERSION_OFFSET = 20, KEY_OFFSET = 24, CRC_BYTES = 4 };

static CheckpointKey stated_key(const uint8_t *data, size_t size) {
    CheckpointKey key = {0};
    if (size < KEY_OFFSET) return key;
    Codec codec = {.input = data + KEY_OFFSET, .unread = size - KEY_OFFSET};
    codec_u32(&codec, &key.samples_crc);
    codec_u32(&codec, &key.settings_crc);
    codec_u32(&codec, &key.max_signals);
    codec_u32(&codec, &key.pair_count);
    if (data[VERSION_OFFSET] == 2)
        key.tracks = (TrackPlan){.spectra = 16,
                                 .shears = 60,
                                 .pass_count = 3,
                                 .cell_count = 1 << 20,
                                 .span_count = 2,
                                 .spans = {{.spectra = 16}, {.spectra = 4}}};
    return key;
}

static void check(const uint8_t *data, size_t size) {
    Error error = {0};
    SearchState state;
    CheckpointKey key = stated_key(data, size);
    if (checkpoint_parse(data, size, key, &state, &error) != CHECKPOINT_LOADED) {
        REQUIRE(error.message[0] && state.next_pair == 0 && state.result.count == 0);
        return;
    }
    REQUIRE(state.next_pair <= key.pair_count && result_classic_count(&state.result) <= key.max_signals);
    MemoryFile saved;
    REQUIRE(memory_file_open(&saved, &error));
    checkpoint_print(saved.stream, key, &state);
    REQUIRE(memory_file_close(&saved, &error));
    REQUIRE(saved.size == size && memcmp(saved.data, data, size) == 0);
    free(saved.data);
    result_free(&state.result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check(data, size);
    if (size < CRC_BYTES) return 0;
    Error error;
    Bytes copy;
    REQUIRE(bytes_copy(&copy, data, size, &error));
    uint8_t *sealed = (uint8_t *)copy.data;
    Codec sum = {0};
    codec_bytes(&sum, sealed, size - CRC_BYTES);
    for (size_t i = 0; i < CRC_BYTES; i++) sealed[size - CRC_BYTES + i] = (uint8_t)(sum.crc >> 8 * i);
    check(sealed, size);
    free(sealed);
    return 0;
}
