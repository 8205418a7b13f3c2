// How the folds of one FFT length are shared out on a device.
//
// A tile is one segment of a few columns. A warp takes a bundle of FoldGroups. Its threads spread over the
// columns and, where a long segment leaves room for fewer than 32 of those, over positions in the fold too.
// A column is 4 bytes wide. In half precision that is two lanes: a bin of two pairs or, from powers in single
// precision, two neighbouring bins.
#pragma once

#include "client/folds.h"
#include "gpu/pair_set.h"

enum {
    FOLD_KINDS = MOST_TERMS - FEWEST_TERMS + 1,
    UNROLLED_LEVEL = 3,  // up to here a thread's sums are straight code
    BOUND_SPAN = 3,      // the positions that a thread takes at once
    SCRATCH_PERIODS = 4, // room for those of any bundle
    TILE_PADDING = 8,    // folds that do not exist read past the segment
};

typedef enum {
    TILES_SHORT, // more waiting than folding, so the kernel is light and has many warps
    TILES_SHARED,
    TILES_GLOBAL, // too long for shared memory
} TileKind;

// Registers limit both a multiprocessor's warps, and the level up to which a thread can sum alone.
#define FOLD_WARPS(kind) ((kind) == TILES_SHORT ? 32 : (kind) == TILES_SHARED ? 16 : 12)
#define DEEPEST_THREAD_LEVEL(kind) ((kind) == TILES_SHORT ? 2 : (kind) == TILES_SHARED ? 5 : 7)
// They also limit the groups that it can bound at once. A bundle begins at a multiple of its widths.
#define BUNDLED_WIDTHS(terms) ((terms) == FEWEST_TERMS ? 2 : 1)

// The folds of one number of terms.
typedef struct {
    uint32_t narrowest, widest;
    uint32_t first_group, first_bundle, end_bundle; // each is numbered throughout
    uint32_t thread_level; // a thread sums up to this level alone, and the warp does the rest in its scratch
} FoldRange;

typedef struct FoldLayout {
    TileKind kind;
    bool in_half;
    uint32_t log_row; // the columns of a whole spectrum
    FoldRange ranges[FOLD_KINDS];
    uint32_t log_columns, column_stride;
    uint32_t tiles;                 // of a block
    uint32_t warps, scratch_values; // of a tile; of each warp
    uint32_t parts;                 // blocks that share a tile
    uint32_t blocks_a_launch;
    size_t shared_bytes;
} FoldLayout;

typedef struct {
    uint32_t multiprocessors;
    size_t shared_bytes, shared_bytes_a_block; // of a multiprocessor, and the most that one block is to use
} Capacity;

FoldLayout fold_layout(const PairSet *set, Capacity capacity);

// The global memory that one rate's tiles take, if they do not fit in shared memory.
size_t fold_tile_bytes(const PairSet *set, const FoldLayout *layout);

// The positions of a level that cover all those of the levels below: see gpu/cuda/fold_group.cuh.
DEVICE_INLINE uint32_t covering_width(uint32_t width, uint32_t level) {
    uint32_t covering = ((width - 1) >> level) + 1, span = BOUND_SPAN;
    return covering > span ? covering : span;
}
