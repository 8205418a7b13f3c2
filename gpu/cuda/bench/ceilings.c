#include <math.h>

#include "gpu/cuda/bench/kernels.h"
#include "gpu/cuda/cuda_device.h"
#include "gpu/cuda_bench.h"

enum { TRIALS = 5, OUTSIDE_CACHE_BYTES = 256 << 20 };

static bool best_rate(Queue *queue, Load load, DeviceAddress memory, size_t bytes, double *rate,
                      Error *error) {
    unsigned multiprocessors = ((CudaDevice *)queue->device)->capacity.multiprocessors;
    *rate = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        // The first launch keeps the device busy while the timed one is queued.
        double amount = 0;
        ByStage seconds = {0};
        for (int timed = 0; timed < 2; timed++) {
            if (!cuda_launched(
                    launch_load(load, pointer_to(memory), bytes, multiprocessors, &amount, stream_of(queue)),
                    error))
                return false;
            queue_lap(queue, timed ? STAGE_SPECTRA : STAGE_COUNT);
        }
        if (!queue_wait(queue, error) || !queue_read_laps(queue, &seconds, error)) return false;
        *rate = fmax(*rate, amount / seconds.of[STAGE_SPECTRA]);
    }
    return true;
}

static bool measure(Queue *queue, const DeviceBuffer *zeros, Ceilings *ceilings, Error *error) {
    size_t inside_cache = (size_t)1 << ilogb((double)queue->device->usual_slice_bytes);
    queue->timed = true;
    queue_clear(queue, zeros->start, zeros->bytes);
    return best_rate(queue, LOAD_GLOBAL, zeros->start, zeros->bytes, &ceilings->memory, error) &&
           best_rate(queue, LOAD_GLOBAL, zeros->start, inside_cache, &ceilings->cache, error) &&
           best_rate(queue, LOAD_SHARED, zeros->start, 0, &ceilings->shared, error) &&
           best_rate(queue, LOAD_SINGLE, zeros->start, 0, &ceilings->single_flops, error) &&
           best_rate(queue, LOAD_HALF, zeros->start, 0, &ceilings->half_flops, error);
}

bool cuda_measure_ceilings(int number, Ceilings *ceilings, Error *error) {
    CudaDevice *cuda = cuda_device_open(&(CudaOptions){.device = number}, error);
    if (!cuda) return false;
    Device *device = &cuda->device;
    *ceilings = (Ceilings){.l2_bytes = cuda->l2_bytes};
    DeviceBuffer zeros = {0};
    Queue *queue = queue_open(device, error);
    bool measured = queue && buffer_reserve(device, &zeros, OUTSIDE_CACHE_BYTES, error) &&
                    measure(queue, &zeros, ceilings, error);
    buffer_release(device, &zeros);
    queue_close(queue);
    device->methods->close(device);
    return measured;
}
