#include "gpu/stopwatch.h"

#include <stdlib.h>

#include "base/memory.h"

bool stopwatch_lap(Stopwatch *watch, Stage stage, cudaStream_t stream, Error *error) {
    if (!watch->running) return true;
    if (watch->count == watch->created) {
        Lap *laps = reserve(watch->laps, &watch->capacity, watch->count + 1, sizeof *laps, error);
        if (!laps) return false;
        watch->laps = laps;
        if (!cuda_ok(cudaEventCreate(&laps[watch->count].event), "timing", error)) return false;
        watch->created++;
    }
    Lap *lap = &watch->laps[watch->count++];
    lap->stage = stage;
    return cuda_ok(cudaEventRecord(lap->event, stream), "timing", error);
}

bool stopwatch_read(Stopwatch *watch, ByStage *seconds, Error *error) {
    size_t count = watch->count;
    watch->count = 0;
    for (size_t i = 1; i < count; i++) {
        float milliseconds;
        if (!cuda_ok(cudaEventElapsedTime(&milliseconds, watch->laps[i - 1].event, watch->laps[i].event),
                     "timing", error))
            return false;
        if (watch->laps[i].stage < STAGE_COUNT) seconds->of[watch->laps[i].stage] += milliseconds / 1e3;
    }
    return true;
}

void stopwatch_free(Stopwatch *watch) {
    for (size_t i = 0; i < watch->created; i++) cuda_let_go(cudaEventDestroy(watch->laps[i].event));
    free(watch->laps);
    *watch = (Stopwatch){0};
}
