// Recomputes doubtful Gaussians in single precision, a bin to a block. The chance of a fit falls so
// steeply with its score that the slack of half precision lets through many for each that the judge needs.
#include "gpu/kernels/warp_sift.cuh"

namespace {

constexpr uint32_t THREADS = 1024, BLOCKS = 128;
// A doubt reads every sample, so a long workunit's are spread over several launches.
constexpr uint32_t LOG_SAMPLES_A_LAUNCH = 30;

// By a team of neighbouring threads, in units of the expected mean. The whole warp must call it.
__device__ float bin_power(const float2 *samples, const Doubt &doubt, uint32_t spectrum, uint32_t team) {
    uint32_t length = 1 << doubt.log_length;
    Turn tone = Turn(doubt.place.row) << (64 - doubt.log_length);
    float re = 0, im = 0;
#pragma unroll 8
    for (uint32_t n = spectrum * length + (threadIdx.x & (team - 1)); n < (spectrum + 1) * length;
         n += team) {
        float radians = float(int32_t((doubt.chirp * n + tone) * n >> 32)) * float(0x1p-31 * M_PI);
        float cosine = __cosf(radians), sine = __sinf(radians);
        float2 sample = __ldg(samples + n);
        re += sample.x * cosine - sample.y * sine;
        im += sample.x * sine + sample.y * cosine;
    }
    for (uint32_t bit = 1; bit < team; bit *= 2) {
        re += __shfl_xor_sync(WHOLE_WARP, re, bit);
        im += __shfl_xor_sync(WHOLE_WARP, im, bit);
    }
    return (re * re + im * im) / float(length);
}

// By one warp, which takes several short spectra at a time.
__device__ float run_power(const float2 *samples, const Doubt &doubt, uint32_t first, uint32_t run) {
    constexpr uint32_t SAMPLES_A_THREAD = 8, SMALLEST_TEAM = 4; // which reads a whole sector of memory
    uint32_t team = min(max((1U << doubt.log_length) / SAMPLES_A_THREAD, SMALLEST_TEAM), WARP);
    team = max(team, WARP / run);
    float sum = 0;
    for (uint32_t k = threadIdx.x % WARP / team; k < run; k += WARP / team)
        sum += bin_power(samples, doubt, first + k, team);
    for (uint32_t bit = team; bit < WARP; bit *= 2) sum += __shfl_xor_sync(WHOLE_WARP, sum, bit);
    return sum;
}

__device__ void settle(const Batch &stripe, const GaussianSift *sift, const float *floors, const Doubt &doubt,
                       SiftedBin bin) {
    for (int i = 0; i < sift->points; i++) bin.total += bin.sums[i];
    bin.mean_power = bin.total / float(bin.run * sift->points);
    Candidate candidate{doubt.place, 0, 0, 0, false};
    if (sift_in_warp(sift, floors + doubt.log_length * sift->points, stripe.ledger->bars, stripe.precision,
                     bin, &candidate) &&
        threadIdx.x == 0)
        send(stripe, candidate);
}

__global__ void __launch_bounds__(THREADS)
    second_look(const __grid_constant__ Batch stripe, const float2 *samples, const GaussianSift *sift,
                const float *floors, uint32_t first, uint32_t end) {
    __shared__ float sums[MAX_PROFILE_LENGTH];
    uint32_t count = min(stripe.ledger->doubt_count, end), points = sift->points;
    for (uint32_t index = first + blockIdx.x; index < count; index += BLOCKS) {
        Doubt doubt = stripe.ledger->doubts[index];
        uint32_t run = (1 << (stripe.log_samples - doubt.log_length)) / points;
        for (uint32_t point = threadIdx.x / WARP; point < points; point += THREADS / WARP) {
            float sum = run_power(samples, doubt, point * run, run);
            if (threadIdx.x % WARP == 0) sums[point] = sum;
        }
        __syncthreads();
        if (threadIdx.x < WARP) settle(stripe, sift, floors, doubt, {sums, 1, run, 0, 0});
        __syncthreads();
    }
}

} // namespace

cudaError_t launch_second_look(const Batch *stripe, const Sample *samples, const GaussianSift *sift,
                               const float *floors, cudaStream_t stream) {
    uint32_t each = min(1U << (LOG_SAMPLES_A_LAUNCH - stripe->log_samples), uint32_t(MOST_DOUBTS));
    cudaError_t status = cudaSuccess;
    for (uint32_t first = 0; first < MOST_DOUBTS && !status; first += each)
        status = launch(second_look, {BLOCKS, THREADS, 0}, stream, *stripe,
                        reinterpret_cast<const float2 *>(samples), sift, floors, first, first + each);
    return status;
}
