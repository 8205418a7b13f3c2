// The vector code, as a table of functions. The one source in kernels/ is compiled once for each level.
#pragma once

#include "client/cpu/tables.h"
#include "client/folds.h"
#include "client/sift/fold_scales.h"
#include "client/sift/gaussian_sift.h"
#include "client/sift/lag_bound.h"
#include "client/sift/rate_groups.h"
#include "client/sift/slack.h"
#include "client/work.h"

enum { MOST_LANES = 16, CHIRP_TABLE_SAMPLES = 8 * MOST_LANES * MOST_LANES };

// A cell's amplitude in 16 bits each, the real part below the imaginary. A power of 1 is CELL_UNIT^2.
typedef uint32_t PackedCell;

enum { CELL_UNIT = 2048, BRIGHTEST_CELL = 255, TAP_UNIT = 16384 };

static inline float cell_power(PackedCell cell) {
    float re = (float)(int16_t)cell / CELL_UNIT, im = (float)(int16_t)(cell >> 16) / CELL_UNIT;
    return re * re + im * im;
}

// The most that rounding to whole numbers moves a complex one.
#define ROUNDING 0.75f

// That of an amplitude, with the rounding of the taps. No cell's power is above `brightest`.
static inline float interpolation_error(const Interpolator *interpolator, uint32_t length, float mean,
                                        float cell_error, float brightest) {
    return amplitude_error(interpolator, length, mean, cell_error) +
           (float)interpolator->taps * sqrtf(brightest) * ROUNDING / TAP_UNIT;
}

// The transforms at one rate and length.
typedef struct {
    const Tables *tables;
    size_t length;
    Turn chirp;
    float scale;       // of the samples
    void *chirp_table; // room for CHIRP_TABLE_SAMPLES
    void *work;        // room for `length` samples, and at least lanes * SHORTEST_LONG_TRANSFORM

    // For a transform that gives cells rather than powers.
    PackedCell *cells;      // in their slots
    Turn tone;              // half a bin for the odd ones
    float cell_gain;        // of the amplitudes, at the end
    const uint32_t *packed; // for transform_twins, the spectrum's samples from pack_samples
} Transform;

static inline Turn half_a_bin(size_t length) {
    return (UINT64_C(1) << 63) / length;
}

// transform_twins leaves its slots in rows of lanes^2, each row of even cells before that of the odd.
static inline uint32_t twin_slot(uint32_t cell, uint32_t length, uint32_t lanes) {
    const uint32_t slot = slot_of_bin(cell / 2 & (length - 1), length, lanes), row = lanes * lanes;
    return slot + (slot & -row) + cell % 2 * row;
}

// Rounding to 16 bits adds noise to a cell, whose mean power is 1, and to a delay's sum. These are five and
// seven times its rms, at the least: tests/screens/rounding_test prints it.
#define TWIN_CELL_ERROR 0.04f
#define TWIN_SUM_ERROR 0.11f

// Nearer to rest than this drift, samples of one or two bits meet the same factors throughout. Their rounding
// is then a pattern rather than noise, and the sums gather it up.
#define LEAST_NODE_DRIFT 0.01f

// Of a spectrum or an autocorrelation: the sum of all points, and the largest after the first.
typedef struct {
    float sum, top;
} Summary;

// Neighbouring slots of a pair's spectra, one in each lane, through time.
typedef struct {
    const float *first;
    size_t stride; // from one spectrum to the next
    Precision precision;
    float faintest; // a lane with a lower mean always deserves a closer look
} Columns;

// An Alignment for each lane.
typedef struct {
    uint32_t first_cell[MOST_LANES];
    float drift[MOST_LANES], offset[MOST_LANES];
} Alignments;

static inline void set_alignment(Alignments *alignments, uint32_t lane, Alignment alignment) {
    alignments->first_cell[lane] = alignment.first_cell;
    alignments->drift[lane] = alignment.drift, alignments->offset[lane] = alignment.offset;
}

