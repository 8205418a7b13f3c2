#include "gpu/cuda/fold_layout.h"

#include <math.h>

enum { WARP = 32, LOG_WARP = 5, VALUE_BYTES = 4, RESERVED_BYTES = 1 << 10 };

// Idle threads and odd widths cost a warp most of a round of positions, so its scratch should hold several.
enum { AMPLE_SCRATCH = 1700, SCANT_SCRATCH = 600 };

// Folding a tile takes about this many times n^2 * columns / 32 clock cycles.
static const double CYCLES = 0.3, GLOBAL_SLOWDOWN = 4;
// No launch lasts long enough to stall a desktop.
static const double BLOCK_CYCLES = 6e5, LAUNCH_CYCLES = 2.4e6;

static void number_groups(const PairSet *set, FoldLayout *layout) {
    uint32_t groups = 0;
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++) {
        uint32_t narrowest = narrowest_group(terms, set->segment_length),
                 widest = widest_group(terms, set->segment_length);
        if (narrowest <= widest) groups += widest - narrowest + 1;
        layout->first_width[terms - FEWEST_TERMS] = narrowest;
        layout->group_end[terms - FEWEST_TERMS] = groups;
    }
}

// The scratch grows beyond `scratch_values` only if a thread can go no deeper.
static void spread_lanes(const PairSet *set, uint32_t log_columns, uint32_t scratch_values,
                         FoldLayout *layout) {
    uint32_t last_level = set->fold_levels - 1;
    layout->log_columns = log_columns;
    // With columns an odd multiple of their threads apart, the 32 threads meet 32 different banks.
    uint32_t threads = WARP >> log_columns;
    layout->column_stride = ((set->segment_length + TILE_PADDING + threads - 1) / threads | 1) * threads;
    layout->light = layout->tile_in_shared && threads == 1 && set->segment_length <= LONGEST_LIGHT_SEGMENT;
    layout->scratch_values = 0;
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++) {
        uint32_t level = log_columns == LOG_WARP || last_level < UNROLLED_LEVEL ? last_level : UNROLLED_LEVEL;
        if (level > DEEPEST_THREAD_LEVEL) level = DEEPEST_THREAD_LEVEL;
        uint32_t values = (terms - 1) << log_columns, widest = widest_group(terms, set->segment_length);
        while (level < last_level && level < DEEPEST_THREAD_LEVEL &&
               values * (widest >> level) > scratch_values)
            level++;
        values *= level < last_level ? widest >> level : 0;
        layout->thread_level[terms - FEWEST_TERMS] = level;
        if (values > layout->scratch_values) layout->scratch_values = values;
    }
}

static size_t tile_bytes(const FoldLayout *layout) {
    return (size_t)VALUE_BYTES * layout->column_stride << layout->log_columns;
}

static size_t shared_bytes(const FoldLayout *layout) {
    return (layout->tile_in_shared ? tile_bytes(layout) : 0) +
           (size_t)VALUE_BYTES * layout->warps * layout->scratch_values;
}

// Takes the smallest block of which enough fit on a multiprocessor to fill it.
static bool choose_warps(size_t shared_limit, FoldLayout *layout) {
    uint32_t wanted = layout->light ? LIGHT_FOLD_WARPS : FOLD_WARPS;
    for (uint32_t blocks = wanted; blocks > 0; blocks--) {
        layout->warps = wanted / blocks;
        bool fit = blocks * (shared_bytes(layout) + RESERVED_BYTES) <= shared_limit + RESERVED_BYTES;
        if (fit && blocks * layout->warps >= wanted - wanted / 16) return true;
    }
    return false;
}

static bool fit_in_shared(const PairSet *set, size_t shared_limit, FoldLayout *layout) {
    layout->tile_in_shared = true;
    for (uint32_t log_columns = LOG_WARP; log_columns <= LOG_WARP; log_columns--)
        for (uint32_t scratch = AMPLE_SCRATCH; scratch >= SCANT_SCRATCH && 1U << log_columns <= set->length;
             scratch /= 2) {
            spread_lanes(set, log_columns, scratch, layout);
            if (choose_warps(shared_limit, layout)) return true;
        }
    return false;
}

FoldLayout fold_layout(const PairSet *set, size_t shared_limit, uint32_t multiprocessors) {
    FoldLayout layout = {.levels = set->fold_levels};
    number_groups(set, &layout);
    if (!fit_in_shared(set, shared_limit, &layout)) {
        layout.tile_in_shared = false;
        spread_lanes(set, 0, AMPLE_SCRATCH / 2, &layout);
        layout.warps = 4;
        while (layout.warps > 1 && shared_bytes(&layout) > shared_limit) layout.warps /= 2;
    }
    layout.shared_bytes = shared_bytes(&layout);

    double n = set->segment_length, slowdown = layout.tile_in_shared ? 1 : GLOBAL_SLOWDOWN;
    double tile_cycles = slowdown * CYCLES * n * n * (1U << layout.log_columns) / WARP + n;
    double most_parts = (double)fold_group_count(&layout) / layout.warps;
    layout.parts = (uint32_t)fmax(fmin(ceil(tile_cycles / BLOCK_CYCLES), most_parts), 1);
    layout.blocks_a_launch =
        multiprocessors * (uint32_t)fmax(LAUNCH_CYCLES / (tile_cycles / layout.parts), 1);
    return layout;
}

size_t fold_tile_bytes(const PairSet *set, const FoldLayout *layout) {
    return layout->tile_in_shared ? 0 : tile_bytes(layout) * set->length * set->segment_count;
}
