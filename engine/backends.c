#include "engine/backends.h"

#include <stdio.h>
#include <string.h>

#include "client/cpu/cpu_screen.h"
#include "gpu/cuda_screen.h"
#include "gpu/opencl/opencl_screen.h"

static int count_cuda(bool gpus_only, Error *why) {
    (void)gpus_only;
    return cuda_device_count(why);
}

static DeviceName name_cuda(int device) {
    DeviceName name;
    cuda_device_name(device, name.text, sizeof name.text);
    return name;
}

// Each maker's cards are numbered from 0, so another's number would mean the wrong card.
static int find_cuda(const AssignedGpu *gpu, Error *why) {
    if (!*gpu->maker || strcmp(gpu->maker, "NVIDIA") == 0) return gpu->number;
    error_set(why, ERROR_DEVICE, "the client assigned a GPU of type %s, and CUDA needs NVIDIA", gpu->maker);
    return -1;
}

static Screen *open_cuda(int device, const ScreenChoice *choice, Error *error) {
    return cuda_screen_create(&(CudaOptions){.device = device, .portable = choice->portable}, error);
}

static int count_opencl(bool gpus_only, Error *why) {
    int count = opencl_device_count(why), gpus = 0;
    if (count == 0 || !gpus_only) return count;
    DeviceName name;
    while (gpus < count && opencl_device_describe(gpus, name.text, sizeof name.text)) gpus++;
    if (gpus == 0) error_set(why, ERROR_DEVICE, "none of OpenCL's devices is a GPU");
    return gpus;
}

static DeviceName name_opencl(int device) {
    DeviceName name;
    opencl_device_describe(device, name.text, sizeof name.text);
    return name;
}

static int find_opencl(const AssignedGpu *gpu, Error *why) {
    return opencl_assigned_device(gpu->maker, gpu->opencl_number, why);
}

static Screen *open_opencl(int device, const ScreenChoice *choice, Error *error) {
    return opencl_screen_create(&(OpenclOptions){.device = device, .cache_folder = choice->cache_folder},
                                error);
}

static bool cpu_is_built(void) {
    return true;
}

static int count_cpu(bool gpus_only, Error *why) {
    (void)why;
    return !gpus_only;
}

static Screen *open_cpu(int device, const ScreenChoice *choice, Error *error) {
    (void)device;
    return cpu_screen_create(&(CpuOptions){.threads = (int)choice->threads, .level = choice->cpu_level},
                             error);
}

static DeviceName name_cpu(int device) {
    DeviceName name = {"CPU"};
    Error ignored;
    Screen *screen = open_cpu(device, &(ScreenChoice){0}, &ignored);
    if (!screen) return name;
    snprintf(name.text, sizeof name.text, "%s", screen->name);
    screen->destroy(screen);
    return name;
}

const Backend BACKENDS[BACKEND_END] = {
    [BACKEND_CUDA] = {"cuda", cuda_is_built, count_cuda, name_cuda, find_cuda, open_cuda, 4},
    [BACKEND_OPENCL] = {"opencl", opencl_is_built, count_opencl, name_opencl, find_opencl, open_opencl, 2},
    [BACKEND_CPU] = {"cpu", cpu_is_built, count_cpu, name_cpu, NULL, open_cpu, 1},
};

void backends_tune_process(void) {
    cuda_tune_process();
}

bool a_gpu_backend_is_built(void) {
    for (BackendId id = BACKEND_AUTO + 1; id < BACKEND_CPU; id++)
        if (BACKENDS[id].is_built()) return true;
    return false;
}
