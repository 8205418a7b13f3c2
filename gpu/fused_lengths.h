// How the fused path transforms each FFT length.
#pragma once

enum {
    LOG_LONGEST_IN_BLOCK = 14,   // if the device has the shared memory
    LOG_SHORTEST_IN_PASSES = 13, // if it has not
    LOG_LONGEST_IN_PASSES = 17,  // and the only length whose autocorrelation is fused
    LOG_SHORTEST_SHARED_IN_HALF = 14,
    LOG_ROW_LENGTH = 9,
};
