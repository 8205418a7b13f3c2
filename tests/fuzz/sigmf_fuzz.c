// The input is metadata for a fixed dataset, or else an archive.
#include <unistd.h>

#include "tests/fuzz/recording_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const uint8_t dataset[4000] = {1};
    if (access("input.sigmf-data", F_OK) != 0) save("input.sigmf-data", dataset, sizeof dataset);
    const char *path = memmem(data, size, "ustar", 5) ? "input.sigmf" : "input.sigmf-meta";
    save(path, data, size);
    check_recording(path);
    return 0;
}
