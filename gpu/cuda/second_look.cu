// Recomputes doubtful Gaussians in single precision. The chance of a fit falls so steeply with its score
// that the slack of half precision lets through many for each that the judge needs.
#include "gpu/cuda/warp_sift.cuh"

namespace {

constexpr uint32_t THREADS = 128, WARPS = THREADS / WARP, BLOCKS = 1024;
// A doubt reads every sample, so a long workunit's take many launches.
constexpr uint32_t LOG_SAMPLES_A_LAUNCH = 30;

// Those of a stripe's doubts that one launch takes.
struct Round {
    uint32_t first, most;
    float *sums; // [doubt][point]

    __device__ uint32_t count(const Findings *findings) const {
        return min(max(findings->doubt_count, first) - first, most);
    }
};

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

// A warp takes one point of one doubt's profile at a time.
__global__ void __launch_bounds__(THREADS) sum_profiles(const __grid_constant__ BoundSet stripe, Round round,
                                                        const float2 *samples, uint32_t points) {
    uint32_t all_points = round.count(stripe.findings) * points;
    for (uint32_t index = thread_in_grid() / WARP; index < all_points; index += BLOCKS * WARPS) {
        Doubt doubt = stripe.findings->doubts[round.first + index / points];
        uint32_t run = (1 << (stripe.log_samples - doubt.log_length)) / points;
        float sum = run_power(samples, doubt, index % points * run, run);
        if (threadIdx.x % WARP == 0) round.sums[index] = sum;
    }
}

// A warp takes one doubt.
__global__ void __launch_bounds__(THREADS) fit_profiles(const __grid_constant__ BoundSet stripe, Round round,
                                                        const GaussianSift *sift, const float *floors) {
    uint32_t index = thread_in_grid() / WARP, points = sift->points;
    if (index >= round.count(stripe.findings)) return;
    Doubt doubt = stripe.findings->doubts[round.first + index];
    uint32_t spectra = 1 << (stripe.log_samples - doubt.log_length);
    SiftedBin bin{round.sums + index * points, 1, spectra / points, 0, 0};
    for (uint32_t i = 0; i < points; i++) bin.total += bin.sums[i];
    bin.mean_power = bin.total / float(spectra);
    Proposal proposal{doubt.place, 0, 0, 0, false};
    if (sift_in_warp(sift, floors + doubt.log_length * points, stripe.findings->bars, stripe.precision, bin,
                     &proposal) &&
        threadIdx.x % WARP == 0)
        send(&stripe, stripe.findings, proposal);
}

} // namespace

cudaError_t launch_second_look(const PairSet *set, const Operands *at, cudaStream_t stream) {
    BoundSet stripe(set, at);
    Round round{0, min(1U << (LOG_SAMPLES_A_LAUNCH - set->log_samples), uint32_t(DOUBTS_A_LAUNCH)),
                items_at<float>(at->scratch)};
    cudaError_t status = cudaSuccess;
    for (; round.first < MOST_DOUBTS && !status; round.first += round.most) {
        status = launch(sum_profiles, {BLOCKS, THREADS, 0}, stream, stripe, round,
                        items_at<float2>(at->samples), set->profile_points);
        if (!status)
            status = launch(fit_profiles, {round.most / WARPS, THREADS, 0}, stream, stripe, round,
                            items_at<GaussianSift>(at->sift), items_at<float>(at->floors));
    }
    return status;
}
