// Finds and starts CUDA's devices.
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "gpu/cuda/cuda_device.h"
#include "gpu/gpu_screen.h"

enum { OLDEST_GENERATION = 75, PORTABLE_SHARED_BYTES = 64 << 10, FUSED_QUEUES = 3, PORTABLE_QUEUES = 2 };

// Measured on an H100.
static const ByStage FUSED_COSTS = {{3e-14, 2.3e-14, 1.2e-12, 1e-12, 5e-14}};
static const ByStage PORTABLE_COSTS = {{2e-13, 2.5e-13, 3e-12, 2e-12, 9e-14}};

bool cuda_is_built(void) {
    return true;
}

void cuda_tune_process(void) {
    // CUDA starts sooner with no more connections than one screen has queues.
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "3", 0);
}

int cuda_device_count(Error *error) {
    int count = 0, driver = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess && count > 0) return count;
    if (cudaDriverGetVersion(&driver) == cudaSuccess && driver == 0)
        error_set(error, ERROR_DEVICE, "no NVIDIA driver is installed");
    else if (status == cudaErrorInsufficientDriver)
        error_set(error, ERROR_DEVICE, "the NVIDIA driver is for CUDA %d, and CUDA %d is needed: update it",
                  driver / 1000, CUDART_VERSION / 1000);
    else
        cuda_ok(status ? status : cudaErrorNoDevice, "looking for a GPU", error);
    return 0;
}

void cuda_device_name(int device, char *name, size_t size) {
    struct cudaDeviceProp properties;
    bool known = cuda_ok(cudaGetDeviceProperties(&properties, device), "asking about the GPU", &(Error){0});
    snprintf(name, size, "%s", known ? properties.name : "");
}

static bool start_device(int number, struct cudaDeviceProp *properties, Error *error) {
    int count = cuda_device_count(error);
    if (count == 0) return false;
    if (number < 0 || number >= count)
        return FAIL(error, ERROR_DEVICE, "there is no CUDA device %d: the last is %d", number, count - 1);
    if (!cuda_ok(cudaGetDeviceProperties(properties, number), "asking about the GPU", error)) return false;
    if (10 * properties->major + properties->minor < OLDEST_GENERATION)
        return FAIL(error, ERROR_DEVICE, "%.95s is too old: compute capability 7.5 or later is needed",
                    properties->name);
    // Before CUDA 12, only a call such as the second makes the context.
    cuda_begin_alone();
    bool started =
        cuda_ok(cudaSetDevice(number), "starting", error) && cuda_ok(cudaFree(NULL), "starting", error);
    cuda_end_alone();
    return started;
}

CudaDevice *cuda_device_open(const CudaOptions *options, Error *error) {
    struct cudaDeviceProp properties;
    CudaDevice *cuda =
        start_device(options->device, &properties, error) ? allocate(1, sizeof *cuda, error) : NULL;
    if (!cuda) return NULL;
    cuda->l2_bytes = (size_t)properties.l2CacheSize;
    cuda->capacity = (Capacity){(uint32_t)properties.multiProcessorCount,
                                properties.sharedMemPerMultiprocessor, properties.sharedMemPerBlockOptin};
    if (options->shared_bytes)
        cuda->capacity.shared_bytes = MIN(cuda->capacity.shared_bytes, options->shared_bytes);
    cuda->capacity.shared_bytes_a_block =
        MIN(cuda->capacity.shared_bytes_a_block,
            options->portable ? PORTABLE_SHARED_BYTES : cuda->capacity.shared_bytes);
    bool fused = !options->portable;
    cuda->device = (Device){
        .methods = &CUDA_METHODS,
        .stages = &CUDA_STAGES,
        .half_path = fused ? &CUDA_HALF_PATH : NULL,
        .number = options->device,
        .queues = fused ? FUSED_QUEUES : PORTABLE_QUEUES,
        .costs = fused ? FUSED_COSTS : PORTABLE_COSTS,
        .shares_nothing = options->shares_nothing,
        .largest_buffer = SIZE_MAX,
        // Two queues share the L2 cache with the samples.
        .usual_slice_bytes = options->slice_bytes ? options->slice_bytes : cuda->l2_bytes / 3,
    };
    snprintf(cuda->device.name, sizeof cuda->device.name, "CUDA device %d (%.80s, %s path)", options->device,
             properties.name, fused ? "fused" : "portable");
    return cuda;
}

Screen *cuda_screen_create(const CudaOptions *options, Error *error) {
    CudaDevice *cuda = cuda_device_open(options, error);
    return cuda ? gpu_screen_create(&cuda->device, options->memory_budget, error) : NULL;
}
