// Launching kernels.
#pragma once

#include <cuda_fp16.h>

#include "gpu/cuda/kernels.h"
#include "gpu/kernels/findings.h"

constexpr uint32_t WARP = 32, WHOLE_WARP = 0xFFFFFFFF;

// A set with its operands, as the kernels take it.
struct BoundSet : PairSet {
    const Rate *rates;
    Findings *findings;
    SpectrumSums *sums;
    void *power;
    float *means;

    BoundSet(const PairSet *set, const Operands *at)
        : PairSet(*set), rates(static_cast<Rate *>(pointer_to(at->rates))),
          findings(static_cast<Findings *>(pointer_to(at->findings))),
          sums(static_cast<SpectrumSums *>(pointer_to(at->sums))),
          power(set->keeps_power ? pointer_to(at->power) : nullptr),
          means(static_cast<float *>(pointer_to(at->means))) {}
};

template <class Item>
Item *items_at(DeviceAddress address) {
    return static_cast<Item *>(pointer_to(address));
}

struct Blocks {
    size_t blocks;
    uint32_t threads;
    size_t shared_bytes;
};

template <class... Parameters, class... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), Blocks grid, cudaStream_t stream, Arguments... arguments) {
    constexpr size_t GRANTED_UNASKED = 47 << 10;
    if (grid.shared_bytes > GRANTED_UNASKED) {
        // Always the device's limit, since threads with other needs may launch the same kernel meanwhile.
        cudaFuncAttributes needs;
        int device, limit;
        cudaError_t status = cudaFuncGetAttributes(&needs, kernel);
        if (!status && size_t(needs.maxDynamicSharedSizeBytes) < grid.shared_bytes) {
            status = cudaGetDevice(&device);
            if (!status)
                status = cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
            if (!status)
                status = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                              limit - int(needs.sharedSizeBytes));
        }
        if (status) return status;
    }
    kernel<<<unsigned(grid.blocks), grid.threads, grid.shared_bytes, stream>>>(arguments...);
    return cudaGetLastError();
}

constexpr size_t blocks_for(size_t items, size_t items_a_block) {
    return (items + items_a_block - 1) / items_a_block;
}

// For a kernel that reads what the one before it wrote: the end of that is still in the L2 cache.
__device__ inline uint32_t block_from_end() {
    return gridDim.x - 1 - blockIdx.x;
}

template <class Value>
__device__ inline Value *shared_memory() {
    extern __shared__ __align__(16) unsigned char bytes[];
    return reinterpret_cast<Value *>(bytes);
}
