// Takes the CUDA screen's place in a test build of the application: two "GPUs", made of the CPU screen, that
// fail on demand. MOCK_FAULT names the fault, which strikes MOCK_FAULT_TIMES stripes (default: all) from pair
// MOCK_FAULT_PAIR on.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

#include "base/memory.h"
#include "client/cpu/cpu_screen.h"
#include "gpu/cuda_screen.h"

enum { MOCK_DEVICES = 2 };

typedef struct {
    Screen base;
    Screen *cpu;
    Stripe stripe; // the one in flight
    const Plan *plan;
    long first_faulty_pair, faults_left;
} MockGpu;

static bool fault_is(const char *name) {
    const char *fault = getenv("MOCK_FAULT");
    return fault && strcmp(fault, name) == 0;
}

static long number_from_environment(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static bool load(Screen *screen, const Prepared *prepared, StopToken stop_token, Error *error) {
    MockGpu *gpu = (MockGpu *)screen;
    if (fault_is("full")) return FAIL(error, ERROR_DEVICE, "the mock GPU is out of memory");
    gpu->plan = &prepared->plan;
    bool loaded = gpu->cpu->load(gpu->cpu, prepared, stop_token, error);
    screen->costs = gpu->cpu->costs;
    return loaded;
}

static bool submit(Screen *screen, const Stripe *stripe, Error *error) {
    MockGpu *gpu = (MockGpu *)screen;
    gpu->stripe = *stripe;
    return gpu->cpu->submit(gpu->cpu, stripe, error);
}

// Puts a strong spike, at a place that the plan does have, instead of what was found.
static bool invent_peak(const MockGpu *gpu, StripeOutput *output, Error *error) {
    uint32_t pair = gpu->stripe.first_pair, last = pair + gpu->stripe.pair_count - 1;
    while (pair < last && !gpu->plan->lengths[gpu->plan->pairs[pair].log_length].spikes) pair++;
    Proposal peak = {
        {SPIKE, pair, 0, 0, 0}, .value = 99, .slack = 0.02F, .ceiling = 99.02F, .may_report = true};
    output->proposals.count = 0;
    return proposals_append(&output->proposals, &peak, 1, error);
}

static void blank(const MockGpu *gpu, StripeOutput *output, float value) {
    output->proposals.count = 0;
    output->probed_power = value;
    for (uint32_t i = 0; i < gpu->stripe.pair_count; i++) output->mean_power[i] = value;
}

// Each of the last three leaves all but one of the search's checks satisfied.
static bool spoil(const MockGpu *gpu, StripeOutput *output, Error *error) {
    if (fault_is("lost")) return FAIL(error, ERROR_DEVICE, "the mock GPU has fallen off the bus");
    if (fault_is("hung")) {
        fputs("the mock GPU hangs\n", stderr);
        sleep(3600);
    }
    if (fault_is("zeros")) blank(gpu, output, 0);
    if (fault_is("nan")) blank(gpu, output, NAN);
    if (fault_is("one-dark-pair")) output->mean_power[gpu->stripe.pair_count - 1] = 0;
    if (fault_is("wrong-bins")) output->probed_power += 1;
    return !fault_is("false-peaks") || invent_peak(gpu, output, error);
}

static bool collect(Screen *screen, StripeOutput *output, Error *error) {
    MockGpu *gpu = (MockGpu *)screen;
    if (!gpu->cpu->collect(gpu->cpu, output, error)) return false;
    bool reached = (int64_t)gpu->stripe.first_pair >= gpu->first_faulty_pair;
    if (output->status != STRIPE_SCREENED || !reached || gpu->faults_left == 0) return true;
    gpu->faults_left--;
    return spoil(gpu, output, error);
}

static bool sum_tracks(Screen *screen, const TrackPass *pass, StopToken stop_token, TreeTracks *tracks,
                       Error *error) {
    Screen *cpu = ((MockGpu *)screen)->cpu;
    return cpu->sum_tracks(cpu, pass, stop_token, tracks, error);
}

static void unload(Screen *screen) {
    Screen *cpu = ((MockGpu *)screen)->cpu;
    cpu->unload(cpu);
}

static void destroy(Screen *screen) {
    Screen *cpu = ((MockGpu *)screen)->cpu;
    if (cpu) cpu->destroy(cpu);
    fprintf(stderr, "%s is released\n", screen->name);
    free(screen);
}

bool cuda_is_built(void) {
    return true;
}

void cuda_tune_process(void) {}

int cuda_device_count(Error *error) {
    (void)error;
    return MOCK_DEVICES;
}

void cuda_device_name(int device, char *name, size_t size) {
    snprintf(name, size, "mock GPU %d", device);
}

Screen *cuda_screen_create(const CudaOptions *options, Error *error) {
    if (options->device >= MOCK_DEVICES) {
        error_set(error, ERROR_DEVICE, "there is no such mock GPU");
        return NULL;
    }
    MockGpu *gpu = allocate(1, sizeof *gpu, error);
    if (!gpu) return NULL;
    // Short stripes give even a small workunit many checkpoints.
    gpu->base = (Screen){.depth = 1,
                         .stripe_seconds = 0.005,
                         .load = load,
                         .submit = submit,
                         .collect = collect,
                         .unload = unload,
                         .sum_tracks = sum_tracks,
                         .destroy = destroy};
    cuda_device_name(options->device, gpu->base.name, sizeof gpu->base.name);
    fprintf(stderr, "%s is opened\n", gpu->base.name);
    gpu->first_faulty_pair = number_from_environment("MOCK_FAULT_PAIR", 0);
    gpu->faults_left = number_from_environment("MOCK_FAULT_TIMES", -1);
    gpu->cpu = cpu_screen_create(&(CpuOptions){.threads = 1}, error);
    if (gpu->cpu) return &gpu->base;
    destroy(&gpu->base);
    return NULL;
}

#ifdef __linux__
// The fault "clock" reads the time of day an hour fast, as if it were set back just after every reading.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, struct timespec *now) {
    int status = (int)syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_REALTIME && fault_is("clock")) now->tv_sec += 3600;
    return status;
}
#endif
