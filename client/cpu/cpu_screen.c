#include "client/cpu/cpu_screen.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os/threads.h"
#include "base/text.h"
#include "client/cpu/levels.h"
#include "client/cpu/thread_pool.h"
#include "client/tracks/tree.h"

typedef struct {
    Screen screen;
    const Kernels *kernels;
    int threads;
    Setup *setup;
    ThreadPool *pool;
} CpuScreen;

static bool cpu_load(Screen *screen, const Prepared *prepared, StopToken stop_token, Error *error) {
    CpuScreen *cpu = (CpuScreen *)screen;
    cpu->setup = setup_create(prepared, cpu->kernels, error);
    if (cpu->setup) screen->ends_seconds = ends_seconds(cpu->setup->sharing) / cpu->threads;
    cpu->pool =
        cpu->setup ? pool_start(cpu->setup, cpu->threads, stop_token, screen->profiling, error) : NULL;
    return cpu->pool;
}

static double cpu_pair_seconds(const Screen *screen, const Plan *plan, Pair pair) {
    const CpuScreen *cpu = (const CpuScreen *)screen;
    return seconds_a_pair(choose_sharing(plan, cpu->kernels, pair.log_length), pair.pulses) / cpu->threads;
}

static bool cpu_submit(Screen *screen, const Stripe *stripe, Error *error) {
    return pool_submit(((CpuScreen *)screen)->pool, stripe, error);
}

static bool cpu_collect(Screen *screen, StripeOutput *output, Error *error) {
    return pool_collect(((CpuScreen *)screen)->pool, output, &screen->seconds, error);
}

static void cpu_unload(Screen *screen) {
    CpuScreen *cpu = (CpuScreen *)screen;
    pool_stop(cpu->pool);
    setup_destroy(cpu->setup);
    cpu->pool = NULL;
    cpu->setup = NULL;
}

static bool cpu_sum_tracks(Screen *screen, const TrackPass *pass, StopToken stop_token, TreeTracks *tracks,
                           Error *error) {
    const CpuScreen *cpu = (CpuScreen *)screen;
    TreeOptions options = {cpu->threads, (int)(cpu->kernels->lanes * sizeof(float))};
    return tree_sum_pass(pass, options, stop_token, tracks, error);
}

static void cpu_destroy(Screen *screen) {
    cpu_unload(screen);
    free(screen);
}

Screen *cpu_screen_create(const CpuOptions *options, Error *error) {
    const Kernels *kernels = choose_level(options->level, error);
    CpuScreen *cpu = kernels ? allocate(1, sizeof *cpu, error) : NULL;
    if (!cpu) return NULL;
    cpu->kernels = kernels;
    cpu->threads = options->threads > 0 ? options->threads : core_count();
    cpu->screen = (Screen){
        .depth = cpu->threads > 1 ? MAX_STRIPES_IN_FLIGHT : 1,
        .stripe_seconds = 0.2,
        .pair_seconds = cpu_pair_seconds,
        .load = cpu_load,
        .submit = cpu_submit,
        .collect = cpu_collect,
        .unload = cpu_unload,
        .sum_tracks = cpu_sum_tracks,
        .destroy = cpu_destroy,
    };
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        cpu->screen.costs.of[stage] = kernels->costs.of[stage] / cpu->threads;
    }
    snprintf(cpu->screen.name, sizeof cpu->screen.name, "CPU (%d thread%s, %s)", cpu->threads,
             plural(cpu->threads), kernels->name);
    return &cpu->screen;
}
