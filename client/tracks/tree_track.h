// The arithmetic of the track search that C and the kernels of every GPU share.
#pragma once

#include "client/device_inline.h"

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

enum {
    PASS_SHEARS = 100,               // one de-chirp of the samples serves so many
    CELL_POWER = 128,                // the mean of noise, before and after the filter
    CELL_LIMIT = 63,                 // of each part, so that the sum of two fits a byte
    TAP_SHIFT = 7,                   // a filter's gain is 2 to this power
    PASS_RATES = PASS_SHEARS / 4,    // the middle one needs no filter
    CHIRP_TAPS = PASS_RATES / 2 + 3, // a filter is symmetric, so these are its middle tap and one side
    TRACK_BOX = 32,                  // cells
};

// A track of a Taylor tree. In spectrum t of its `spectra`, from `first` on, it is in
//     cell + shear * (t - half of all the spectra) + a share of `slope` that grows evenly from none to all.
typedef struct {
    int32_t shear, cell;
    uint16_t spectra, first, slope, sum;
} TreeTrack;

// A *box* is the tracks of one shear, `spectra` and `first`, whose `cell` is among TRACK_BOX in a row. For
// each box a screen appends the track of the highest key, if its sum reaches the span's threshold.
DEVICE_INLINE uint32_t box_key(uint32_t sum, uint32_t slope, uint32_t cell_in_box) {
    return sum << 16 | (0xFFFF - (slope * TRACK_BOX + cell_in_box));
}

DEVICE_INLINE TreeTrack track_from_key(TreeTrack box, uint32_t key) {
    uint32_t place = 0xFFFF - (key & 0xFFFF);
    box.cell += (int32_t)(place % TRACK_BOX);
    box.slope = (uint16_t)(place / TRACK_BOX);
    box.sum = (uint16_t)(key >> 16);
    return box;
}

DEVICE_INLINE int32_t filtered_amplitude(int32_t sum) {
    uint32_t low_half = (uint32_t)(sum + (1 << (TAP_SHIFT - 1))) << 16;
    return (int32_t)low_half >> (16 + TAP_SHIFT);
}

// Of what a filter gives.
DEVICE_INLINE uint32_t filtered_power(int32_t re, int32_t im, uint32_t shift, uint32_t cap) {
    re = filtered_amplitude(re), im = filtered_amplitude(im);
    uint32_t power = ((uint32_t)(re * re + im * im + (1 << (shift - 1))) & 0xFFFF) >> shift;
    return power < cap ? power : cap;
}
