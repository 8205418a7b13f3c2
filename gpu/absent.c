// Takes the CUDA screen's place in a build without the toolkit.
#include "gpu/cuda_screen.h"

bool cuda_is_built(void) {
    return false;
}

int cuda_device_count(Error *error) {
    error_set(error, ERROR_DEVICE, "this program was built without CUDA");
    return 0;
}

Screen *cuda_screen_create(const CudaOptions *options, Error *error) {
    (void)options;
    cuda_device_count(error);
    return NULL;
}
