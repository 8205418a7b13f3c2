// The measurements of `starsift bench` that need to reach inside the CUDA screen.
#pragma once

#include "client/prepared.h"
#include "client/work.h"

// What a device can do at best, in bytes or floating-point operations a second.
typedef struct {
    double memory, cache, shared, single_flops, half_flops;
    size_t l2_bytes;
    bool fused; // which path the floors are for; set by the caller
} Ceilings;

bool cuda_measure_ceilings(int device, Ceilings *ceilings, Error *error);

// The least time that a stage could take, and the ceiling that sets it.
typedef struct {
    double seconds;
    const char *ceiling;
} StageFloor;

StageFloor cuda_stage_floor(const Prepared *prepared, Stage stage, const Ceilings *ceilings);

// Power spectrum, sum and peak of transformed points: 3 + 1 + 1 operations and 8 bytes for each.
enum { POWER_FLOPS = 5, POWER_BYTES = 8 };

typedef struct {
    uint32_t log_length;
    bool baseline; // separate kernels, a serial scan and everything read back, in place of ours
    bool crowded;  // a proposal in every spectrum, in place of none
} PowerTrial;

typedef struct {
    double points_a_second;
    double ulps; // the worst error of any spectrum's peak over its mean
} PowerFigures;

// Fails if the answers are wrong.
bool cuda_time_powers(int device, PowerTrial trial, PowerFigures *figures, Error *error);
