// The devices of all OpenCL platforms, and what each says of itself.
#pragma once

#include "gpu/opencl/library.h"

typedef struct {
    cl_platform_id platform;
    cl_device_id id;
    bool is_gpu;
    cl_uint index; // among its platform's GPUs, or its other devices
    char name[128], vendor[128], driver[128], version[128];
    cl_ulong memory_bytes, largest_buffer, cache_bytes, local_bytes;
    size_t most_threads; // of a block
    size_t lanes;        // roughly how many additions it does in one clock cycle
} Card;

// By its number in gpu/opencl/opencl_screen.h.
bool card_find(const Opencl *cl, int number, Card *card, Error *error);

// Whether it has all that the kernels need.
bool card_check(const Card *card, Error *error);
