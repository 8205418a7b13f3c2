// Compiles the kernels that all back ends share.
#include "gpu/cuda/launch.cuh"
#include "gpu/kernels/all.cl"

#define ADDRESS_OF(name) reinterpret_cast<const void *>(name),

cudaError_t launch_common(const Launch *launch, cudaStream_t stream) {
    static const void *const kernels[KERNEL_COUNT] = {EACH_KERNEL(ADDRESS_OF)};
    void *pointers[MOST_KERNEL_BUFFERS],
        *arguments[1 + MOST_KERNEL_BUFFERS] = {const_cast<void *>(launch->numbers)};
    for (int i = 0; i < MOST_KERNEL_BUFFERS; i++) {
        pointers[i] = pointer_to(launch->buffers[i]);
        arguments[1 + i] = &pointers[i];
    }
    return cudaLaunchKernel(kernels[launch->kernel], unsigned(launch->grid.blocks), launch->grid.threads,
                            arguments, 0, stream);
}
