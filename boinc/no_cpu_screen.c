// Takes the CPU screen's place in the CUDA package, which so stays clear of FFTW, whose licence cuFFT's does
// not suit.
#include "client/cpu/cpu_screen.h"

Screen *cpu_screen_create(const CpuOptions *options, Error *error) {
    (void)options;
    error_set(error, ERROR_DEVICE, "this program needs an NVIDIA GPU; for the CPU there is another package");
    return NULL;
}
