#include "tests/fuzz/recording_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    save("input.wav", data, size);
    check_recording("input.wav");
    return 0;
}
