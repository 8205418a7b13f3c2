// The OpenCL screen. In a build without OpenCL's header these functions exist and say so.
// Devices of all platforms share one numbering, in which the GPUs come first.
#pragma once

#include "client/screen.h"

typedef struct {
    int device;
    const char *cache_folder; // for compiled kernels; NULL: the user's cache
    double patience;          // seconds without an answer after which the device counts as hung; 0: a minute
} OpenclOptions;

bool opencl_is_built(void);

// 0, with the reason, if there is no library or no device.
int opencl_device_count(Error *error);

// Names a device for people, and returns whether it is a GPU.
bool opencl_device_describe(int device, char *name, size_t room);

// The device that a BOINC client means by its gpu_type and gpu_opencl_dev_index, or -1 with the reason.
int opencl_assigned_device(const char *gpu_type, int index, Error *error);

// Compiles the kernels, or reads them from the cache, and puts the device through its self-test. That may
// take seconds. Any one thread may use the screen afterwards.
Screen *opencl_screen_create(const OpenclOptions *options, Error *error);
