// The GPU's ceilings, and its power, sum and peak kernels.
#include "cli/bench/sections.h"

enum { LOG_SHORTEST = 3, LOG_LONGEST = 17 };

bool bench_ceilings(int device, Ceilings *ceilings, json_t *sheet, Error *error) {
    return cuda_measure_ceilings(device, ceilings, error) &&
           sheet_add(sheet, "ceilings", error, "{sf sf sf sf sf sf}", "L2_MiB",
                     (double)ceilings->l2_bytes / (1 << 20), "memory_GB/s", ceilings->memory / 1e9, "L2_GB/s",
                     ceilings->cache / 1e9, "shared_GB/s", ceilings->shared / 1e9, "single_GFLOP/s",
                     ceilings->single_flops / 1e9, "half_GFLOP/s", ceilings->half_flops / 1e9);
}

static bool bench_power_row(int device, uint32_t log_length, bool baseline, json_t *sheet, Error *error) {
    PowerFigures best, worst;
    if (!cuda_time_powers(device, (PowerTrial){log_length, baseline, false}, &best, error) ||
        !cuda_time_powers(device, (PowerTrial){log_length, baseline, true}, &worst, error))
        return FAIL_IN(error, "powers at length %u", 1U << log_length);
    double best_rate = best.points_a_second / 1e9, worst_rate = worst.points_a_second / 1e9;
    return sheet_add(sheet, "power_sum_and_peak", error, "{si ss sf sf sf sf sf}", "length", 1 << log_length,
                     "kernels", baseline ? "baseline" : "ours", "best_GFLOP/s", best_rate * POWER_FLOPS,
                     "best_GB/s", best_rate * POWER_BYTES, "worst_GFLOP/s", worst_rate * POWER_FLOPS,
                     "worst_GB/s", worst_rate * POWER_BYTES, "error_ulps", worst.ulps);
}

bool bench_powers(int device, json_t *sheet, Error *error) {
    for (uint32_t log_length = LOG_SHORTEST; log_length <= LOG_LONGEST; log_length++)
        if (!bench_power_row(device, log_length, true, sheet, error) ||
            !bench_power_row(device, log_length, false, sheet, error))
            return false;
    return true;
}
