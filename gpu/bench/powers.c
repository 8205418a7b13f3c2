// Times the portable path's power, sum and peak kernel on one slice of noise, beside a straightforward one.
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "gpu/bench/kernels.h"
#include "gpu/cuda_bench.h"
#include "gpu/pipeline.h"

// Ours reads back once a stripe, and the baseline after every slice.
enum { TRIALS = 3, MOST_SLICES_A_STRIPE = 256, PROPOSAL_ROOM = 1 << 20 };
static const double WORST_ERROR = 1e-3;

typedef struct {
    PowerTrial trial;
    size_t count, spectra;
    uint32_t length;
    Sample *points;
    float *power, *scans, *ratios; // ratios: each spectrum's peak over its mean, as last found
    Proposal *proposals;
    Ledger *ledger;
    size_t found;
    DeviceBuffer on_points, on_power, on_scans, on_job, on_ledger, on_proposals;
} Rig;

static bool rig_create(Rig *rig, Error *error) {
    rig->points = allocate(rig->count, sizeof(Sample), error);
    rig->power = allocate(rig->count, sizeof(float), error);
    rig->scans = allocate(rig->spectra, 2 * sizeof(float), error);
    rig->ratios = allocate(rig->spectra, sizeof(float), error);
    rig->proposals = allocate(PROPOSAL_ROOM, sizeof(Proposal), error);
    rig->ledger = allocate(1, sizeof(Ledger), error);
    if (!rig->points || !rig->power || !rig->scans || !rig->ratios || !rig->proposals || !rig->ledger)
        return false;
    unsigned short seed[3] = {1, 2, 3};
    double size = sqrt(6.0 * rig->length); // for a mean power of `length`, as after an FFT
    for (size_t i = 0; i < rig->count; i++)
        rig->points[i] =
            (Sample){(float)(size * (erand48(seed) - 0.5)), (float)(size * (erand48(seed) - 0.5))};
    Job job = {.pair = {0, NO_PAIR}};
    return device_upload(&rig->on_points, rig->points, rig->count * sizeof(Sample), NULL, error) &&
           device_upload(&rig->on_job, &job, sizeof job, NULL, error) &&
           device_reserve(&rig->on_power, rig->count * sizeof(float), error) &&
           device_reserve(&rig->on_scans, rig->spectra * sizeof(SpectrumSums), error) &&
           device_reserve(&rig->on_ledger, sizeof(Ledger), error) &&
           device_reserve(&rig->on_proposals, PROPOSAL_ROOM * sizeof(Proposal), error) &&
           cuda_ok(cudaMemset(rig->on_scans.memory, 0, rig->on_scans.bytes), "clearing memory", error);
}

static void rig_free(Rig *rig) {
    void *arrays[] = {rig->points, rig->power, rig->scans, rig->ratios, rig->proposals, rig->ledger};
    DeviceBuffer *buffers[] = {&rig->on_points, &rig->on_power,  &rig->on_scans,
                               &rig->on_job,    &rig->on_ledger, &rig->on_proposals};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
    for (size_t i = 0; i < COUNT_OF(buffers); i++) device_release(buffers[i]);
}

// No spectrum's peak is as much as its length times its mean.
static float threshold_of(const Rig *rig) {
    return rig->trial.crowded ? 0 : 2.0F * (float)rig->length;
}

static bool run_baseline(Rig *rig, Error *error) {
    cudaError_t status = launch_baseline(rig->on_points.memory, rig->count, rig->length, rig->on_power.memory,
                                         rig->on_scans.memory);
    if (!cuda_ok(status, "starting a kernel", error) ||
        !device_download(rig->power, rig->on_power.memory, rig->count * sizeof(float), NULL, error) ||
        !device_download(rig->scans, rig->on_scans.memory, rig->spectra * 2 * sizeof(float), NULL, error))
        return false;
    rig->found = 0;
    for (size_t i = 0; i < rig->spectra; i++) {
        float ratio = rig->scans[2 * i + 1] * (float)rig->length / rig->scans[2 * i];
        if (ratio >= threshold_of(rig)) rig->ratios[i] = ratio, rig->found++;
    }
    return true;
}

