// What each stage must move and compute, whatever its kernels' quality.
#include "client/sift/fold_scales.h"
#include "gpu/cuda_bench.h"
#include "gpu/fused_lengths.h"
#include "gpu/sharing.h"

// A segment of n points has n / 8 bundles of folds and 0.403 n^2 additions. Each bundle loads every point
// once, in half precision.
static const double FOLD_BYTES = 2 * (1.0 / 8) / 0.403;

typedef struct {
    double memory, cache, shared; // bytes
} Traffic;

// Such segments are read once for their excess, and hardly ever folded.
static bool is_hinged(const LengthPlan *at) {
    return at->segment_length <= LONGEST_HINGED_SEGMENT;
}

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
    case STAGE_PULSES:
        return is_hinged(at) ? (Traffic){.memory = power} : (Traffic){.shared = operations * FOLD_BYTES};
    default: return (Traffic){.memory = power};
    }
}

// How many transforms of twice the length stand for those of all its pairs. 0 if it shares none.
static double shared_transforms(const Prepared *prepared, const LengthPlan *at, bool fused) {
    if (!is_shareable(at) || (fused && at->length < 1 << LOG_SHORTEST_SHARED_IN_HALF)) return 0;
    Stripe all = {.pair_count = (uint32_t)prepared->plan.pair_count};
    double groups = rate_groups(prepared, &all, at->length, shared_reach(at->autocorrelations)).count;
    return groups * PAIRS_A_NODE <= (double)at->pair_count ? 2 * groups : 0;
}

// The cells are written and read after each of two passes. The lags' transform moves as much: its input, the
// points between its passes, and the half of its output that is used.
static Traffic node_traffic(const LengthPlan *at, bool fused) {
    return (Traffic){.cache = 4 * 2.0 * at->length * at->spectra * (fused ? 4 : 8)};
}

StageFloor cuda_stage_floor(const Prepared *prepared, Stage stage, const Ceilings *ceilings) {
    const Plan *plan = &prepared->plan;
    bool fused = ceilings->fused;
    enum { ARITHMETIC, MEMORY, CACHE, SHARED, KINDS };
    static const char *const names[KINDS] = {"arithmetic", "memory", "L2 cache", "shared memory"};
    double bound_by[KINDS] = {0}, total = 0;
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        const LengthPlan *at = &plan->lengths[log_length];
        double operations =
            pair_operations(plan, (Pair){.log_length = (uint8_t)log_length, .pulses = true}).of[stage];
        if (operations == 0) continue;
        double nodes = shared_transforms(prepared, at, fused);
        double times =
            nodes > 0 ? nodes : (double)(stage == STAGE_PULSES ? at->pulse_pair_count : at->pair_count);
        Traffic bytes = nodes > 0 ? node_traffic(at, fused) : pair_traffic(at, stage, operations, fused);
        if (stage == STAGE_PULSES && is_hinged(at)) operations = (double)at->length * at->spectra;
        if (nodes > 0) operations *= stage == STAGE_SPECTRA ? 2 : 4;
        double seconds[KINDS] = {
            operations / (fused || stage == STAGE_PULSES ? ceilings->half_flops : ceilings->single_flops),
            bytes.memory / ceilings->memory, bytes.cache / ceilings->cache, bytes.shared / ceilings->shared};
        int binding = 0;
        for (int kind = 1; kind < KINDS; kind++) binding = seconds[kind] > seconds[binding] ? kind : binding;
        double least = seconds[binding] * times;
        bound_by[binding] += least;
        total += least;
    }
    int mostly = 0;
    for (int kind = 1; kind < KINDS; kind++) mostly = bound_by[kind] > bound_by[mostly] ? kind : mostly;
    return (StageFloor){total, names[mostly]};
}
