// The portable path's kernels, before and after cuFFT.
#include "gpu/cuda/reduce.cuh"

namespace {

constexpr uint32_t THREADS = 256, EACH = SLICE_BLOCK_POINTS / THREADS;

// The phase is a 64-bit fraction of a turn, because desktop cards are slow at doubles.
__device__ float2 dechirped(float2 sample, Turn chirp, uint64_t n) {
    float sine, cosine;
    sincospif(float(int32_t(chirp * n * n >> 32)) * 0x1p-31f, &sine, &cosine);
    return {sample.x * cosine - sample.y * sine, sample.x * sine + sample.y * cosine};
}

// Samples `n` and `n + 1`.
__device__ float4 two_dechirped(const float4 *samples, Turn chirp, uint32_t n) {
    float4 two = samples[n / 2];
    float2 even = dechirped({two.x, two.y}, chirp, n), odd = dechirped({two.z, two.w}, chirp, n + 1);
    return {even.x, even.y, odd.x, odd.y};
}

__global__ void dechirp(const __grid_constant__ BoundSet set, const float4 *samples, Slice slice) {
    size_t point = slice.first + 2 * thread_in_grid();
    reinterpret_cast<float4 *>(slice.points)[thread_in_grid()] = two_dechirped(
        samples, set.rates[point >> set.log_samples].chirp, point & ((1 << set.log_samples) - 1));
}

__global__ void dechirp_and_pad(const __grid_constant__ Transforms transforms, const float4 *samples,
                                float4 *points) {
    uint32_t log_length = transforms.log_length - 1, transform = 2 * thread_in_grid() >> log_length,
             n = 2 * thread_in_grid() & ((1 << log_length) - 1);
    uint32_t spectrum = transforms.first_spectrum + (transform & ((1 << transforms.log_spectra) - 1));
    Turn chirp = transforms.first_chirp + (transform >> transforms.log_spectra) * transforms.chirp_step;
    points += (size_t(transform) << log_length) + n / 2;
    points[0] = two_dechirped(samples, chirp, (spectrum << log_length) + n);
    points[1 << (log_length - 1)] = {};
}

// A team of threads takes a spectrum, or a block's worth of a long one, with its points interleaved.
struct Share {
    uint32_t team, first_bin;
    size_t spectrum_in_slice, spectrum_in_set;

    __device__ Share(const BoundSet &set, Slice slice) : team(min(set.length / EACH, THREADS)) {
        uint32_t member = threadIdx.x & (team - 1);
        size_t point = (thread_in_grid() - member) * EACH + member;
        first_bin = point & (set.length - 1);
        spectrum_in_slice = point >> set.log_length;
        spectrum_in_set = (slice.first + point) >> set.log_length;
    }
};

__global__ void powers(const __grid_constant__ BoundSet set, Slice slice) {
    Share share(set, slice);
    uint32_t length = set.length, spectrum = share.spectrum_in_set & (set.spectra - 1);
    const Rate rate = set.rates[share.spectrum_in_set >> (set.log_samples - set.log_length)];
    const float2 *points = slice.points + share.spectrum_in_slice * length;

    float power[EACH], inverse_length = 1 / float(length);
#pragma unroll
    for (uint32_t i = 0; i < EACH; i++) {
        float2 point = points[share.first_bin + i * share.team];
        power[i] = (point.x * point.x + point.y * point.y) * inverse_length;
    }
#pragma unroll
    for (uint32_t i = 0; i < EACH; i++) {
        uint32_t bin = share.first_bin + i * share.team;
        if (set.power) static_cast<float *>(set.power)[share.spectrum_in_set * length + bin] = power[i];
        if (set.autocorrelations) // even bins upward, then odd bins downward
            slice.reordered[share.spectrum_in_slice * length + (bin % 2 ? length - 1 - bin / 2 : bin / 2)] =
                power[i];
    }
    inspect_bins(set, rate, spectrum, power, share.first_bin, share.team);

    Totals<float> totals = totals_of(power, share.first_bin == 0);
    if (length <= SLICE_BLOCK_POINTS && !set.autocorrelations)
        return conclude_in_block(set, rate, spectrum, totals, share.team);
    totals.add_across(share.team);
    if (threadIdx.x % share.team == 0) add_to_sums(set, share.spectrum_in_set, totals);
}

// The cosine transform is the real part of the reordered powers' FFT, turned by a quarter of a sample.
__global__ void autocorrelation_sums(const __grid_constant__ BoundSet set, Slice slice) {
    Share share(set, slice);
    uint32_t length = set.length, member = threadIdx.x & (share.team - 1);
    const float2 *points = slice.points + share.spectrum_in_slice * (length / 2 + 1);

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
    if (member == 0) add_to_autocorrelation(set, share.spectrum_in_set, totals, 1);
}

} // namespace

cudaError_t launch_dechirp(const PairSet *set, const Operands *at, Slice slice, cudaStream_t stream) {
    return launch(dechirp, {slice.count / (2 * THREADS), THREADS, 0}, stream, BoundSet(set, at),
                  items_at<float4>(at->samples), slice);
}

cudaError_t launch_powers(const PairSet *set, const Operands *at, Slice slice, cudaStream_t stream) {
    return launch(powers, {slice.count / SLICE_BLOCK_POINTS, THREADS, 0}, stream, BoundSet(set, at), slice);
}

cudaError_t launch_autocorrelation_sums(const PairSet *set, const Operands *at, Slice slice,
                                        cudaStream_t stream) {
    return launch(autocorrelation_sums, {slice.count / SLICE_BLOCK_POINTS, THREADS, 0}, stream,
                  BoundSet(set, at), slice);
}

cudaError_t launch_padded_dechirp(const Transforms *transforms, cudaStream_t stream) {
    Blocks grid{(size_t(transforms->count) << transforms->log_length) / (4 * THREADS), THREADS, 0};
    return launch(dechirp_and_pad, grid, stream, *transforms, items_at<float4>(transforms->samples),
                  items_at<float4>(transforms->points));
}