// Where a scan lists what passes its bound. It stops when they are full.
typedef struct {
    uint32_t *items;
    size_t room;
} Flags;

enum {
    SHORTEST_ENVELOPE = MOST_TAPS / 2 * MOST_LANES * MOST_LANES,
    TILE_VECTORS = 4,
    MOST_TILE_TAPS = 14,
    CELL_PADDING = (TILE_VECTORS + 1) * MOST_LANES,
};

// Some bins of one rate in all spectra, to be interpolated.
typedef struct {
    const PackedCell *cells; // for each spectrum its even cells and then its odd ones, in order, with padding
                             // that wraps round
    uint32_t length, spectra, tap_count;
    const uint32_t *taps;        // from fit_taps, with a spectrum in each lane
    const uint32_t *first_cells; // for each spectrum
    uint32_t first_bin, bins;    // whole multiples of TILE_VECTORS
    float *powers;
    size_t stride;
} Tile;

// The sums of a spectrum's delays lie in four planes of words: the cosine and the sine sums of its even
// cells, and then of its odd ones. Word i holds the "near" delay i in its low half, and in its high half the
// "far" delay L/2 - i, or L/4 if i is 0.
enum { LAG_UNIT = 2048, MAGNITUDE_UNIT = 30 };

static inline size_t plane_words(size_t length) {
    return length / 4 + MOST_LANES;
}

// A node has four vectors for each vector of a plane: two for the near delays and two for the far, with each
// delay's U beside its V. Then comes each delay's |U| + |V|, rounded up to a byte.
static inline size_t node_words(size_t length) {
    return length + length / 8 + MOST_LANES;
}

// The nodes around some rates, for one spectrum. None is brighter than BRIGHTEST_LAG.
typedef struct {
    const LagInterpolator *interpolator;
    uint32_t length, spectrum;
    Turn spacing; // with the rates' sign
    const uint32_t *nodes[LAG_TAPS];
} LagWindow;

// Looks for a window of the profile that reaches its floor: see gaussian_floors.h.
typedef struct {
    uint32_t points, run;
    uint32_t reach;                    // of a window, to either side of its centre
    float weights[MAX_PROFILE_LENGTH]; // 1 / each centre's floor
} GaussianScan;

// What a scan leaves, with a vector for each point or centre.
typedef struct {
    float sums[MAX_PROFILE_LENGTH * MOST_LANES];
    float windows[MAX_PROFILE_LENGTH * MOST_LANES]; // over their floors
    float total[MOST_LANES], least_window[MOST_LANES];
} Profiles;

// The beam's weights for points from -MAX_PROFILE_LENGTH on, counted from the centre.
typedef float BeamShape[2 * MAX_PROFILE_LENGTH + MOST_LANES];

// Folds run on 16-bit points: (power / mean - 1) * unit, rounded, and no higher than this.
enum { HIGHEST_POINT = INT16_MAX / (2 * MOST_TERMS) };

// Widths are folded a bundle at a time, in runs of up to so many vectors.
enum { FOLD_BUNDLE = 8, LONGEST_FOLD_RUN = 32, FOLD_RUN_ROOM = LONGEST_FOLD_RUN + 3 };

enum {
    FOLD_PADDING = (MOST_TERMS + 1) * 2 * MOST_LANES,
    FOLD_SCRATCH = FOLD_BUNDLE * (MOST_TERMS - 1) * FOLD_RUN_ROOM * 2 * MOST_LANES,
};

// Goes through the folds of one number of terms, from `width` up to `end_width` - 1.
typedef struct {
    const int16_t *points; // followed by FOLD_PADDING zeros
    bool one_bin;          // lanes run along time; otherwise each row holds 2 * lanes bins
    uint32_t levels, terms, width, end_width;
    int32_t unit;
    const uint32_t *limits;       // for each width from 0, for each level: a 16-bit limit in both halves
    int16_t *scratch;             // FOLD_SCRATCH for each level
    uint32_t alarms[FOLD_BUNDLE]; // for each width from `width` on, the lanes in which a sum passed its limit
} FoldSweep;

