#include "gpu/gpu_screen.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "gpu/stream.h"
#include "gpu/track_sums.h"

// With a driver's own half a gibibyte, this keeps a usual workunit under one.
static const size_t USUAL_BUDGET = 400 << 20;
// Left free for the driver's kernels and for the desktop.
static const size_t HEADROOM = 64 << 20;

typedef struct {
    Screen screen;
    Device *device;
    size_t memory_budget;
    Resident resident;
    Stream streams[MAX_STRIPES_IN_FLIGHT];
    int oldest, in_flight;
    Bars raised; // by the stripes that have been collected since the screen was last idle
} GpuScreen;

static size_t least_stream_bytes(const GpuScreen *gpu) {
    return pipeline_arena_range(&gpu->resident).least + STREAM_BYTES;
}

// What the streams may take, with what they hold already.
static bool find_budget(const GpuScreen *gpu, size_t *budget, Error *error) {
    size_t free_bytes;
    if (!gpu->device->methods->free_bytes(gpu->device, &free_bytes, error)) return false;
    for (int i = 0; i < MAX_STRIPES_IN_FLIGHT; i++)
        if (gpu->streams[i].workspace.arena.bytes)
            free_bytes += gpu->streams[i].workspace.arena.bytes + STREAM_BYTES;

    size_t allowed = gpu->memory_budget ? gpu->memory_budget : USUAL_BUDGET;
    allowed -= MIN(allowed, resident_bytes(&gpu->resident));
    // An unusually long workunit may take more.
    if (!gpu->memory_budget && allowed < least_stream_bytes(gpu)) allowed = least_stream_bytes(gpu);
    *budget = MIN(allowed, free_bytes - MIN(free_bytes, HEADROOM));
    return true;
}

// The slice shrinks to fit the memory.
static bool fit_slice(GpuScreen *gpu, size_t *budget, Error *error) {
    Device *device = gpu->device;
    device->slice_bytes = device->usual_slice_bytes;
    if (!find_budget(gpu, budget, error)) return false;
    size_t room = MIN(*budget, device->largest_buffer);
    while (least_stream_bytes(gpu) > room && device->slice_bytes > 0) device->slice_bytes /= 2;
    return least_stream_bytes(gpu) <= room ||
           FAIL(error, ERROR_DEVICE, "%s is too full: %zu MiB more of its memory are needed", device->name,
                ((least_stream_bytes(gpu) - room) >> 20) + 1);
}

// Freeing memory stalls the whole device, so an arena is kept for as long as it is within the budget.
static bool prepare_streams(GpuScreen *gpu, Error *error) {
    size_t budget;
    if (!fit_slice(gpu, &budget, error)) return false;
    ArenaRange range = pipeline_arena_range(&gpu->resident);
    // Stages can be timed only while one queue has the device to itself.
    size_t streams =
        MIN(gpu->screen.profiling ? 1 : (size_t)gpu->device->queues, budget / (range.least + STREAM_BYTES));
    size_t allowed = MIN(budget / streams - STREAM_BYTES, gpu->device->largest_buffer);
    gpu->screen.depth = (int)streams;
    for (size_t i = streams; i < MAX_STRIPES_IN_FLIGHT; i++) stream_close(&gpu->streams[i]);
    for (size_t i = 0; i < streams; i++)
        if (gpu->streams[i].workspace.arena.bytes > allowed)
            buffer_release(gpu->device, &gpu->streams[i].workspace.arena);
    for (size_t i = 0; i < streams; i++) {
        if (!stream_prepare(&gpu->streams[i], &gpu->resident, MIN(allowed, range.most), error)) return false;
        gpu->streams[i].workspace.queue->timed = gpu->screen.profiling;
    }
    return true;
}

static double gpu_pair_seconds(const Screen *screen, const Plan *plan, Pair pair) {
    // Of a pair's own cost. In half precision that is so low that bounding the lags is a larger share of it.
    static const double SHARED_COST = 0.15, SHARED_LAGS_IN_HALF = 0.4;
    const Device *device = ((const GpuScreen *)screen)->device;
    const LengthPlan *at = &plan->lengths[pair.log_length];
    const bool in_half = runs_in_half(device, at, false);
    const double own = weighted_work(pair_operations(plan, pair), screen->costs);
    if (!may_share(device, at, in_half)) return own;
    return own * (in_half && at->autocorrelations ? SHARED_LAGS_IN_HALF : SHARED_COST);
}

