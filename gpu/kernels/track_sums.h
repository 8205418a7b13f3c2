// What the kernels of the track search are told: one tile of cells, at one rate, for up to four shears.
#pragma once

#include "client/tracks/tree_track.h"

typedef struct {
    uint32_t spectra, row_length, power_shift, power_cap;
    int32_t first_cell, least_shear;
    uint32_t cell_count, shear_count;

    // Powers lie as [spectrum][cell], and sums as [shear][row][cell]. The strides are whole blocks of
    // threads.
    uint32_t power_stride, stride;

    uint32_t tap_count;
    int32_t taps_re[CHIRP_TAPS], taps_im[CHIRP_TAPS];

    uint32_t joined;    // the spectra of the tracks that this level makes
    uint32_t threshold; // for them; above any sum if they are not a span
    uint32_t room;      // for tracks to be sent
} TrackTile;

// Boxes are counted by shear, then by part, then by cell. The whole time is part 0, and part p has the
// quarters 4 p + 1 to 4 p + 4.
enum { TRACK_PARTS = 1 + 4 + 16 };
