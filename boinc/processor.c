#include "boinc/processor.h"

#include <math.h>
#include <string.h>

#include "client/cpu/cpu_screen.h"
#include "gpu/cuda_screen.h"

// Returns the client's value if it has one.
static int overrule(int granted, int asked, const char *flag, Log log) {
    if (granted < 0) return asked;
    if (asked != NOT_GIVEN && asked != granted)
        log_line(log, "warning: ignoring --%s %d, since the client says %d", flag, asked, granted);
    return granted;
}

static Screen *open_cpu(const Session *session, const Flags *flags, Log log, Error *error) {
    double cpus = session->assignment.cpus;
    int threads =
        overrule(cpus >= 1 ? (int)fmin(cpus, MOST_THREADS) : NOT_GIVEN, flags->threads, "nthreads", log);
    return cpu_screen_create(&(CpuOptions){.threads = threads == NOT_GIVEN ? 1 : threads}, error);
}

static Screen *open_gpu(int device, Error *error) {
    return cuda_screen_create(&(CudaOptions){.device = device}, error);
}

static Screen *open_assigned(const Session *session, const Flags *flags, Log log, Error *error) {
    const char *maker = session->assignment.gpu_type;
    int device = overrule(session->assignment.device, flags->device, "device", log);
    if (device == NOT_GIVEN) return open_cpu(session, flags, log, error);
    // Each maker's cards are numbered from 0, so this number would mean another card to CUDA.
    if (*maker && strcmp(maker, "NVIDIA") != 0) {
        error_set(error, ERROR_DEVICE, "the client assigned a GPU of type %s, and this program needs NVIDIA",
                  maker);
        return NULL;
    }
    Screen *screen = open_gpu(device, error);
    if (!screen) error_prefix(error, "cannot use GPU %d", device);
    return screen;
}

// Benchmark scripts pass --device to programs of any kind.
static Screen *open_any(const Session *session, const Flags *flags, Log log, Error *error) {
    Error why;
    bool named = flags->device != NOT_GIVEN, present = cuda_device_count(&why) > 0;
    if (named && present) return open_gpu(flags->device, error);
    Screen *screen = present ? open_gpu(0, &why) : NULL;
    if (screen) return screen;
    if (named || cuda_is_built()) log_line(log, "warning: no usable GPU: %s", why.message);
    return open_cpu(session, flags, log, error);
}

Screen *processor_open(const Session *session, const Flags *flags, Log log, Error *error) {
    if (session->attached) return open_assigned(session, flags, log, error);
    bool wants_cpu = flags->threads != NOT_GIVEN && flags->device == NOT_GIVEN;
    return wants_cpu ? open_cpu(session, flags, log, error) : open_any(session, flags, log, error);
}
