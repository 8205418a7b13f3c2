// Chooses CUDA's kernels for each stage of a set.
#include "gpu/cuda/kernels.h"
#include "gpu/cuda/sliced_spectra.h"

// Enough that launches cost little, and few enough that none lasts long.
enum { MOST_FUSED_POINTS = 32 << 20, MOST_PORTABLE_POINTS = 16 << 20 };

static bool takes_passes(const Device *device, const PairSet *set) {
    return set->log_length > LOG_LONGEST_IN_BLOCK ||
           block_fft_shared_bytes(set->log_length) >
               ((const CudaDevice *)device)->capacity.shared_bytes_a_block;
}

static FoldLayout layout_on(const Device *device, const PairSet *set) {
    return fold_layout(set, ((const CudaDevice *)device)->capacity);
}

static Needs plan(const Device *device, PairSet *set) {
    Needs needs = {.most_points = set->in_half ? MOST_FUSED_POINTS : MOST_PORTABLE_POINTS};
    if (!set->in_half) {
        needs.scratch_bytes = sliced_scratch_bytes(device, set);
        needs.sums = set->length > SLICE_BLOCK_POINTS || set->autocorrelations;
    } else if (takes_passes(device, set)) {
        needs.scratch_bytes_a_rate = (size_t)FUSED_POINT_BYTES << set->log_samples;
        needs.sums = true;
        set->log_rows = set->log_length - LOG_ROW_LENGTH;
    }
    if (set->pulses) {
        FoldLayout layout = layout_on(device, set);
        size_t tile_bytes = fold_tile_bytes(set, &layout);
        if (tile_bytes > needs.scratch_bytes_a_rate) needs.scratch_bytes_a_rate = tile_bytes;
    }
    return needs;
}

static bool spectra(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    cudaStream_t stream = stream_of(queue);
    if (!set->in_half) return sliced_spectra(queue, set, at, error);
    if (!takes_passes(queue->device, set)) return cuda_launched(launch_block_spectra(set, at, stream), error);
    if (!cuda_launched(launch_long_spectra(set, at, stream), error)) return false;
    if (!set->autocorrelations) return true;
    queue_lap(queue, STAGE_SPECTRA);
    bool launched = cuda_launched(launch_long_autocorrelations(set, at, stream), error);
    queue_lap(queue, STAGE_AUTOCORRELATIONS);
    return launched;
}

static bool gaussians(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    return cuda_launched(launch_gaussians(set, at, stream_of(queue)), error);
}

static bool segments(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    return cuda_launched(launch_segments(set, at, stream_of(queue)), error);
}

static bool folds(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    FoldLayout layout = layout_on(queue->device, set);
    return cuda_launched(launch_folds(set, at, &layout, stream_of(queue)), error);
}

const Stages CUDA_STAGES = {plan, spectra, gaussians, segments, folds};

static bool covers(const LengthPlan *at) {
    uint32_t longest = 1U << LOG_LONGEST_IN_PASSES;
    return at->autocorrelations ? at->length == longest : at->length <= longest;
}

static size_t table_bytes(size_t sample_count) {
    enum { HALF2_BYTES = 4 };
    return (TWIDDLE_COUNT + sample_count) * HALF2_BYTES;
}

static bool make_tables(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    return cuda_launched(launch_half_tables(set, at, stream_of(queue)), error);
}

static bool second_look(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    return cuda_launched(launch_second_look(set, at, stream_of(queue)), error);
}

const HalfPath CUDA_HALF_PATH = {covers, 1 << LOG_SHORTEST_SHARED_IN_HALF, table_bytes, make_tables,
                                 second_look};
