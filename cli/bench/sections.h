// The parts of the benchmark. Each checks what it is about to time, and adds tables to the sheet.
#pragma once

#include "cli/bench/sheet.h"
#include "client/screen.h"
#include "gpu/cuda_bench.h"

bool bench_ceilings(int device, Ceilings *ceilings, json_t *sheet, Error *error);
bool bench_powers(int device, json_t *sheet, Error *error);
bool bench_slices(int device, const Ceilings *ceilings, json_t *sheet, Error *error);

typedef struct {
    Screen *screen;
    uint32_t sample_count;
    double drift_limit;
    const Ceilings *ceilings; // CUDA's, or NULL; the CPU is held against FFTW instead
} WorkunitBench;

bool bench_workunits(const WorkunitBench *bench, json_t *sheet, Error *error);
bool bench_tracks(const WorkunitBench *bench, json_t *sheet, Error *error);
