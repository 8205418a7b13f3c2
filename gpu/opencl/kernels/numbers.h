// What the host tells the kernels that are OpenCL's own.
#pragma once

#include "client/folds.h"
#include "gpu/pair_set.h"

enum { LOG_THREADS = 8, THREADS = 1 << LOG_THREADS, LEAST_LOCAL_BYTES = 32 << 10 };

// A thread holds 16 points of a transform, and a block a tile.
enum { LOG_EACH = 4, EACH = 1 << LOG_EACH, LOG_TILE = LOG_THREADS + LOG_EACH, TILE = 1 << LOG_TILE };

typedef enum {
    FROM_POINTS, // as they are
    FROM_RATES,  // samples, de-chirped at the rates of a list
    FROM_STEPS,  // samples, de-chirped at evenly spaced rates
    FROM_POWERS, // in the order in which an FFT makes their cosine transform
} PassSource;

// One trip through memory of a run of transforms. They are counted through a rate's spectra, then the next's.
typedef struct {
    uint32_t source;
    uint32_t log_length, log_padding; // with padding, the second half of the length is zeros
    uint32_t log_radix, log_done;     // of this pass, and of those before it together
    uint32_t first_transform;
    uint32_t first_spectrum, log_spectra; // of each rate
    uint64_t first_chirp, chirp_step;
} Pass;

// A last pass that keeps only powers.
typedef struct {
    Pass pass;
    uint32_t stores; // else only their totals are wanted
    uint32_t cosine; // they are the delays of an autocorrelation
} PowerPass;

// Of the powers of one spectrum, or of one tile of a longer one. Bin 0 is in the sum, but is never the top.
typedef struct {
    float sum, top;
} Totals;

DEVICE_INLINE uint32_t totals_a_spectrum(const PairSet *set) {
    return (set->length + TILE - 1) / TILE;
}

// A block takes some neighbouring bins, which are columns of the powers.
typedef struct {
    PairSet set;
    uint32_t log_columns;
} Columns;

enum { GAUSSIAN_TILE = 4096, MOST_GAUSSIAN_COLUMNS = 64 };

// A group's last folds may not exist, and read past the segment.
enum { COLUMN_PADDING = MOST_TERMS - 2 };

// A tile is one segment of some columns, which lie two by two as twins. `parts` blocks share out its groups
// of folds.
typedef struct {
    PairSet set;
    uint32_t log_twins, stride; // words from one pair of twins to the next
    uint32_t parts, first_block;
} Folding;

DEVICE_INLINE uint32_t groups_with(uint32_t terms, uint32_t segment_length) {
    uint32_t narrowest = narrowest_group(terms, segment_length), widest = widest_group(terms, segment_length);
    return widest >= narrowest ? widest - narrowest + 1 : 0;
}
