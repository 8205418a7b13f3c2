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

// Fills in all but the stages and what goes with them.
OpenclDevice *opencl_device_open(int number, KernelCache *cache, Error *error);

// Launches any kernel of gpu/opencl/programs.h. Local memory, if it takes some, is its last argument.
bool opencl_launch(Queue *queue, const Launch *launch, size_t local_bytes, Error *error);

static inline const Card *card_of(const Device *device) {
    return &((const OpenclDevice *)device)->card;
}
