// What each stage must move and compute, whatever its kernels' quality.
#include "client/plan.h"
#include "gpu/cuda_bench.h"
#include "gpu/fused_lengths.h"

// Of a fold's additions, the share that needs a load of its own.
static const double FOLD_LOADS = 0.196 / 0.403;

typedef struct {
    double memory, cache, shared; // bytes
} Traffic;

static Traffic pair_traffic(const LengthPlan *at, Stage stage, double operations, bool fused) {
    double points = (double)at->length * at->spectra, power = points * (fused ? 2 : 4), complex = 2 * power;
    double kept = at->gaussians || at->triplets ? power : 0;
    bool passes = at->length > 1U << LOG_LONGEST_IN_BLOCK;
    switch (stage) {
    case STAGE_SPECTRA:
        if (fused)
            return (Traffic){.memory =
                                 kept + (passes ? 2 * complex : 0) + (at->autocorrelations ? power : 0)};
        return (Traffic){.memory = kept, .cache = complex * (passes ? 7 : 5)};
    case STAGE_AUTOCORRELATIONS: return fused ? (Traffic){.memory = power} : (Traffic){.cache = 4 * power};
    case STAGE_PULSES: return (Traffic){.shared = operations * FOLD_LOADS * power / points};
    default: return (Traffic){.memory = power};
    }
}

StageFloor cuda_stage_floor(const Plan *plan, Stage stage, const Ceilings *ceilings, bool fused) {
    enum { ARITHMETIC, MEMORY, CACHE, SHARED, KINDS };
    static const char *const names[KINDS] = {"arithmetic", "memory", "L2 cache", "shared memory"};
    double bound_by[KINDS] = {0}, total = 0;
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        const LengthPlan *at = &plan->lengths[log_length];
        double operations =
            pair_operations(plan, (Pair){.log_length = (uint8_t)log_length, .pulses = true}).of[stage];
        if (operations == 0) continue;
        Traffic bytes = pair_traffic(at, stage, operations, fused);
        double seconds[KINDS] = {operations / (fused ? ceilings->half_flops : ceilings->single_flops),
                                 bytes.memory / ceilings->memory, bytes.cache / ceilings->cache,
                                 bytes.shared / ceilings->shared};
        int binding = 0;
        for (int kind = 1; kind < KINDS; kind++) binding = seconds[kind] > seconds[binding] ? kind : binding;
        double least =
            seconds[binding] * (double)(stage == STAGE_PULSES ? at->pulse_pair_count : at->pair_count);
        bound_by[binding] += least;
        total += least;
    }
    int mostly = 0;
    for (int kind = 1; kind < KINDS; kind++) mostly = bound_by[kind] > bound_by[mostly] ? kind : mostly;
    return (StageFloor){total, names[mostly]};
}
