// How much arithmetic a search takes, for progress, estimates and benchmarks.
#pragma once

#include "client/plan.h"

typedef enum {
    STAGE_SPECTRA,          // de-chirp, FFT, power, spikes: 5 log2(L) operations a sample
    STAGE_AUTOCORRELATIONS, // half of that
    STAGE_GAUSSIANS,        // one operation for each power read
    STAGE_TRIPLETS,         // likewise
    STAGE_PULSES,           // additions
    STAGE_COUNT
} Stage;

// A number for each stage: operations, seconds, or seconds an operation.
typedef struct {
    double of[STAGE_COUNT];
} ByStage;

const char *stage_name(Stage stage);

ByStage pair_operations(const Plan *plan, Pair pair);
ByStage plan_operations(const Plan *plan);

// The sum over the stages of operations * weights.
double weighted_work(ByStage operations, ByStage weights);
