// Times the portable path's power, sum and peak kernel on one slice of noise, beside a straightforward one.
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "gpu/cuda/bench/kernels.h"
#include "gpu/cuda/cuda_device.h"
#include "gpu/cuda_bench.h"
#include "gpu/pipeline.h"

// Ours reads back once a stripe, and the baseline after every slice.
enum { TRIALS = 3, MOST_SLICES_A_STRIPE = 256, PROPOSAL_ROOM = 1 << 20 };
static const double WORST_ERROR = 1e-3;

typedef struct {
    Queue *queue;
    PowerTrial trial;
    size_t count, spectra;
    uint32_t length;
    Sample *points;
    float *power, *scans, *ratios; // ratios: each spectrum's peak over its mean, as last found
    Proposal *proposals;
    Findings *findings;
    size_t found;
    DeviceBuffer on_points, on_power, on_scans, on_rate, on_findings;
} Rig;

static bool rig_create(Rig *rig, Error *error) {
    rig->points = allocate(rig->count, sizeof(Sample), error);
    rig->power = allocate(rig->count, sizeof(float), error);
    rig->scans = allocate(rig->spectra, 2 * sizeof(float), error);
    rig->ratios = allocate(rig->spectra, sizeof(float), error);
    rig->proposals = allocate(PROPOSAL_ROOM, sizeof(Proposal), error);
    rig->findings = allocate(1, sizeof(Findings), error);
    if (!rig->points || !rig->power || !rig->scans || !rig->ratios || !rig->proposals || !rig->findings)
        return false;
    unsigned short seed[3] = {1, 2, 3};
    double size = sqrt(6.0 * rig->length); // for a mean power of `length`, as after an FFT
    for (size_t i = 0; i < rig->count; i++)
        rig->points[i] =
            (Sample){(float)(size * (erand48(seed) - 0.5)), (float)(size * (erand48(seed) - 0.5))};
    Rate rate = {.pair = {0, NO_PAIR}};
    Device *device = rig->queue->device;
    if (!buffer_reserve(device, &rig->on_points, rig->count * sizeof(Sample), error) ||
        !buffer_reserve(device, &rig->on_rate, sizeof rate, error) ||
        !buffer_reserve(device, &rig->on_power, rig->count * sizeof(float), error) ||
        !buffer_reserve(device, &rig->on_scans, rig->spectra * sizeof(SpectrumSums), error) ||
        !buffer_reserve(device, &rig->on_findings, sizeof(Findings) + PROPOSAL_ROOM * sizeof(Proposal),
                        error))
        return false;
    queue_upload(rig->queue, rig->on_points.start, rig->points, rig->on_points.bytes);
    queue_upload(rig->queue, rig->on_rate.start, &rate, sizeof rate);
    queue_clear(rig->queue, rig->on_scans.start, rig->on_scans.bytes);
    return true;
}

static void rig_free(Rig *rig) {
    void *arrays[] = {rig->points, rig->power, rig->scans, rig->ratios, rig->proposals, rig->findings};
    DeviceBuffer *buffers[] = {&rig->on_points, &rig->on_power, &rig->on_scans, &rig->on_rate,
                               &rig->on_findings};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_release(rig->queue->device, buffers[i]);
}

// No spectrum's peak is as much as its length times its mean.
static float threshold_of(const Rig *rig) {
    return rig->trial.crowded ? 0 : 2.0F * (float)rig->length;
}

static bool run_baseline(Rig *rig, Error *error) {
    cudaError_t status = launch_baseline(pointer_to(rig->on_points.start), rig->count, rig->length,
                                         pointer_to(rig->on_power.start), pointer_to(rig->on_scans.start),
                                         stream_of(rig->queue));
    if (!cuda_launched(status, error) ||
        !queue_download(rig->queue, rig->power, rig->on_power.start, rig->count * sizeof(float), error) ||
        !queue_download(rig->queue, rig->scans, rig->on_scans.start, rig->spectra * 2 * sizeof(float), error))
        return false;
    rig->found = 0;
    for (size_t i = 0; i < rig->spectra; i++) {
        float ratio = rig->scans[2 * i + 1] * (float)rig->length / rig->scans[2 * i];
        if (ratio >= threshold_of(rig)) rig->ratios[i] = ratio, rig->found++;
    }
    return true;
}

static bool run_ours(Rig *rig, size_t slices, Error *error) {
    PairSet set = {
        .rate_count = 1,
        .length = rig->length,
        .spectra = (uint32_t)rig->spectra,
        .log_length = rig->trial.log_length,
        .log_samples = (uint32_t)__builtin_ctzll(rig->count),
        .spikes = true,
        .unit = 1,
        .spike_thresh = threshold_of(rig),
        .proposal_room = PROPOSAL_ROOM,
    };
    Operands at = {
        .rates = rig->on_rate.start, .findings = rig->on_findings.start, .sums = rig->on_scans.start};
    Slice slice = {.count = rig->count, .points = pointer_to(rig->on_points.start)};
    *rig->findings = (Findings){.probe.pair = 1, .bars.spike = INFINITY};
    queue_upload(rig->queue, at.findings, rig->findings, offsetof(Findings, mean_power));
    for (size_t i = 0; i < slices; i++) {
        if (!cuda_launched(launch_powers(&set, &at, slice, stream_of(rig->queue)), error)) return false;
        if (rig->length > SLICE_BLOCK_POINTS) conclude_spectra(rig->queue, &set, &at);
    }
    if (!queue_download(rig->queue, rig->findings, at.findings, offsetof(Findings, mean_power), error))
        return false;
    size_t sent =
        rig->findings->proposal_count < PROPOSAL_ROOM ? rig->findings->proposal_count : PROPOSAL_ROOM;
    if (sent > 0 && !queue_download(rig->queue, rig->proposals, address_plus(at.findings, sizeof(Findings)),
                                    sent * sizeof(Proposal), error))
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
    CudaDevice *cuda = cuda_device_open(&(CudaOptions){.device = number}, error);
    if (!cuda) return false;
    Rig rig = {.queue = queue_open(&cuda->device, error), .trial = trial, .length = 1U << trial.log_length};
    double fitting = (double)cuda->device.usual_slice_bytes / sizeof(Sample);
    rig.count = (size_t)1 << ilogb(fmin(fmax(fitting, rig.length), (double)PROPOSAL_ROOM * MIN_FFT_LENGTH));
    rig.spectra = rig.count / rig.length;
    bool timed = rig.queue && rig_create(&rig, error) && check_and_time(&rig, figures, error);
    if (rig.queue) rig_free(&rig);
    queue_close(rig.queue);
    CUDA_METHODS.close(&cuda->device);
    return timed;
}
