// The vector code, as a table of functions. The one source in kernels/ is compiled once for each level.
#pragma once

#include "client/cpu/tables.h"
#include "client/folds.h"
#include "client/sift/slack.h"
#include "client/work.h"

enum { MOST_LANES = 16, CHIRP_TABLE_SAMPLES = 8 * MOST_LANES * MOST_LANES };

// The transforms of one pair.
typedef struct {
    const Tables *tables;
    size_t length;
    Turn chirp;
    float scale;       // of amplitudes
    void *chirp_table; // room for CHIRP_TABLE_SAMPLES
    void *work;        // room for `length` samples, and at least lanes * SHORTEST_LONG_TRANSFORM
} Transform;

// Of a spectrum or an autocorrelation: the sum of all points, and the largest after the first.
typedef struct {
    float sum, top;
} Summary;

// Neighbouring slots of a pair's spectra, one in each lane, through time.
typedef struct {
    const float *first;
    size_t stride; // from one spectrum to the next
    Precision precision;
} Columns;

// Looks for a window of the profile that reaches its floor: see gaussian_floors.h.
typedef struct {
    uint32_t points, run;
    uint32_t reach;                    // of a window, to either side of its centre
    float weights[MAX_PROFILE_LENGTH]; // 1 / each centre's floor
} GaussianScan;

// Folds run on 16-bit points: (power / mean - 1) * unit, rounded, and no higher than this.
enum { HIGHEST_POINT = INT16_MAX / MOST_TERMS };

// Goes through the folds of one number of terms, from `width` up to `end_width` - 1.
typedef struct {
    const int16_t *points; // followed by one vector and MOST_TERMS rows that may be read
    bool one_bin;          // lanes run along time; otherwise each row holds 2 * lanes bins
    uint32_t levels, terms, width, end_width;
    const uint32_t *limits; // for each width from 0, for each level: a 16-bit limit in both halves
    int16_t *scratch;       // for four folds of the level that leaves the registers
} FoldSweep;

// Functions that return uint32_t return a bit for each lane that deserves a closer look.
typedef struct {
    const char *name;
    uint32_t lanes;
    ByStage costs; // seconds an operation on one core, roughly

    // From SHORTEST_LONG_TRANSFORM on. `powers` may be the work space.
    void (*prepare_transform)(const Transform *job);
    Summary (*transform_long)(const Transform *job, size_t spectrum, float *powers);
    // Below it: `lanes` spectra at once.
    void (*transform_short)(const Transform *job, size_t spectrum, float *powers, size_t stride,
                            Summary *summaries);
    // From SHORTEST_AUTOCORRELATION on. Uses the upper half of the work space.
    Summary (*autocorrelate)(const Transform *job, const float *powers);

    // Leaves a vector in `sums` for each of the profile's points, and then one of totals.
    uint32_t (*scan_gaussians)(const GaussianScan *scan, Columns columns, float *sums);
    uint32_t (*scan_triplets)(Columns columns, size_t count, float threshold);

    // Rounds `count` rows of 2 * lanes bins, with each bin's slack added.
    void (*round_points)(Columns columns, size_t count, float unit, int16_t *points);
    // Stops at the first width where a sum passes its limit, and returns 0 if there is none.
    uint32_t (*sweep_folds)(FoldSweep *sweep);
    // One fold of one bin in single precision: the highest sum at each level.
    void (*refold)(const float *series, Fold fold, uint32_t levels, float *scratch, float *tops);
} Kernels;

extern const Kernels portable_kernels, avx2_kernels, avx512_kernels;
