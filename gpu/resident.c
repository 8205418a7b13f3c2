#include "gpu/resident.h"

#include <stdlib.h>

#include "base/memory.h"

enum { HALF2_BYTES = 4 };

static bool load_samples(Resident *resident, cudaStream_t stream, Error *error) {
    const Prepared *prepared = resident->prepared;
    size_t count = prepared->header->sample_count;
    return device_upload(&resident->samples, prepared->samples, count * sizeof(Sample), stream, error) &&
           device_reserve(&resident->half_samples, count * HALF2_BYTES, error) &&
           device_reserve(&resident->twiddles, (size_t)TWIDDLE_COUNT * HALF2_BYTES, error) &&
           cuda_ok(launch_scale_samples(resident->samples.memory, count,
                                        (float)(1 / sqrt(prepared->sample_power)), stream),
                   "scaling the samples", error) &&
           cuda_ok(launch_fused_tables(resident_tables(resident), resident->samples.memory, count, stream),
                   "making tables", error);
}

static void drop_floors(Resident *resident) {
    gaussian_floors_destroy(resident->floors);
    free(resident->shares);
    resident->floors = NULL;
    resident->shares = NULL;
}

static bool load_gaussians(Resident *resident, cudaStream_t stream, Error *error) {
    drop_floors(resident);
    if (resident->prepared->plan.gaussian.points == 0) return true;
    gaussian_sift_init(&resident->sift, resident->prepared);
    resident->floors = gaussian_floors_create(&resident->sift, error);
    resident->shares =
        allocate((size_t)LOG_LENGTHS * resident->prepared->plan.gaussian.points, sizeof(float), error);
    resident->shares_bars = (Bars){.gaussian = NAN};
    return resident->floors && resident->shares &&
           device_upload(&resident->device_sift, &resident->sift, sizeof resident->sift, stream, error);
}

static bool load_folds(Resident *resident, const Device *device, cudaStream_t stream, Error *error) {
    const LengthPlan *lengths = resident->prepared->plan.lengths;
    size_t scale_count = 0;
    for (int slot = 0; slot < LOG_LENGTHS; slot++) {
        if (lengths[slot].pulse_pair_count == 0) continue;
        resident->folds[slot] = fold_layout(&lengths[slot], device->shared_bytes, device->multiprocessors);
        resident->first_fold_scale[slot] = scale_count;
        scale_count += (size_t)fold_group_count(&resident->folds[slot]) * lengths[slot].fold_levels;
    }
    if (!device_reserve(&resident->fold_scales, scale_count * sizeof(float), error)) return false;

    for (int slot = 0; slot < LOG_LENGTHS; slot++) {
        if (lengths[slot].pulse_pair_count == 0) continue;
        FoldScales lines;
        fold_scales_init(&lines, &resident->prepared->header->settings, &lengths[slot]);
        resident->folds[slot].scale_error = lines.error;
        float *scales = (float *)resident->fold_scales.memory + resident->first_fold_scale[slot];
        if (!cuda_ok(launch_fold_scales(&resident->folds[slot], &lines, scales, stream), "making tables",
                     error))
            return false;
    }
    return true;
}

bool resident_load(Resident *resident, const Prepared *prepared, const Device *device, cudaStream_t stream,
                   Error *error) {
    resident->prepared = prepared;
    return load_samples(resident, stream, error) && load_gaussians(resident, stream, error) &&
           load_folds(resident, device, stream, error) &&
           cuda_ok(cudaStreamSynchronize(stream), "making tables", error);
}

void resident_release(Resident *resident) {
    drop_floors(resident);
    device_release(&resident->samples);
    device_release(&resident->half_samples);
    device_release(&resident->twiddles);
    device_release(&resident->device_sift);
    device_release(&resident->fold_scales);
}

size_t resident_bytes(const Resident *resident) {
    return resident->samples.bytes + resident->half_samples.bytes + resident->twiddles.bytes +
           resident->fold_scales.bytes;
}

size_t resident_update_floors(Resident *resident, Bars bars) {
    const Plan *plan = &resident->prepared->plan;
    size_t points = plan->gaussian.points;
    bool stale = !(bars.gaussian == resident->shares_bars.gaussian) ||
                 bars.gate_open != resident->shares_bars.gate_open;
    for (size_t slot = 0; stale && slot < LOG_LENGTHS; slot++)
        if (plan->lengths[slot].gaussians)
            gaussian_floors_at(resident->floors, plan->lengths[slot].spectra / plan->gaussian.points, bars,
                               resident->shares + slot * points);
    resident->shares_bars = bars;
    return LOG_LENGTHS * points * sizeof(float);
}
