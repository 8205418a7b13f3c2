#include "gpu/cuda/bench/kernels.h"
#include "gpu/cuda/values.cuh"

namespace {

constexpr uint32_t THREADS = 256, BLOCKS_A_MULTIPROCESSOR = 16, CHAINS = 8;
constexpr uint32_t GLOBAL_ROUNDS = 16, SHARED_ROUNDS = 512, ARITHMETIC_ROUNDS = 4096;

// Each kernel stores its outcome under a condition that never holds, so that the compiler keeps the work.

__global__ void read_global(uint4 *memory, size_t count) {
    uint32_t mixed = 0;
    size_t index = thread_in_grid(), stride = size_t(gridDim.x) * THREADS + THREADS;
#pragma unroll CHAINS
    for (uint32_t i = 0; i < GLOBAL_ROUNDS * CHAINS; i++, index += stride) {
        uint4 value = __ldcg(memory + (index & (count - 1)));
        mixed |= value.x | value.y | value.z | value.w;
    }
    if (mixed) memory->x = mixed;
}

__global__ void read_shared(uint32_t *memory) {
    __shared__ volatile uint32_t words[CHAINS][THREADS];
    uint32_t mixed = 0;
    for (uint32_t i = 0; i < CHAINS; i++) words[i][threadIdx.x] = 0;
#pragma unroll 4
    for (uint32_t round = 0; round < SHARED_ROUNDS; round++)
        for (uint32_t i = 0; i < CHAINS; i++) mixed |= words[i][threadIdx.x];
    if (mixed) *memory = mixed;
}

template <class Value>
__global__ void multiply_and_add(float *memory, float factor) {
    Value values[CHAINS], scale = splat<Value>(factor);
    for (uint32_t i = 0; i < CHAINS; i++) values[i] = splat<Value>(float(threadIdx.x + i));
#pragma unroll 32
    for (uint32_t round = 0; round < ARITHMETIC_ROUNDS; round++)
        for (Value &value : values) value = value * scale + scale;
    if (lane_of(tree_sum<CHAINS>(values), 0) < 0) *memory = 1;
}

__global__ void square(const float2 *points, float *power) {
    float2 point = points[thread_in_grid()];
    power[thread_in_grid()] = point.x * point.x + point.y * point.y;
}

__global__ void scan(const float *power, size_t spectra, uint32_t length, float2 *scans) {
    size_t spectrum = thread_in_grid();
    if (spectrum >= spectra) return;
    const float *bins = power + spectrum * length;
    float sum = bins[0], top = 0;
    for (uint32_t bin = 1; bin < length; bin++) sum += bins[bin], top = fmaxf(top, bins[bin]);
    scans[spectrum] = {sum, top};
}

} // namespace

cudaError_t launch_load(Load load, void *memory, size_t bytes, unsigned multiprocessors, double *amount,
                        cudaStream_t stream) {
    Blocks grid{multiprocessors * BLOCKS_A_MULTIPROCESSOR, THREADS, 0};
    const uint32_t each[] = {GLOBAL_ROUNDS * 16, SHARED_ROUNDS * 4, ARITHMETIC_ROUNDS * 2,
                             ARITHMETIC_ROUNDS * 4};
    *amount = double(grid.blocks) * THREADS * CHAINS * each[load];
    if (load == LOAD_GLOBAL)
        return launch(read_global, grid, stream, static_cast<uint4 *>(memory), bytes / sizeof(uint4));
    if (load == LOAD_SHARED) return launch(read_shared, grid, stream, static_cast<uint32_t *>(memory));
    return launch(load == LOAD_HALF ? multiply_and_add<half2> : multiply_and_add<float>, grid, stream,
                  static_cast<float *>(memory), 0.5f);
}

cudaError_t launch_baseline(const float2 *points, size_t count, uint32_t length, float *power, float *scans,
                            cudaStream_t stream) {
    size_t spectra = count / length;
    cudaError_t status = launch(square, {count / THREADS, THREADS, 0}, stream, points, power);
    return status ? status
                  : launch(scan, {blocks_for(spectra, WARP), WARP, 0}, stream, power, spectra, length,
                           reinterpret_cast<float2 *>(scans));
}
