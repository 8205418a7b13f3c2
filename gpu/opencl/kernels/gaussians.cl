// The Gaussian screen. A block sums some bins' powers in runs, and a thread slides a window down each bin.
// Only where a window reaches its floor (see client/sift/gaussian_floors.h) does the block fit the bin.
#include "client/sift/gaussian_sift.h"
#include "gpu/kernels/findings.h"
#include "gpu/opencl/kernels/numbers.h"

// Fills the tile, as [point][column]. Loads go eight at a time, to hide their wait.
DEVICE_FUNCTION void sum_runs(const Columns *job, GLOBAL const float *power, LOCAL float *tile) {
    uint32_t run = job->set.spectra / job->set.profile_points, log_length = job->set.log_length;
    uint32_t items = job->set.profile_points << job->log_columns;
    for (uint32_t first = thread_in_block(); first < items; first += 8 * THREADS) {
        GLOBAL const float *from = power + ((first >> job->log_columns) * run << log_length) +
                                   (first & ((1 << job->log_columns) - 1));
        uint32_t apart = (THREADS >> job->log_columns) * run << log_length;
        float sums[8] = {0};
#pragma unroll 4
        for (uint32_t spectrum = 0; spectrum < run; spectrum++, from += job->set.length) {
#pragma unroll
            for (uint32_t i = 0; i < 8; i++)
                if (first + i * THREADS < items) sums[i] += from[i * apart];
        }
#pragma unroll
        for (uint32_t i = 0; i < 8; i++)
            if (first + i * THREADS < items) tile[first + i * THREADS] = sums[i];
    }
}

// The highest ratio of a window to its floor. Also finds the bin's total.
DEVICE_FUNCTION float highest_window(SiftedBin *bin, int points, int reach,
                                     LOCAL const float *inverse_floors) {
    float entered = 0, left = 0, highest = 0;
    for (int i = 0; i < min(reach, points); i++) entered += bin->sums[i * bin->stride];
#pragma unroll 8
    for (int centre = 0; centre < points; centre++) {
        if (centre + reach < points) entered += bin->sums[(centre + reach) * bin->stride];
        if (centre > reach) left += bin->sums[(centre - reach - 1) * bin->stride];
        highest = fmaxf(highest, (entered - left) * inverse_floors[centre]);
    }
    bin->total = entered;
    return highest;
}

DEVICE_FUNCTION float highest_point(SiftedBin bin, int points) {
    float highest = 0;
    for (int i = 0; i < points; i++) highest = fmaxf(highest, bin.sums[i * bin.stride]);
    return highest;
}

// Turns the bits of a float into an integer that orders as it does, and back again.
DEVICE_FUNCTION int ordered(int bits) {
    return bits < 0 ? bits ^ INT_MAX : bits;
}

// A bin that is being fitted, at many centres at once.
typedef struct {
    uint32_t column;
    float total;
    int ceiling, may_report;
} Suspect;

DEVICE_FUNCTION void try_centre(const PairSet *set, GLOBAL const GaussianSift *sift,
                                GLOBAL const float *floors, SiftedBin bin, int centre,
                                LOCAL Suspect *suspect) {
    if (centre < sift->edge || centre >= sift->points - sift->edge ||
        !window_reaches_floor(sift, floors, set->precision, bin, centre))
        return;
    Proposal fit = {.ceiling = -INFINITY};
    sift_centre(sift, bin, centre, set->precision, &fit);
    atomic_highest(&suspect->ceiling, ordered(as_int(fit.ceiling)));
    atomic_highest(&suspect->may_report, (int)fit.may_report);
}

KERNEL(THREADS)
gaussians(Columns job, BUFFER(const float, power), BUFFER(const Rate, rates),
          BUFFER(const GaussianSift, sift), BUFFER(const float, floors), BUFFER(Findings, findings)) {
    OPEN(power), OPEN(rates), OPEN(sift), OPEN(floors), OPEN(findings);
    SHARED float tile[GAUSSIAN_TILE], inverse_floors[MAX_PROFILE_LENGTH];
    SHARED Suspect suspects[MOST_GAUSSIAN_COLUMNS];
    SHARED uint32_t suspect_count;
    const PairSet *set = &job.set;
    uint32_t thread = thread_in_block(), points = set->profile_points, columns = 1 << job.log_columns;
    uint32_t rate = block_in_grid() >> (set->log_length - job.log_columns);
    uint32_t first_bin = (block_in_grid() << job.log_columns) & (set->length - 1);
    floors += set->log_length * points;
    for (uint32_t i = thread; i < points; i += THREADS) inverse_floors[i] = 1 / floors[i];
    if (thread == 0) suspect_count = 0;
    sum_runs(&job, power + (rate << set->log_samples) + first_bin, tile);
    block_barrier();

    Proposal proposal = {{GAUSSIAN, rates[rate].pair[0], first_bin + thread, 0, 0}, 0, 0, 0, false};
    int own = -1;
    if (thread < columns && proposal.place.row != 0) {
        SiftedBin bin = {tile + thread, columns, set->spectra / points, 0, 0};
        float highest = highest_window(&bin, points, 2 * sift->half_width, inverse_floors);
        bin.mean_power = bin.total / (float)set->spectra;
        if (highest * (1 + bin_slack(set->precision, bin.mean_power)) >= bin.total &&
            sift_begin(sift, set->precision, bin, highest_point(bin, points), &proposal)) {
            own = atomic_count(&suspect_count, 1);
            suspects[own] = (Suspect){thread, bin.total, ordered(as_int(-INFINITY)), false};
        }
    }
    block_barrier();
    for (uint32_t item = thread; item < suspect_count * points; item += THREADS) {
        LOCAL Suspect *suspect = suspects + item / points;
        SiftedBin bin = {tile + suspect->column, columns, set->spectra / points, suspect->total,
                         suspect->total / (float)set->spectra};
        try_centre(set, sift, floors, bin, item % points, suspect);
    }
    block_barrier();
    if (own < 0) return;
    proposal.ceiling = as_float(ordered(suspects[own].ceiling));
    proposal.may_report = suspects[own].may_report;
    if (worth_sending(&proposal, findings->bars)) send(set, findings, proposal);
}
