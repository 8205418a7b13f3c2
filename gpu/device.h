// One CUDA device: its properties, its memory and its errors.
#pragma once

#include <cuda_runtime_api.h>

#include "base/error.h"

typedef struct {
    int number;
    char name[96];
    int generation; // 75 for sm_75
    unsigned multiprocessors;
    size_t l2_bytes, shared_bytes; // shared: the most that one block may have
} Device;

// Memory on the device that grows when asked to. All zeros is empty.
typedef struct {
    void *memory;
    size_t bytes;
} DeviceBuffer;

// False, with an ERROR_DEVICE that names what was being done, unless `status` is success.
bool cuda_ok(cudaError_t status, const char *doing, Error *error);

// For calls that give something up. They fail only on a lost device, which its next use reports.
void cuda_let_go(cudaError_t status);

// Starts CUDA on the device, such that waiting for it sleeps instead of spinning.
bool device_open(int number, Device *device, Error *error);

// Makes it the calling thread's device.
bool device_enter(const Device *device, Error *error);

// Keeps no contents when it grows.
bool device_reserve(DeviceBuffer *buffer, size_t bytes, Error *error);
void device_release(DeviceBuffer *buffer);

// Reserves room for the bytes and queues their copy. They may be changed as soon as it returns.
bool device_upload(DeviceBuffer *buffer, const void *from, size_t bytes, cudaStream_t stream, Error *error);

// Waits for the stream, and then for the bytes.
bool device_download(void *to, const void *from, size_t bytes, cudaStream_t stream, Error *error);
