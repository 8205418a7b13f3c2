// An OpenCL device as gpu/device.h wants it: memory, queues, and waits that sleep.
#pragma once

#include "gpu/device.h"
#include "gpu/opencl/programs.h"

typedef struct {
    Device device;
    Opencl cl;
    Card card;
    cl_context context;
    Kernel kernels[OPENCL_KERNEL_COUNT];
    size_t taken_bytes;
    double patience; // seconds without an answer after which it counts as hung
    bool hung;       // then no call goes to the driver again, since any might never return
} OpenclDevice;

// Compiles the kernels or reads them from the cache, but does not test them.
OpenclDevice *opencl_device_open(int number, KernelCache *cache, Error *error);

// Queues one of OpenCL's own kernels. `numbers` is its struct, and its buffers follow.
// clang-format off
#define LAUNCH(queue, name, blocks, numbers, ...) \
    queue_launch(queue, &(Launch){(KernelName)OPENCL_##name, {blocks, THREADS}, &(numbers), sizeof(numbers), {__VA_ARGS__}})
// clang-format on

// For a kernel whose last argument is local memory, from its next launch on.
void opencl_set_local_bytes(Queue *queue, int kernel, size_t bytes);

static inline const Card *card_of(const Device *device) {
    return &((const OpenclDevice *)device)->card;
}
