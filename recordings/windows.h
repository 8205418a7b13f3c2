// How a subband is cut along, into windows of time that overlap.
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t number; // counted through the whole recording
    uint64_t start;  // in the subbands of this capture
    uint32_t length;
} Window;

// Workunits along a subband that has `total` samples. All zeros if it is too short for one.
typedef struct {
    uint64_t total, count;
    uint32_t length;
} Windows;

Windows windows_for(uint64_t total, uint32_t most_samples);
uint64_t window_start(Windows windows, uint64_t index);
