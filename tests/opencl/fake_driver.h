// An OpenCL library whose devices are what a test says. Its kernels do nothing, and its memory reads as
// zeros.
#pragma once

#include <CL/cl.h>
#include <stdbool.h>

enum { FAKE_PLATFORMS = 4, MOST_FAKE_DEVICES = 8 };

typedef struct {
    int platform;
    cl_device_type type;
    const char *vendor, *name;
} FakeDevice;

typedef struct {
    FakeDevice devices[MOST_FAKE_DEVICES]; // up to the first without a name
    const char *version, *driver_version;
    cl_ulong local_bytes;

    bool refuses_sources, refuses_binaries;
    cl_int event_state; // of every event

    int compiled, loaded; // programs, from sources and from binaries
    int alive;            // objects that have not been released
} FakeDriver;

extern FakeDriver fake;
