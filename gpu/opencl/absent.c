// Takes the OpenCL screen's place in a build without OpenCL's header.
#include <stdio.h>

#include "gpu/opencl/opencl_screen.h"

bool opencl_is_built(void) {
    return false;
}

int opencl_device_count(Error *error) {
    error_set(error, ERROR_DEVICE, "this program was built without OpenCL");
    return 0;
}

bool opencl_device_describe(int device, char *name, size_t room) {
    snprintf(name, room, "no device %d", device);
    return false;
}

int opencl_assigned_device(const char *gpu_type, int index, Error *error) {
    (void)gpu_type, (void)index;
    opencl_device_count(error);
    return -1;
}

Screen *opencl_screen_create(const OpenclOptions *options, Error *error) {
    (void)options;
    opencl_device_count(error);
    return NULL;
}
