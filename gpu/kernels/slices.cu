// The portable path's kernels, before and after cuFFT.
#include "gpu/kernels/reduce.cuh"

namespace {

constexpr uint32_t THREADS = 256, EACH = SLICE_BLOCK_POINTS / THREADS;

__global__ void scale_samples(float2 *samples, float factor) {
    float2 &sample = samples[thread_in_grid()];
    sample = {sample.x * factor, sample.y * factor};
}

// The phase is a 64-bit fraction of a turn, because desktop cards are slow at doubles.
__device__ float2 dechirped(float2 sample, Turn chirp, uint64_t n) {
    float sine, cosine;
    sincospif(float(int32_t(chirp * n * n >> 32)) * 0x1p-31f, &sine, &cosine);
    return {sample.x * cosine - sample.y * sine, sample.x * sine + sample.y * cosine};
}

__global__ void dechirp(const __grid_constant__ Batch batch, const float4 *samples, Slice slice) {
    size_t index = thread_in_grid(), point = slice.first + 2 * index;
    uint32_t n = point & ((1 << batch.log_samples) - 1);
    Turn chirp = batch.jobs[point >> batch.log_samples].chirp;
    float4 two = samples[n / 2];
    float2 first = dechirped({two.x, two.y}, chirp, n), second = dechirped({two.z, two.w}, chirp, n + 1);
    reinterpret_cast<float4 *>(slice.points)[index] = {first.x, first.y, second.x, second.y};
}

// A team of threads takes a spectrum, or a block's worth of a long one, with its points interleaved.
struct Share {
    uint32_t team, first_bin;
    size_t spectrum_in_slice, spectrum_in_batch;

    __device__ Share(const Batch &batch, Slice slice) : team(min(batch.at.length / EACH, THREADS)) {
        uint32_t member = threadIdx.x & (team - 1);
        size_t point = (thread_in_grid() - member) * EACH + member;
        first_bin = point & (batch.at.length - 1);
        spectrum_in_slice = point >> batch.log_length;
        spectrum_in_batch = (slice.first + point) >> batch.log_length;
    }
};

__global__ void powers(const __grid_constant__ Batch batch, Slice slice) {
    Share share(batch, slice);
    uint32_t length = batch.at.length, spectrum = share.spectrum_in_batch & (batch.at.spectra - 1);
    const Job job = batch.jobs[share.spectrum_in_batch >> (batch.log_samples - batch.log_length)];
    const float2 *points = reinterpret_cast<const float2 *>(slice.points) + share.spectrum_in_slice * length;

    float power[EACH], inverse_length = 1 / float(length);
#pragma unroll
    for (uint32_t i = 0; i < EACH; i++) {
        float2 point = points[share.first_bin + i * share.team];
        power[i] = (point.x * point.x + point.y * point.y) * inverse_length;
    }
#pragma unroll
    for (uint32_t i = 0; i < EACH; i++) {
        uint32_t bin = share.first_bin + i * share.team;
        if (batch.power) static_cast<float *>(batch.power)[share.spectrum_in_batch * length + bin] = power[i];
        if (batch.at.autocorrelations) // even bins upward, then odd bins downward
            slice.reordered[share.spectrum_in_slice * length + (bin % 2 ? length - 1 - bin / 2 : bin / 2)] =
                power[i];
    }
    inspect_bins(batch, job, spectrum, power, share.first_bin, share.team);

    Totals<float> totals = totals_of(power, share.first_bin == 0);
    if (length <= SLICE_BLOCK_POINTS && !batch.at.autocorrelations)
        return conclude_in_block(batch, job, spectrum, totals, share.team);
    totals.add_across(share.team);
    if (threadIdx.x % share.team == 0) add_to_sums(batch, share.spectrum_in_batch, totals);
}

// The cosine transform is the real part of the reordered powers' FFT, turned by a quarter of a sample.
__global__ void autocorrelation_sums(const __grid_constant__ Batch batch, Slice slice) {
    Share share(batch, slice);
    uint32_t length = batch.at.length, member = threadIdx.x & (share.team - 1);
    const float2 *points =
        reinterpret_cast<const float2 *>(slice.points) + share.spectrum_in_slice * (length / 2 + 1);

    float squares[EACH / 2];
#pragma unroll
    for (uint32_t i = 0; i < EACH / 2; i++) {
        uint32_t delay = (share.first_bin - member) / 2 + member + i * share.team;
        float sine, cosine;
        sincospif(float(delay) * (0.5f / float(length)), &sine, &cosine);
        float sum = points[delay].x * cosine + points[delay].y * sine;
        squares[i] = delay ? sum * sum : 0;
    }
    Totals<float> totals = totals_of(squares, false);
    totals.add_across(share.team);
    if (member == 0) add_to_autocorrelation(batch, share.spectrum_in_batch, totals, 1);
}

} // namespace

cudaError_t launch_scale_samples(Sample *samples, size_t count, float factor, cudaStream_t stream) {
    return launch(scale_samples, {count / THREADS, THREADS, 0}, stream, reinterpret_cast<float2 *>(samples),
                  factor);
}

cudaError_t launch_dechirp(const Batch *batch, const Sample *samples, Slice slice, cudaStream_t stream) {
    return launch(dechirp, {slice.count / (2 * THREADS), THREADS, 0}, stream, *batch,
                  reinterpret_cast<const float4 *>(samples), slice);
}

cudaError_t launch_powers(const Batch *batch, Slice slice, cudaStream_t stream) {
    return launch(powers, {slice.count / SLICE_BLOCK_POINTS, THREADS, 0}, stream, *batch, slice);
}

cudaError_t launch_autocorrelation_sums(const Batch *batch, Slice slice, cudaStream_t stream) {
    return launch(autocorrelation_sums, {slice.count / SLICE_BLOCK_POINTS, THREADS, 0}, stream, *batch,
                  slice);
}
