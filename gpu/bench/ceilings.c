#include <math.h>

#include "gpu/bench/kernels.h"
#include "gpu/cuda_bench.h"
#include "gpu/pipeline.h"

enum { TRIALS = 5, OUTSIDE_CACHE_BYTES = 256 << 20 };

static bool best_rate(const Device *device, Load load, void *memory, size_t bytes, double *rate,
                      Error *error) {
    Stopwatch watch = {.running = true};
    bool timed = true;
    *rate = 0;
    for (int trial = 0; timed && trial < TRIALS; trial++) {
        // The first launch keeps the device busy while the timed one is queued.
        double amount = 0;
        ByStage seconds = {0};
        timed =
            cuda_ok(launch_load(load, memory, bytes, device->multiprocessors, &amount), "measuring", error) &&
            stopwatch_lap(&watch, STAGE_COUNT, NULL, error) &&
            cuda_ok(launch_load(load, memory, bytes, device->multiprocessors, &amount), "measuring", error) &&
            stopwatch_lap(&watch, STAGE_SPECTRA, NULL, error) &&
            cuda_ok(cudaStreamSynchronize(NULL), "measuring", error) &&
            stopwatch_read(&watch, &seconds, error);
        if (timed) *rate = fmax(*rate, amount / seconds.of[STAGE_SPECTRA]);
    }
    stopwatch_free(&watch);
    return timed;
}

bool cuda_measure_ceilings(int number, Ceilings *ceilings, Error *error) {
    Device device;
    if (!device_open(number, &device, error)) return false;
    *ceilings = (Ceilings){.l2_bytes = device.l2_bytes, .fused = device_can_fuse(&device)};
    size_t inside_cache = (size_t)1 << ilogb((double)usual_slice_bytes(&device));
    DeviceBuffer zeros = {0};
    bool measured = device_reserve(&zeros, OUTSIDE_CACHE_BYTES, error) &&
                    cuda_ok(cudaMemset(zeros.memory, 0, zeros.bytes), "clearing memory", error) &&
                    best_rate(&device, LOAD_GLOBAL, zeros.memory, zeros.bytes, &ceilings->memory, error) &&
                    best_rate(&device, LOAD_GLOBAL, zeros.memory, inside_cache, &ceilings->cache, error) &&
                    best_rate(&device, LOAD_SHARED, zeros.memory, 0, &ceilings->shared, error) &&
                    best_rate(&device, LOAD_SINGLE, zeros.memory, 0, &ceilings->single_flops, error) &&
                    best_rate(&device, LOAD_HALF, zeros.memory, 0, &ceilings->half_flops, error);
    device_release(&zeros);
    return measured;
}
