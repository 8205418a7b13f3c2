#include "gpu/cuda_screen.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "gpu/track.h"

enum { PORTABLE_SHARED_BYTES = 64 << 10, FUSED_TRACKS = 3, PORTABLE_TRACKS = 2 };

// With CUDA's own half a gibibyte, this keeps a usual workunit under one.
static const size_t USUAL_BUDGET = 400 << 20;
// Left free for CUDA's kernels and for the desktop.
static const size_t HEADROOM = 64 << 20;

// Measured on an H100.
static const ByStage FUSED_COSTS = {{4e-14, 2.3e-14, 1.2e-12, 8e-13, 7e-14}};
static const ByStage PORTABLE_COSTS = {{2.7e-13, 3.4e-13, 3e-12, 1.5e-12, 2.5e-13}};

typedef struct {
    Screen screen;
    CudaOptions options;
    Pipeline pipeline;
    Track tracks[MAX_STRIPES_IN_FLIGHT];
    int oldest, in_flight;
} CudaScreen;

static bool find_budget(const CudaScreen *cuda, size_t *budget, Error *error) {
    size_t free_bytes, all_bytes, least = pipeline_least_arena(&cuda->pipeline) + TRACK_BYTES;
    if (!cuda_ok(cudaMemGetInfo(&free_bytes, &all_bytes), "asking about free memory", error)) return false;
    for (int i = 0; i < MAX_STRIPES_IN_FLIGHT; i++)
        if (cuda->tracks[i].workspace.arena.bytes)
            free_bytes += cuda->tracks[i].workspace.arena.bytes + TRACK_BYTES;

    size_t allowed = cuda->options.memory_budget ? cuda->options.memory_budget : USUAL_BUDGET;
    size_t resident = resident_bytes(&cuda->pipeline.resident);
    allowed = allowed > resident ? allowed - resident : 0;
    if (!cuda->options.memory_budget && allowed < least) allowed = least; // an unusually long workunit
    free_bytes = free_bytes > HEADROOM ? free_bytes - HEADROOM : 0;
    *budget = allowed < free_bytes ? allowed : free_bytes;
    return true;
}

// The slice shrinks to fit the memory.
static bool fit_slice(CudaScreen *cuda, size_t *budget, Error *error) {
    Pipeline *pipeline = &cuda->pipeline;
    pipeline->slice_bytes =
        cuda->options.slice_bytes ? cuda->options.slice_bytes : usual_slice_bytes(&pipeline->device);
    if (!find_budget(cuda, budget, error)) return false;
    while (pipeline_least_arena(pipeline) + TRACK_BYTES > *budget && pipeline->slice_bytes > 0)
        pipeline->slice_bytes /= 2;
    size_t least = pipeline_least_arena(pipeline) + TRACK_BYTES;
    if (least <= *budget) return true;
    return FAIL(error, ERROR_DEVICE, "%s is too full: %zu MiB more of its memory are needed",
                cuda->screen.name, ((least - *budget) >> 20) + 1);
}

static bool prepare_tracks(CudaScreen *cuda, Error *error) {
    size_t budget;
    if (!fit_slice(cuda, &budget, error)) return false;
    // Stages can be timed only while one stream has the device to itself.
    size_t tracks = cuda->screen.profiling ? 1 : cuda->pipeline.fused ? FUSED_TRACKS : PORTABLE_TRACKS;
    size_t least = pipeline_least_arena(&cuda->pipeline) + TRACK_BYTES;
    if (tracks > budget / least) tracks = budget / least;
    cuda->screen.depth = (int)tracks;
    for (size_t i = tracks; i < MAX_STRIPES_IN_FLIGHT; i++) track_release(&cuda->tracks[i]);
    for (size_t i = 0; i < tracks; i++) {
        if (!track_prepare(&cuda->tracks[i], &cuda->pipeline, budget / tracks - TRACK_BYTES, error))
            return false;
        cuda->tracks[i].workspace.watch.running = cuda->screen.profiling;
    }
    return true;
}

static bool cuda_load(Screen *screen, const Prepared *prepared, StopToken stop_token, Error *error) {
    (void)stop_token; // a stripe is over in a few hundredths of a second
    CudaScreen *cuda = (CudaScreen *)screen;
    Pipeline *pipeline = &cuda->pipeline;
    cuda->oldest = cuda->in_flight = 0;
    return device_enter(&pipeline->device, error) && workspace_open(&cuda->tracks[0].workspace, error) &&
           resident_load(&pipeline->resident, prepared, &pipeline->device, cuda->tracks[0].workspace.stream,
                         error) &&
           prepare_tracks(cuda, error);
}

static bool cuda_submit(Screen *screen, const Stripe *stripe, Error *error) {
    CudaScreen *cuda = (CudaScreen *)screen;
    return track_start(&cuda->tracks[(cuda->oldest + cuda->in_flight++) % screen->depth], &cuda->pipeline,
                       stripe, error);
}

static bool cuda_collect(Screen *screen, StripeOutput *output, Error *error) {
    CudaScreen *cuda = (CudaScreen *)screen;
    Track *track = &cuda->tracks[cuda->oldest];
    cuda->oldest = (cuda->oldest + 1) % screen->depth;
    cuda->in_flight--;
    return track_finish(track, &cuda->pipeline, output, error) &&
           stopwatch_read(&track->workspace.watch, &screen->seconds, error);
}

static void cuda_unload(Screen *screen) {
    CudaScreen *cuda = (CudaScreen *)screen;
    for (int i = 0; i < MAX_STRIPES_IN_FLIGHT; i++) {
        cudaStream_t stream = cuda->tracks[i].workspace.stream;
        if (stream) cuda_let_go(cudaStreamSynchronize(stream));
    }
    cuda->in_flight = 0;
}

static void cuda_destroy(Screen *screen) {
    CudaScreen *cuda = (CudaScreen *)screen;
    cuda_let_go(cudaSetDevice(cuda->pipeline.device.number));
    for (int i = 0; i < MAX_STRIPES_IN_FLIGHT; i++) track_release(&cuda->tracks[i]);
    resident_release(&cuda->pipeline.resident);
    cufft_plans_destroy(cuda->pipeline.cufft);
    free(cuda);
}

void cuda_tune_process(void) {
    // CUDA starts sooner with no more queues than there are tracks.
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "3", 0);
}

Screen *cuda_screen_create(const CudaOptions *options, Error *error) {
    Device device;
    if (!device_open(options->device, &device, error)) return NULL;
    CudaScreen *cuda = allocate(1, sizeof *cuda, error);
    if (!cuda) return NULL;
    size_t shared_bytes = options->portable ? PORTABLE_SHARED_BYTES : options->shared_bytes;
    if (shared_bytes && shared_bytes < device.shared_bytes) device.shared_bytes = shared_bytes;
    bool fused = device_can_fuse(&device);
    cuda->options = *options;
    cuda->pipeline.device = device;
    cuda->pipeline.fused = fused;
    cuda->screen = (Screen){
        .on_gpu = true,
        .gpu = device.number,
        .depth = 1,
        .stripe_seconds = 0.025,
        .settle_seconds = 0.1,
        .costs = fused ? FUSED_COSTS : PORTABLE_COSTS,
        .load = cuda_load,
        .submit = cuda_submit,
        .collect = cuda_collect,
        .unload = cuda_unload,
        .destroy = cuda_destroy,
    };
    snprintf(cuda->screen.name, sizeof cuda->screen.name, "CUDA device %d (%.80s, %s path)", device.number,
             device.name, fused ? "fused" : "portable");
    return &cuda->screen;
}
