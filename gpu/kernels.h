// The kernels' C interface. Each function queues work on a stream and returns the status of the launch.
#pragma once

#include "client/sift/fold_scales.h"
#include "client/sift/gaussian_sift.h"
#include "gpu/batch.h"
#include "gpu/fold_layout.h"
#include "gpu/fused_lengths.h"

#ifdef __cplusplus
extern "C" {
#endif

// The portable path, in single precision. A slice is a run of a batch's points, small enough to stay in
// the L2 cache from its de-chirp, through cuFFT, to its powers.

enum { SLICE_BLOCK_POINTS = 2048 };

typedef struct {
    size_t first, count; // whole spectra and whole blocks
    Sample *points;
    float *reordered; // the powers, in the order in which an FFT makes their cosine transform
} Slice;

cudaError_t launch_scale_samples(Sample *samples, size_t count, float factor, cudaStream_t stream);
cudaError_t launch_dechirp(const Batch *batch, const Sample *samples, Slice slice, cudaStream_t stream);
cudaError_t launch_powers(const Batch *batch, Slice slice, cudaStream_t stream);
// `points` holds the real FFT of `reordered`.
cudaError_t launch_autocorrelation_sums(const Batch *batch, Slice slice, cudaStream_t stream);

// Turns a batch's SpectrumSums into proposals, on either path.
cudaError_t launch_conclusions(const Batch *batch, cudaStream_t stream);

// The fused path, in half precision: de-chirp, FFT, power and reduction with no stop in memory but
// between the passes of a long transform.

enum {
    TWIDDLE_COUNT = (2 << LOG_LONGEST_IN_BLOCK) + 128,
    FUSED_POINT_BYTES = 8,
};

// Both are half2: (re, im).
typedef struct {
    void *samples, *twiddles;
} FusedTables;

size_t block_fft_shared_bytes(uint32_t log_length);
cudaError_t launch_fused_tables(FusedTables tables, const Sample *samples, size_t count, cudaStream_t stream);
cudaError_t launch_block_spectra(const Batch *batch, FusedTables tables, cudaStream_t stream);
// `points` has room for all the batch's points.
cudaError_t launch_long_spectra(const Batch *batch, FusedTables tables, void *points, cudaStream_t stream);
cudaError_t launch_long_autocorrelations(const Batch *batch, FusedTables tables, const void *points,
                                         cudaStream_t stream);

// The searches through a batch's powers, in either precision. Pointers are the device's.

cudaError_t launch_gaussians(const Batch *batch, const GaussianSift *sift, uint32_t points,
                             const float *floors, cudaStream_t stream);
// Settles a stripe's doubts. `stripe` has only the stripe's fields, and `floors` is [log_length][centre].
// `sums` has room for the profiles of DOUBTS_A_LAUNCH.
cudaError_t launch_second_look(const Batch *stripe, const Sample *samples, const GaussianSift *sift,
                               uint32_t points, const float *floors, float *sums, cudaStream_t stream);
// Finds the triplets, and the means that the folds need.
cudaError_t launch_segments(const Batch *batch, cudaStream_t stream);
// Fills in fold_scale for every group and level.
cudaError_t launch_fold_scales(const FoldLayout *layout, const FoldScales *lines, float *scales,
                               cudaStream_t stream);
// `tiles` has room for fold_tile_bytes a job.
cudaError_t launch_folds(const Batch *batch, const FoldLayout *layout, const float *scales, void *tiles,
                         cudaStream_t stream);

#ifdef __cplusplus
}
#endif