// Functions that return uint32_t return a bit for each lane that deserves a closer look.
typedef struct {
    const char *name;
    uint32_t lanes;
    ByStage costs; // seconds an operation on one core, roughly

    // From SHORTEST_LONG_TRANSFORM on. `powers` may be the work space, and is not used for cells.
    void (*prepare_transform)(const Transform *transform);
    Summary (*transform_long)(const Transform *transform, size_t spectrum, float *powers);
    // Below it: `lanes` spectra at once.
    void (*transform_short)(const Transform *transform, size_t spectrum, float *powers, size_t stride,
                            Summary *summaries);
    // From SHORTEST_AUTOCORRELATION on. Uses the upper half of the work space.
    Summary (*autocorrelate)(const Transform *transform, const float *powers);

    // From SHORTEST_ENVELOPE on. Returns the transform's cell_gain, which is of no use above 1.
    float (*pack_samples)(const Tables *tables, size_t length, size_t spectrum, uint32_t *packed);
    // Makes the even and the odd cells of a prepared transform, whose scale is 1, and spoils its chirp table.
    // Sums them up over their mean. The top is infinite if 16 bits did not hold them.
    Summary (*transform_twins)(const Transform *transform, size_t spectrum);

    // Gives two vectors for each tap.
    void (*fit_taps)(const Interpolator *interpolator, const Alignments *alignments, uint32_t *taps);
    // One power in each lane, with taps that are not rounded. `cells` has MOST_LANES for each tap.
    void (*interpolate_finely)(const Interpolator *interpolator, const Alignments *alignments,
                               const PackedCell *cells, float *powers);
    // `cells` are from transform_twins. Flags the bin of each window's first cell.
    size_t (*scan_envelope)(const Envelope *envelope, const PackedCell *cells, uint32_t length, float limit,
                            Flags flags);
    // Gives each lane's highest power over `count` windows of cells.
    void (*interpolate_windows)(const uint32_t *taps, uint32_t tap_count, const PackedCell *windows,
                                size_t count, float *tops);
    // Returns the highest power.
    float (*interpolate_tile)(const Tile *tile);

    // Fills two planes from the even or the odd cells of transform_twins. False if they are too bright for 16
    // bits.
    bool (*sum_lags)(const Transform *transform, bool odd, uint32_t *planes);
    NodeSummary (*make_node)(const Transform *transform, const uint32_t *planes,
                             uint32_t *node); // all but the edge
    // Flags twice the word of a delay, plus 1 if it is the far one.
    size_t (*scan_lags)(const LagWindow *window, float limit, Flags flags);
    // Takes a chirp for each lane, less that of the node before it. Needs as much room again beyond the
    // flags'.
    uint32_t (*interpolate_lags)(const LagWindow *window, const Turn *chirps, float limit, Flags flags,
                                 size_t count);

    uint32_t (*scan_gaussians)(const GaussianScan *scan, Columns columns, Profiles *profiles);
    // As fit_centre. A vector past the end of `sums` may be read.
    CentreFit (*fit_gaussian)(const GaussianSift *sift, const BeamShape shape, const float *sums, int centre);
    uint32_t (*scan_triplets)(Columns columns, size_t count, float threshold);

    // As scan_triplets, for lanes whose excess (see fold_scales.h) reaches `limit`.
    uint32_t (*scan_excess)(Columns columns, size_t count, float limit);
    // Rounds `count` rows of 2 * lanes bins, with each bin's slack added.
    void (*round_points)(Columns columns, size_t count, float unit, int16_t *points);
    // Stops at the first bundle with an alarm. False if there is none.
    bool (*sweep_folds)(FoldSweep *sweep);
    // One fold of one bin in single precision: the highest sum at each level.
    void (*refold)(const float *series, Fold fold, uint32_t levels, float *scratch, float *tops);
} Kernels;

extern const Kernels portable_kernels, avx2_kernels, avx512_kernels;
