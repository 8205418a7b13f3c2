// The CUDA screen. In a build without CUDA these functions exist and say so.
#pragma once

#include "client/screen.h"

typedef struct {
    int device;
    bool portable;        // keep to cuFFT, and to 64 KiB of shared memory a block
    bool shares_nothing;  // give every pair a transform of its own
    size_t slice_bytes;   // the working set of one launch; 0: sized from the L2 cache
    size_t shared_bytes;  // the most shared memory to use of a multiprocessor; 0: all that the device has
    size_t memory_budget; // bytes of GPU memory; 0: what is free, up to 400 MiB
} CudaOptions;

bool cuda_is_built(void);

// Sets the environment that CUDA reads as it starts. Call it before making any thread.
void cuda_tune_process(void);

// 0, with the reason, if there is no driver or no GPU.
int cuda_device_count(Error *error);

// As its maker calls it, or empty if that cannot be found.
void cuda_device_name(int device, char *name, size_t size);

// Starts CUDA on that device alone, which takes a while: do other work meanwhile.
// Any thread may use the screen afterwards. Its errors are ERROR_DEVICE.
Screen *cuda_screen_create(const CudaOptions *options, Error *error);
