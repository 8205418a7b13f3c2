// The Gaussian screen: a block sums some columns' powers in runs, then each thread slides a window down one
// bin, and fits it only if a window reaches its floor (see client/sift/gaussian_floors.h).
#include "gpu/kernels/ledger.cuh"

namespace {

constexpr uint32_t THREADS = 128, TILE_SUMS = 8192;

// The tile is [run][column][lane], in floats.
template <class Value>
__device__ void sum_runs(const Batch &batch, const Value *power, uint32_t points, uint32_t log_columns,
                         float *tile) {
    struct __align__(sizeof(float) * LANES<Value>) Sums {
        float lane[LANES<Value>];
    };
    constexpr uint32_t AT_ONCE = 8; // runs whose loads are in flight together
    uint32_t run = batch.at.spectra / points, apart = THREADS >> log_columns,
             first_point = threadIdx.x >> log_columns;
    power += threadIdx.x & ((1 << log_columns) - 1);
    for (uint32_t point = first_point; point < points; point += AT_ONCE * apart) {
        Sums sums[AT_ONCE] = {};
        for (uint32_t k = 0; k < run; k++)
#pragma unroll
            for (uint32_t i = 0; i < AT_ONCE; i++) {
                Value value = power[(((point + i * apart) & (points - 1)) * run + k) << batch.log_length];
                for (int lane = 0; lane < LANES<Value>; lane++) sums[i].lane[lane] += lane_of(value, lane);
            }
#pragma unroll
        for (uint32_t i = 0; i < AT_ONCE; i++)
            if (point + i * apart < points)
                reinterpret_cast<Sums *>(
                    tile)[((point - first_point) << log_columns) + i * THREADS + threadIdx.x] = sums[i];
    }
}

// The highest ratio of a window to its floor, and the bin's total.
__device__ float highest_window(const float *sums, int stride, int points, int reach,
                                const float *inverse_floors, float *total) {
    float entered = 0, left = 0, highest = 0;
    for (int i = 0; i < min(reach, points); i++) entered += sums[i * stride];
#pragma unroll 4
    for (int centre = 0; centre < points; centre++) {
        if (centre + reach < points) entered += sums[(centre + reach) * stride];
        if (centre > reach) left += sums[(centre - reach - 1) * stride];
        highest = fmaxf(highest, (entered - left) * inverse_floors[centre]);
    }
    *total = entered;
    return highest;
}

template <class Value>
__global__ void __launch_bounds__(THREADS, 6)
    gaussians(const __grid_constant__ Batch batch, const GaussianSift *sift, const float *floors,
              uint32_t log_columns) {
    uint32_t points = sift->points, bins = LANES<Value> << log_columns,
             log_blocks = batch.log_length - log_columns;
    uint32_t job = blockIdx.x >> log_blocks, first_column = (blockIdx.x & ((1 << log_blocks) - 1))
                                                            << log_columns;
    float *tile = shared_memory<float>(), *inverse_floors = tile + points * bins;
    for (uint32_t i = threadIdx.x; i < points; i += THREADS) inverse_floors[i] = 1 / floors[i];
    sum_runs(batch,
             static_cast<const Value *>(batch.power) + (size_t(job) << batch.log_samples) + first_column,
             points, log_columns, tile);
    __syncthreads();

    uint32_t pair = batch.jobs[job].pair[threadIdx.x % LANES<Value>],
             bin = bin_in_column(batch, first_column + threadIdx.x / LANES<Value>);
    if (threadIdx.x >= bins || pair == NO_PAIR || bin == 0) return;
    SiftedBin sifted{tile + threadIdx.x, int(bins), batch.at.spectra / points, 0, 0};
    float highest =
        highest_window(sifted.sums, bins, points, 2 * sift->half_width, inverse_floors, &sifted.total);
    sifted.mean_power = sifted.total * batch.unit / float(batch.at.spectra);
    distrust_half_unless(batch, sifted.mean_power > FAINTEST_IN_HALF);
    if (!(highest * (1 + bin_slack(batch.precision, sifted.mean_power)) >= sifted.total)) return;

    Candidate candidate{{GAUSSIAN, pair, bin, 0, 0}, 0, 0, 0, false};
    Bars bars = batch.ledger->bars;
    if (!sift_gaussian(sift, floors, bars, batch.precision, sifted, &candidate)) return;
    bool doubtful = batch.half && (candidate.may_report || candidate.ceiling > bars.gaussian);
    uint32_t index = doubtful ? atomicAdd(&batch.ledger->doubt_count, 1) : uint32_t(MOST_DOUBTS);
    Turn chirp = threadIdx.x % LANES<Value> ? -batch.jobs[job].chirp : batch.jobs[job].chirp;
    if (index < MOST_DOUBTS)
        batch.ledger->doubts[index] = {chirp, candidate.place, batch.log_length};
    else
        send(batch, candidate);
}

} // namespace

cudaError_t launch_gaussians(const Batch *batch, const GaussianSift *sift, uint32_t points,
                             const float *floors, cudaStream_t stream) {
    uint32_t bins = min(min(TILE_SUMS / points, THREADS), batch->at.length * batch_lanes(batch));
    uint32_t log_columns = __builtin_ctz(bins / batch_lanes(batch));
    Grid grid{size_t(batch->job_count) << (batch->log_length - log_columns), THREADS,
              (bins + 1) * points * sizeof(float)};
    return launch(batch->half ? gaussians<half2> : gaussians<float>, grid, stream, *batch, sift, floors,
                  log_columns);
}
