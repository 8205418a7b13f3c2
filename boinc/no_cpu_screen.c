// Takes the CPU screen's place in the CUDA package, whose tasks are all given a GPU.
#include "client/cpu/cpu_screen.h"

Screen *cpu_screen_create(const CpuOptions *options, Error *error) {
    (void)options;
    error_set(error, ERROR_DEVICE, "this program needs an NVIDIA GPU; for the CPU there is another package");
    return NULL;
}
