// Fused spectra that fit in one block, and the tables of the fused path.
#include "gpu/cuda/half_fft.cuh"
#include "gpu/cuda/reduce.cuh"
#include "workunits/limits.h"

namespace {

constexpr uint32_t FEWEST_THREADS = 128;

template <int LOG_LENGTH>
struct Block {
    using Spectrum = Team<1 << LOG_LENGTH>;
    static constexpr uint32_t THREADS = Spectrum::SIZE > FEWEST_THREADS ? Spectrum::SIZE : FEWEST_THREADS;
    static constexpr uint32_t SPECTRA = THREADS / Spectrum::SIZE;
};

template <int LOG_LENGTH>
__global__ void __launch_bounds__(Block<LOG_LENGTH>::THREADS,
                                  THREADS_A_MULTIPROCESSOR / Block<LOG_LENGTH>::THREADS)
    block_spectra(const __grid_constant__ BoundSet set, const half2 *samples, const half2 *twiddles) {
    using Spectrum = typename Block<LOG_LENGTH>::Spectrum;
    constexpr int EACH = Spectrum::EACH, SIZE = Spectrum::SIZE;
    Spectrum team{shared_memory<Twins>() + threadIdx.x / SIZE * Spectrum::ROOM, threadIdx.x % SIZE, twiddles};
    uint32_t spectrum_in_set = blockIdx.x * Block<LOG_LENGTH>::SPECTRA + threadIdx.x / SIZE;
    uint32_t spectrum = spectrum_in_set & (set.spectra - 1);
    const Rate &rate = set.rates[spectrum_in_set >> (set.log_samples - LOG_LENGTH)];

    Twins points[EACH];
    load_dechirped<SIZE>(points, samples, rate.chirp, (spectrum << LOG_LENGTH) + team.member,
                         sample_scale(LOG_LENGTH));
    team.transform(points);

    half2 power[EACH];
    take_powers<SIZE>(set, points, (size_t(spectrum_in_set) << LOG_LENGTH) + team.member, power);
    inspect_bins(set, rate, spectrum, power, team.member, SIZE);
    conclude_in_block(set, rate, spectrum, totals_of(power, team.member == 0), SIZE);
}

template <int LOG_LENGTH = LOG_LONGEST_IN_BLOCK>
cudaError_t launch_at_length(const BoundSet &set, HalfTables tables, cudaStream_t stream) {
    if constexpr ((1 << LOG_LENGTH) > MIN_FFT_LENGTH)
        if (set.log_length < LOG_LENGTH) return launch_at_length<LOG_LENGTH - 1>(set, tables, stream);
    using Shape = Block<LOG_LENGTH>;
    Blocks grid{size_t(set.rate_count) * set.spectra / Shape::SPECTRA, Shape::THREADS,
                Shape::SPECTRA * Shape::Spectrum::ROOM * sizeof(Twins)};
    return launch(block_spectra<LOG_LENGTH>, grid, stream, set, tables.samples, tables.twiddles);
}

__global__ void halve_samples(half2 *halves, const float2 *samples) {
    halves[thread_in_grid()] = __float22half2_rn(samples[thread_in_grid()]);
}

__global__ void make_twiddles(half2 *twiddles) {
    uint32_t index = thread_in_grid(), length = 1 << (31 - __clz(index | 1));
    uint32_t done = length <= RADIX * RADIX ? RADIX : RADIX * RADIX, way = (index - length) / done;
    float turns = index < COSINE_TWIDDLES
                      ? float(way * (index % done)) / float(length)
                      : float(index - COSINE_TWIDDLES) / (4 * (TWIDDLE_COUNT - COSINE_TWIDDLES));
    twiddles[index] = __floats2half2_rn(cospif(2 * turns), sinpif(2 * turns));
}

} // namespace

size_t block_fft_shared_bytes(uint32_t log_length) {
    constexpr size_t FOR_REDUCTION = WARP * sizeof(Totals<half2>);
    return (size_t(RADIX + 1) << log_length) / RADIX * sizeof(Twins) + FOR_REDUCTION;
}

cudaError_t launch_half_tables(const PairSet *set, const Operands *at, cudaStream_t stream) {
    HalfTables tables(at->half_tables);
    cudaError_t status =
        launch(make_twiddles, {TWIDDLE_COUNT / FEWEST_THREADS, FEWEST_THREADS, 0}, stream, tables.twiddles);
    return status ? status
                  : launch(halve_samples, {(1U << set->log_samples) / FEWEST_THREADS, FEWEST_THREADS, 0},
                           stream, tables.samples, items_at<float2>(at->samples));
}

cudaError_t launch_block_spectra(const PairSet *set, const Operands *at, cudaStream_t stream) {
    return launch_at_length({set, at}, HalfTables(at->half_tables), stream);
}
