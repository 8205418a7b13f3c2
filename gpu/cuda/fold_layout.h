// How the folds of one FFT length are shared out on a device.
//
// A tile is one segment of a few columns. A warp takes a FoldGroup. Its threads spread over the columns
// and, where a long segment leaves room for fewer than 32 of those, over positions in the fold too.
#pragma once

#include "client/folds.h"
#include "gpu/pair_set.h"

enum {
    FOLD_KINDS = MOST_TERMS - FEWEST_TERMS + 1,
    UNROLLED_LEVEL = 3, // up to here a thread's sums are straight code
    DEEPEST_THREAD_LEVEL = 7,
    // Warps on a multiprocessor. Short segments are more waiting than folding, so they have a light kernel
    // that goes less deep and needs fewer registers.
    FOLD_WARPS = 12,
    LIGHT_FOLD_WARPS = 32,
    DEEPEST_LIGHT_LEVEL = 5,
    LONGEST_LIGHT_SEGMENT = 640,
    TILE_PADDING = 8, // a group's first and last folds may not exist, and read past the segment
};

typedef struct {
    uint32_t first_width[FOLD_KINDS], group_end[FOLD_KINDS]; // by terms; groups are numbered throughout
    uint32_t levels;
    // By terms: a thread sums up to this level alone, and the warp does the rest in its scratch.
    uint32_t thread_level[FOLD_KINDS];
    uint32_t log_columns, column_stride;
    bool tile_in_shared, light;
    uint32_t warps, scratch_values; // of a block; of each warp
    uint32_t parts;                 // blocks that share a tile
    uint32_t blocks_a_launch;
    size_t shared_bytes;
} FoldLayout;

FoldLayout fold_layout(const PairSet *set, size_t shared_limit, uint32_t multiprocessors);

// The global memory that one rate's tiles take, if they do not fit in shared memory.
size_t fold_tile_bytes(const PairSet *set, const FoldLayout *layout);

DEVICE_INLINE uint32_t fold_group_count(const FoldLayout *layout) {
    return layout->group_end[FOLD_KINDS - 1];
}
