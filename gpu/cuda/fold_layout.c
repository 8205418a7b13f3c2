#include "gpu/cuda/fold_layout.h"

#include <math.h>
#include <sys/param.h>

enum { WARP = 32, LOG_WARP = 5, VALUE_BYTES = 4, RESERVED_BYTES = 1 << 10, GLOBAL_WARPS = 4 };

// A thread's last round of positions is partly idle, so it should have several, if the scratch can hold them.
enum { FEWEST_POSITIONS = 5, AMPLE_SCRATCH = 1700, SCANT_SCRATCH = 400 };

// No sum of powers over their mean is more than the segment's length.
enum { LONGEST_IN_HALF = 60000 };

// Folding a tile takes about this many times n^2 * columns / 32 clock cycles.
static const double CYCLES = 0.3, GLOBAL_SLOWDOWN = 4;
// No launch lasts long enough to stall a desktop.
static const double BLOCK_CYCLES = 6e5, LAUNCH_CYCLES = 2.4e6;

static void number_groups(const PairSet *set, FoldLayout *layout) {
    uint32_t groups = 0, bundles = 0;
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++) {
        FoldRange *range = &layout->ranges[terms - FEWEST_TERMS];
        *range = (FoldRange){narrowest_group(terms, set->segment_length),
                             widest_group(terms, set->segment_length), groups, .first_bundle = bundles};
        if (range->narrowest <= range->widest) {
            groups += range->widest - range->narrowest + 1;
            bundles += range->widest / BUNDLED_WIDTHS(terms) - range->narrowest / BUNDLED_WIDTHS(terms) + 1;
        }
        range->end_bundle = bundles;
    }
}

// The scratch grows beyond `scratch_values` only if a thread can go no deeper.
static void spread_threads(const PairSet *set, uint32_t log_columns, uint32_t scratch_values,
                           FoldLayout *layout) {
    uint32_t last_level = set->fold_levels - 1, deepest = MIN(last_level, DEEPEST_THREAD_LEVEL(layout->kind));
    uint32_t team = WARP >> log_columns;
    layout->log_columns = log_columns;
    // With columns an odd multiple of their threads apart, the 32 threads meet 32 different banks.
    layout->column_stride = ((set->segment_length + TILE_PADDING + team - 1) / team | 1) * team;
    layout->scratch_values = 0;
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++) {
        FoldRange *range = &layout->ranges[terms - FEWEST_TERMS];
        uint32_t values = SCRATCH_PERIODS << log_columns,
                 widest = range->widest | (BUNDLED_WIDTHS(terms) - 1), level = MIN(deepest, UNROLLED_LEVEL);
        while (level < deepest && (team == 1 || range->narrowest >> (level + 1) >= FEWEST_POSITIONS * team ||
                                   values * covering_width(widest, level) > scratch_values))
            level++;
        range->thread_level = level;
        if (level < last_level)
            layout->scratch_values = MAX(layout->scratch_values, values * covering_width(widest, level));
    }
}

static size_t tile_bytes(const FoldLayout *layout) {
    return (size_t)VALUE_BYTES * layout->column_stride << layout->log_columns;
}

static size_t shared_bytes(const FoldLayout *layout) {
    return (layout->kind == TILES_GLOBAL ? 0 : tile_bytes(layout)) +
           (size_t)VALUE_BYTES * layout->warps * layout->scratch_values;
}

// Takes the smallest block of which enough fit on a multiprocessor to fill it.
static bool choose_warps(Capacity capacity, FoldLayout *layout) {
    uint32_t wanted = FOLD_WARPS(layout->kind);
    for (uint32_t blocks = wanted; blocks > 0; blocks--) {
        if (layout->kind == TILES_SHARED && wanted % blocks != 0) continue;
        layout->warps = wanted / blocks;
        size_t bytes = shared_bytes(layout);
        bool fit = bytes <= capacity.shared_bytes_a_block &&
                   blocks * (bytes + RESERVED_BYTES) <= capacity.shared_bytes;
        if (fit && blocks * layout->warps >= wanted - wanted / 16) return true;
    }
    return false;
}

static bool fit_in_shared(const PairSet *set, Capacity capacity, FoldLayout *layout) {
    for (int log_columns = (int)MIN(layout->log_row, LOG_WARP); log_columns >= 0; log_columns--) {
        bool is_short = log_columns == LOG_WARP && set->fold_levels <= DEEPEST_THREAD_LEVEL(TILES_SHORT) + 1;
        layout->kind = is_short ? TILES_SHORT : TILES_SHARED;
        for (uint32_t scratch = AMPLE_SCRATCH; scratch >= SCANT_SCRATCH; scratch /= 2) {
            spread_threads(set, (uint32_t)log_columns, scratch, layout);
            if (choose_warps(capacity, layout)) return true;
        }
    }
    return false;
}

// The warps of a block run the same code at about the same time, which spares the instruction cache.
static void join_tiles(Capacity capacity, FoldLayout *layout) {
    uint32_t wanted = MAX(FOLD_WARPS(layout->kind) / 2 / layout->warps, 2);
    layout->tiles = 1;
    while (layout->kind == TILES_SHARED && layout->parts == 1 && layout->tiles < wanted &&
           2 * layout->tiles * layout->warps <= FOLD_WARPS(layout->kind) &&
           2 * layout->tiles << layout->log_columns <= 1U << layout->log_row &&
           2 * layout->tiles * shared_bytes(layout) <= capacity.shared_bytes_a_block)
        layout->tiles *= 2;
}

FoldLayout fold_layout(const PairSet *set, Capacity capacity) {
    bool pairs_bins = !set->in_half && !set->careful && set->segment_length <= LONGEST_IN_HALF;
    FoldLayout layout = {.in_half = set->in_half || pairs_bins, .log_row = set->log_length - pairs_bins};
    number_groups(set, &layout);
    if (!fit_in_shared(set, capacity, &layout)) {
        layout.kind = TILES_GLOBAL;
        spread_threads(set, 0, AMPLE_SCRATCH / 2, &layout);
        layout.warps = GLOBAL_WARPS;
        while (layout.warps > 1 && shared_bytes(&layout) > capacity.shared_bytes_a_block) layout.warps /= 2;
    }

    double n = set->segment_length, slowdown = layout.kind == TILES_GLOBAL ? GLOBAL_SLOWDOWN : 1;
    double tile_cycles = slowdown * CYCLES * n * n * (1U << layout.log_columns) / WARP + n;
    double most_parts = (double)layout.ranges[FOLD_KINDS - 1].end_bundle / layout.warps;
    layout.parts = (uint32_t)fmax(fmin(ceil(tile_cycles / BLOCK_CYCLES), most_parts), 1);
    join_tiles(capacity, &layout);
    layout.shared_bytes = layout.tiles * shared_bytes(&layout);
    layout.blocks_a_launch = capacity.multiprocessors *
                             (uint32_t)fmax(LAUNCH_CYCLES / (tile_cycles * layout.tiles / layout.parts), 1);
    return layout;
}

size_t fold_tile_bytes(const PairSet *set, const FoldLayout *layout) {
    return layout->kind == TILES_GLOBAL ? tile_bytes(layout) * set->segment_count << layout->log_row : 0;
}