static bool run_ours(Rig *rig, size_t slices, Error *error) {
    Batch batch = {
        .jobs = rig->on_job.memory,
        .job_count = 1,
        .at = {.length = rig->length, .spectra = (uint32_t)rig->spectra, .spikes = true},
        .log_length = rig->trial.log_length,
        .log_samples = (uint32_t)__builtin_ctzll(rig->count),
        .unit = 1,
        .sums = rig->on_scans.memory,
        .spike_thresh = threshold_of(rig),
        .proposal_room = PROPOSAL_ROOM,
        .ledger = rig->on_ledger.memory,
        .proposals = rig->on_proposals.memory,
    };
    *rig->ledger = (Ledger){.probe.pair = 1, .bars.spike = INFINITY};
    if (!device_upload(&rig->on_ledger, rig->ledger, offsetof(Ledger, mean_power), NULL, error)) return false;
    cudaError_t status = cudaSuccess;
    for (size_t i = 0; i < slices && !status; i++) {
        status = launch_powers(&batch, (Slice){.count = rig->count, .points = rig->on_points.memory}, NULL);
        if (!status && rig->length > SLICE_BLOCK_POINTS) status = launch_conclusions(&batch, NULL);
    }
    if (!cuda_ok(status, "starting a kernel", error) ||
        !device_download(rig->ledger, rig->on_ledger.memory, offsetof(Ledger, mean_power), NULL, error))
        return false;
    size_t sent = rig->ledger->proposal_count < PROPOSAL_ROOM ? rig->ledger->proposal_count : PROPOSAL_ROOM;
    if (sent > 0 &&
        !device_download(rig->proposals, rig->on_proposals.memory, sent * sizeof(Proposal), NULL, error))
        return false;
    for (size_t i = 0; i < sent; i++)
        rig->ratios[rig->proposals[i].place.row % rig->spectra] = rig->proposals[i].value;
    rig->found = sent / slices;
    return true;
}

static bool run(Rig *rig, size_t slices, Error *error) {
    if (!(rig->trial.baseline ? run_baseline(rig, error) : run_ours(rig, slices, error))) return false;
    size_t expected = rig->trial.crowded ? rig->spectra : 0;
    return rig->found == expected ||
           FAIL(error, ERROR_DEVICE, "%zu peaks were found, not %zu", rig->found, expected);
}

static bool check_ratios(const Rig *rig, double *ulps, Error *error) {
    *ulps = 0;
    for (size_t spectrum = 0; spectrum < rig->spectra; spectrum++) {
        double sum = 0, top = 0;
        for (uint32_t bin = 0; bin < rig->length; bin++) {
            Sample point = rig->points[spectrum * rig->length + bin];
            double power = (double)point.re * point.re + (double)point.im * point.im;
            sum += power;
            if (bin > 0 && power > top) top = power;
        }
        double exact = top * rig->length / sum, miss = fabs(rig->ratios[spectrum] - exact);
        if (!(miss <= WORST_ERROR * exact))
            return FAIL(error, ERROR_DEVICE, "a peak came out as %g, and is %g", rig->ratios[spectrum],
                        exact);
        *ulps = fmax(*ulps, miss / ldexp(FLT_EPSILON, ilogb(exact)));
    }
    return true;
}

static bool check_and_time(Rig *rig, PowerFigures *figures, Error *error) {
    bool crowded = rig->trial.crowded;
    rig->trial.crowded = true;
    if (!run(rig, 1, error) || !check_ratios(rig, &figures->ulps, error)) return false;
    rig->trial.crowded = crowded;

    size_t slices = rig->trial.baseline ? 1 : MOST_SLICES_A_STRIPE;
    while (crowded && slices * rig->spectra > PROPOSAL_ROOM) slices /= 2;
    figures->points_a_second = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double started = wall_seconds();
        if (!run(rig, slices, error)) return false;
        figures->points_a_second =
            fmax(figures->points_a_second, (double)(slices * rig->count) / (wall_seconds() - started));
    }
    return true;
}

bool cuda_time_powers(int number, PowerTrial trial, PowerFigures *figures, Error *error) {
    Device device;
    if (!device_open(number, &device, error)) return false;
    Rig rig = {.trial = trial, .length = 1U << trial.log_length};
    double fitting = (double)usual_slice_bytes(&device) / sizeof(Sample);
    rig.count = (size_t)1 << ilogb(fmin(fmax(fitting, rig.length), (double)PROPOSAL_ROOM * MIN_FFT_LENGTH));
    rig.spectra = rig.count / rig.length;
    bool timed = rig_create(&rig, error) && check_and_time(&rig, figures, error);
    rig_free(&rig);
    return timed;
}
