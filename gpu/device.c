#include "gpu/device.h"

#include <stdio.h>

#include "gpu/cuda_screen.h"

enum { OLDEST_GENERATION = 75 };

bool cuda_ok(cudaError_t status, const char *doing, Error *error) {
    if (status == cudaSuccess) return true;
    (void)cudaGetLastError(); // or the next launch would be blamed for it
    return FAIL(error, ERROR_DEVICE, "CUDA failed while %s: %s", doing, cudaGetErrorString(status));
}

bool cuda_is_built(void) {
    return true;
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

bool device_open(int number, Device *device, Error *error) {
    int count = cuda_device_count(error);
    if (count == 0) return false;
    if (number < 0 || number >= count)
        return FAIL(error, ERROR_DEVICE, "there is no CUDA device %d: the last is %d", number, count - 1);

    struct cudaDeviceProp properties;
    if (!cuda_ok(cudaGetDeviceProperties(&properties, number), "asking about the GPU", error)) return false;
    *device = (Device){
        .number = number,
        .generation = 10 * properties.major + properties.minor,
        .multiprocessors = (unsigned)properties.multiProcessorCount,
        .l2_bytes = (size_t)properties.l2CacheSize,
        .shared_bytes = properties.sharedMemPerBlockOptin,
    };
    snprintf(device->name, sizeof device->name, "%.95s", properties.name);
    if (device->generation < OLDEST_GENERATION)
        return FAIL(error, ERROR_DEVICE, "%s is too old: compute capability 7.5 or later is needed",
                    device->name);
    cudaError_t status = cudaInitDevice(number, cudaDeviceScheduleBlockingSync, cudaInitDeviceFlagsAreValid);
    return cuda_ok(status, "starting", error) && device_enter(device, error);
}

bool device_enter(const Device *device, Error *error) {
    return cuda_ok(cudaSetDevice(device->number), "choosing the GPU", error);
}

void cuda_let_go(cudaError_t status) {
    if (status != cudaSuccess) (void)cudaGetLastError();
}

bool device_reserve(DeviceBuffer *buffer, size_t bytes, Error *error) {
    if (bytes <= buffer->bytes) return true;
    device_release(buffer);
    if (!cuda_ok(cudaMalloc(&buffer->memory, bytes), "taking GPU memory", error)) return false;
    buffer->bytes = bytes;
    return true;
}

void device_release(DeviceBuffer *buffer) {
    if (buffer->memory) cuda_let_go(cudaFree(buffer->memory));
    *buffer = (DeviceBuffer){0};
}

bool device_upload(DeviceBuffer *buffer, const void *from, size_t bytes, cudaStream_t stream, Error *error) {
    return device_reserve(buffer, bytes, error) &&
           cuda_ok(cudaMemcpyAsync(buffer->memory, from, bytes, cudaMemcpyHostToDevice, stream),
                   "copying to the GPU", error);
}

bool device_download(void *to, const void *from, size_t bytes, cudaStream_t stream, Error *error) {
    // A copy to ordinary memory would wait by spinning.
    return cuda_ok(cudaStreamSynchronize(stream), "computing", error) &&
           cuda_ok(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream), "copying from the GPU",
                   error) &&
           cuda_ok(cudaStreamSynchronize(stream), "copying from the GPU", error);
}
