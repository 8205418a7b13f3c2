// The kernels' C interface. Each function queues work on a stream and returns the status of the launch.
#pragma once

#include <cuda_runtime_api.h>

#include "dsp/elementary.h"
#include "gpu/fused_lengths.h"
#include "gpu/operands.h"

#ifdef __cplusplus
extern "C" {
#endif

static inline void *pointer_to(DeviceAddress address) {
    return address.buffer ? (char *)address.buffer + address.offset : NULL;
}

cudaError_t launch_common(const Launch *launch, cudaStream_t stream);

// The portable path, in single precision. A slice is a run of a set's points, small enough to stay in
// the L2 cache from its de-chirp, through cuFFT, to its powers.

enum { SLICE_BLOCK_POINTS = 2048 };

typedef struct {
    size_t first, count; // whole spectra and whole blocks
    float2 *points;
    float *reordered; // the powers, in the order in which an FFT makes their cosine transform
} Slice;

cudaError_t launch_dechirp(const PairSet *set, const Operands *at, Slice slice, cudaStream_t stream);
cudaError_t launch_powers(const PairSet *set, const Operands *at, Slice slice, cudaStream_t stream);
// `points` holds the real FFT of `reordered`.
cudaError_t launch_autocorrelation_sums(const PairSet *set, const Operands *at, Slice slice,
                                        cudaStream_t stream);
// Fills in the points of transforms that have samples.
cudaError_t launch_padded_dechirp(const Transforms *transforms, cudaStream_t stream);

// The fused path, in half precision: de-chirp, FFT, power and reduction with no stop in memory but
// between the passes of a long transform, which take FUSED_POINT_BYTES of the scratch for each point.

enum {
    TWIDDLE_COUNT = (2 << LOG_LONGEST_IN_BLOCK) + 128,
    FUSED_POINT_BYTES = 8,
};

size_t block_fft_shared_bytes(uint32_t log_length);
cudaError_t launch_half_tables(const PairSet *set, const Operands *at, cudaStream_t stream);
cudaError_t launch_half_transforms(const Transforms *transforms, cudaStream_t stream);
cudaError_t launch_block_spectra(const PairSet *set, const Operands *at, cudaStream_t stream);
cudaError_t launch_long_spectra(const PairSet *set, const Operands *at, cudaStream_t stream);
cudaError_t launch_long_autocorrelations(const PairSet *set, const Operands *at, cudaStream_t stream);

struct FoldLayout;

// The searches through a set's powers, in either precision.

cudaError_t launch_gaussians(const PairSet *set, const Operands *at, cudaStream_t stream);
cudaError_t launch_second_look(const PairSet *set, const Operands *at, cudaStream_t stream);
cudaError_t launch_segments(const PairSet *set, const Operands *at, cudaStream_t stream);
// The scratch has room for fold_tile_bytes a rate.
cudaError_t launch_folds(const PairSet *set, const Operands *at, const struct FoldLayout *layout,
                         cudaStream_t stream);

#ifdef __cplusplus
}
#endif
