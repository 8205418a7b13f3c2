#include "recordings/windows.h"

#include <sys/param.h>

#include "workunits/limits.h"

enum {
    OVERLAP_SHARE = 8, // neighbouring windows share 1/8 of their length: the longest FFT of a usual workunit
    LEAST_NEW_SHARE = 32, // less than 1/32 of a window, left at the end, is not worth another
};

static uint32_t window_advance(uint32_t length) {
    return length - length / OVERLAP_SHARE;
}

Windows windows_for(uint64_t total, uint32_t most_samples) {
    if (total < MIN_SAMPLES) return (Windows){0};
    uint32_t length = most_samples;
    while (length > total) length /= 2;
    uint64_t beyond_first = total - length, advance = window_advance(length);
    return (Windows){total, 1 + beyond_first / advance + (beyond_first % advance >= length / LEAST_NEW_SHARE),
                     length};
}

// The last is moved back to end with the subband.
uint64_t window_start(Windows windows, uint64_t index) {
    return MIN(index * window_advance(windows.length), windows.total - windows.length);
}
