// Launching kernels.
#pragma once

#include <cuda_fp16.h>

#include "gpu/kernels.h"

constexpr uint32_t WARP = 32, WHOLE_WARP = 0xFFFFFFFF;

struct Grid {
    size_t blocks;
    uint32_t threads;
    size_t shared_bytes;
};

template <class... Parameters, class... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), Grid grid, cudaStream_t stream, Arguments... arguments) {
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

__device__ inline size_t thread_in_grid() {
    return size_t(blockIdx.x) * blockDim.x + threadIdx.x;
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
