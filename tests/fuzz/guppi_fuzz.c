#include "tests/fuzz/recording_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return check_bytes("input.raw", data, size);
}
