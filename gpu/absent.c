// Takes the CUDA screen's place in a build without the toolkit.
#include "gpu/cuda_bench.h"
#include "gpu/cuda_screen.h"

bool cuda_is_built(void) {
    return false;
}

void cuda_tune_process(void) {}

int cuda_device_count(Error *error) {
    error_set(error, ERROR_DEVICE, "this program was built without CUDA");
    return 0;
}

void cuda_device_name(int device, char *name, size_t size) {
    (void)device;
    if (size > 0) *name = '\0';
}

Screen *cuda_screen_create(const CudaOptions *options, Error *error) {
    (void)options;
    cuda_device_count(error);
    return NULL;
}

bool cuda_measure_ceilings(int device, Ceilings *ceilings, Error *error) {
    (void)device, (void)ceilings;
    return cuda_device_count(error) > 0;
}

bool cuda_time_powers(int device, PowerTrial trial, PowerFigures *figures, Error *error) {
    (void)device, (void)trial, (void)figures;
    return cuda_device_count(error) > 0;
}
