// The list of back ends: the ways of making a screen. A new one costs its own files and a row here.
#pragma once

#include "client/screen.h"

// In the order in which `auto` tries them.
typedef enum { BACKEND_AUTO, BACKEND_CUDA, BACKEND_OPENCL, BACKEND_CPU, BACKEND_END } BackendId;
#define BACKEND_NAMES "auto|cuda|opencl|cpu"

// The GPU that a BOINC client gives a task.
typedef struct {
    const char *maker; // "NVIDIA", "ATI", "intel_gpu" or OpenCL's name for the vendor; "" if unknown
    int number;        // among that maker's cards
    int opencl_number; // the same as OpenCL counts them
} AssignedGpu;

// All zeros takes the first usable GPU, or else every core.
typedef struct {
    int backend;         // a BackendId
    const char *devices; // "all", or numbers with commas between. The CPU is device 0 of its back end.
    const AssignedGpu *assigned; // then that device is opened, or none
    long threads;
    const char *cpu_level;
    bool portable;
    const char *cache_folder; // for compiled kernels; NULL takes the user's
} ScreenChoice;

typedef struct {
    char text[128];
} DeviceName;

typedef struct {
    const char *name;
    bool (*is_built)(void);
    // Devices are numbered from 0, and GPUs come first. With none, it gives the reason.
    int (*count_devices)(bool gpus_only, Error *why);
    DeviceName (*name_device)(int device);
    // The device's number, or -1 with the reason. NULL if the back end drives no GPU.
    int (*find_assigned)(const AssignedGpu *gpu, Error *why);
    Screen *(*open)(int device, const ScreenChoice *choice, Error *error);
    int searches_to_fill; // how many at a time keep a device busy while the host judges
} Backend;

// There is no row for BACKEND_AUTO.
extern const Backend BACKENDS[BACKEND_END];

// Sets the environment that drivers read as they start. Call it before making any thread.
void backends_tune_process(void);

bool a_gpu_backend_is_built(void);
