// Fused spectra that fit in one block, and the tables of the fused path.
#include "gpu/kernels/half_fft.cuh"
#include "gpu/kernels/reduce.cuh"

namespace {

constexpr uint32_t FEWEST_THREADS = 128, THREADS_A_MULTIPROCESSOR = 512;

template <int LOG_LENGTH>
struct Block {
    using Spectrum = Team<1 << LOG_LENGTH>;
    static constexpr uint32_t THREADS = Spectrum::SIZE > FEWEST_THREADS ? Spectrum::SIZE : FEWEST_THREADS;
    static constexpr uint32_t SPECTRA = THREADS / Spectrum::SIZE;
};

template <int LOG_LENGTH>
__global__ void __launch_bounds__(Block<LOG_LENGTH>::THREADS,
                                  THREADS_A_MULTIPROCESSOR / Block<LOG_LENGTH>::THREADS)
    block_spectra(const __grid_constant__ Batch batch, const half2 *samples, const half2 *twiddles) {
    using Spectrum = typename Block<LOG_LENGTH>::Spectrum;
    constexpr int EACH = Spectrum::EACH, SIZE = Spectrum::SIZE;
    Spectrum team{shared_memory<Twins>() + threadIdx.x / SIZE * Spectrum::ROOM, threadIdx.x % SIZE, twiddles};
    uint32_t spectrum_in_batch = blockIdx.x * Block<LOG_LENGTH>::SPECTRA + threadIdx.x / SIZE;
    uint32_t spectrum = spectrum_in_batch & (batch.at.spectra - 1);
    const Job &job = batch.jobs[spectrum_in_batch >> (batch.log_samples - LOG_LENGTH)];

    Twins points[EACH];
    load_dechirped<SIZE>(points, samples, job.chirp, (spectrum << LOG_LENGTH) + team.member,
                         sample_scale(LOG_LENGTH));
    team.transform(points);

    half2 power[EACH];
    take_powers<SIZE>(batch, points, (size_t(spectrum_in_batch) << LOG_LENGTH) + team.member, power);
    inspect_bins(batch, job, spectrum, power, team.member, SIZE);
    conclude_in_block(batch, job, spectrum, totals_of(power, team.member == 0), SIZE);
}

template <int LOG_LENGTH = LOG_LONGEST_IN_BLOCK>
cudaError_t launch_at_length(const Batch &batch, FusedTables tables, cudaStream_t stream) {
    if constexpr ((1 << LOG_LENGTH) > MIN_FFT_LENGTH)
        if (batch.log_length < LOG_LENGTH) return launch_at_length<LOG_LENGTH - 1>(batch, tables, stream);
    using Shape = Block<LOG_LENGTH>;
    Grid grid{size_t(batch.job_count) * batch.at.spectra / Shape::SPECTRA, Shape::THREADS,
              Shape::SPECTRA * Shape::Spectrum::ROOM * sizeof(Twins)};
    return launch(block_spectra<LOG_LENGTH>, grid, stream, batch, static_cast<const half2 *>(tables.samples),
                  static_cast<const half2 *>(tables.twiddles));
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

cudaError_t launch_fused_tables(FusedTables tables, const Sample *samples, size_t count,
                                cudaStream_t stream) {
    cudaError_t status = launch(make_twiddles, {TWIDDLE_COUNT / FEWEST_THREADS, FEWEST_THREADS, 0}, stream,
                                static_cast<half2 *>(tables.twiddles));
    return status ? status
                  : launch(halve_samples, {count / FEWEST_THREADS, FEWEST_THREADS, 0}, stream,
                           static_cast<half2 *>(tables.samples), reinterpret_cast<const float2 *>(samples));
}

cudaError_t launch_block_spectra(const Batch *batch, FusedTables tables, cudaStream_t stream) {
    return launch_at_length(*batch, tables, stream);
}