static bool gpu_load(Screen *screen, const Prepared *prepared, StopToken stop_token, Error *error) {
    (void)stop_token; // a stripe is over in a few hundredths of a second
    GpuScreen *gpu = (GpuScreen *)screen;
    gpu->oldest = gpu->in_flight = 0;
    return gpu->device->methods->enter(gpu->device, error) &&
           stream_open(&gpu->streams[0], gpu->device, error) &&
           resident_load(&gpu->resident, prepared, gpu->streams[0].workspace.queue, error) &&
           prepare_streams(gpu, error);
}

static bool gpu_submit(Screen *screen, const Stripe *stripe, Error *error) {
    GpuScreen *gpu = (GpuScreen *)screen;
    // A search that goes back empties the screen first, and may take back what was raised.
    if (gpu->in_flight == 0) gpu->raised = (Bars){0};
    Stream *stream = &gpu->streams[(gpu->oldest + gpu->in_flight++) % screen->depth];
    return stream_start(stream, &gpu->resident, stripe, error);
}

static bool gpu_collect(Screen *screen, StripeOutput *output, Error *error) {
    GpuScreen *gpu = (GpuScreen *)screen;
    Stream *stream = &gpu->streams[gpu->oldest];
    gpu->oldest = (gpu->oldest + 1) % screen->depth;
    gpu->in_flight--;
    if (!stream_finish(stream, &gpu->resident, gpu->raised, output, error)) return false;
    if (output->status == STRIPE_SCREENED) {
        gpu->raised.spike = fmaxf(gpu->raised.spike, output->raised.spike);
        gpu->raised.autocorrelation = fmaxf(gpu->raised.autocorrelation, output->raised.autocorrelation);
    }
    return queue_read_laps(stream->workspace.queue, &screen->seconds, error);
}

static void gpu_unload(Screen *screen) {
    GpuScreen *gpu = (GpuScreen *)screen;
    for (int i = 0; i < MAX_STRIPES_IN_FLIGHT; i++) {
        Queue *queue = gpu->streams[i].workspace.queue;
        if (!queue) continue;
        queue->failed = false;
        (void)queue_wait(queue, &(Error){0}); // a lost device says so again at its next use
    }
    gpu->in_flight = 0;
}

// The tracks borrow the first stream's arena, which a later load cuts back if it is over the budget.
static bool gpu_sum_tracks(Screen *screen, const TrackPass *pass, StopToken stop_token, TreeTracks *tracks,
                           Error *error) {
    GpuScreen *gpu = (GpuScreen *)screen;
    Stream *stream = &gpu->streams[0];
    return gpu->device->methods->enter(gpu->device, error) && stream_open(stream, gpu->device, error) &&
           queue_track_sums(stream->workspace.queue, &stream->workspace.arena, pass, stop_token, tracks,
                            error);
}

static void gpu_destroy(Screen *screen) {
    GpuScreen *gpu = (GpuScreen *)screen;
    (void)gpu->device->methods->enter(gpu->device, &(Error){0});
    for (int i = 0; i < MAX_STRIPES_IN_FLIGHT; i++) stream_close(&gpu->streams[i]);
    resident_release(&gpu->resident);
    gpu->device->methods->close(gpu->device);
    free(gpu);
}

Screen *gpu_screen_create(Device *device, size_t memory_budget, Error *error) {
    GpuScreen *gpu = allocate(1, sizeof *gpu, error);
    if (!gpu) {
        device->methods->close(device);
        return NULL;
    }
    gpu->device = gpu->resident.device = device;
    gpu->memory_budget = memory_budget;
    gpu->screen = (Screen){
        .on_gpu = true,
        .gpu = device->number,
        .depth = 1,
        .stripe_seconds = 0.025,
        .settle_seconds = 0.3,
        .costs = device->costs,
        .pair_seconds = gpu_pair_seconds,
        .load = gpu_load,
        .submit = gpu_submit,
        .collect = gpu_collect,
        .unload = gpu_unload,
        .sum_tracks = gpu_sum_tracks,
        .destroy = gpu_destroy,
    };
    snprintf(gpu->screen.name, sizeof gpu->screen.name, "%s", device->name);
    return &gpu->screen;
}
