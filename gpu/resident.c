#include "gpu/resident.h"

#include <stdlib.h>

#include "base/memory.h"
#include "client/sift/fold_scales.h"

static bool load_samples(Resident *resident, Queue *queue, Error *error) {
    const Prepared *prepared = resident->prepared;
    const HalfPath *half_path = resident->device->half_path;
    size_t count = prepared->header->sample_count,
           table_bytes = half_path ? half_path->table_bytes(count) : 0;
    SampleScale scale = {(float)(1 / sqrt(prepared->sample_power)), (uint32_t)(count / ENVELOPE_BINS)};
    DeviceBuffer *means = &resident->spectrum_means;
    if (!buffer_reserve(resident->device, means, 2 * sizeof(float) * scale.blocks, error) ||
        !buffer_reserve(resident->device, &resident->samples, count * sizeof(Sample), error) ||
        !buffer_reserve(resident->device, &resident->half_tables, table_bytes, error))
        return false;
    PairSet set = resident_set(resident);
    Operands at = resident_operands(resident, 0);
    queue_clear(queue, means->start, means->bytes);
    queue_upload(queue, at.samples, prepared->samples, count * sizeof(Sample));
    queue_launch(queue, &(Launch){KERNEL_scale_samples,
                                  {scale.blocks, KERNEL_THREADS},
                                  &scale,
                                  sizeof scale,
                                  {at.samples, means->start}});
    if (half_path) queue_stage(queue, half_path->make_tables, &set, &at);
    return true;
}

static bool load_bounds(Resident *resident, Queue *queue, Error *error) {
    SharedBounds *bounds = &resident->bounds;
    if (resident->device_bounds.bytes) return true;
    if (!buffer_reserve(resident->device, &resident->device_bounds, sizeof *bounds, error)) return false;
    for (int autocorrelations = 0; autocorrelations < 2; autocorrelations++)
        envelope_init(&bounds->envelopes[autocorrelations], shared_reach(autocorrelations));
    lag_interpolator_init(&bounds->lags);
    queue_upload(queue, resident->device_bounds.start, bounds, sizeof *bounds);
    return true;
}

static void drop_floors(Resident *resident) {
    gaussian_floors_destroy(resident->floors);
    free(resident->shares);
    resident->floors = NULL;
    resident->shares = NULL;
}

static bool load_gaussians(Resident *resident, Queue *queue, Error *error) {
    size_t points = resident->prepared->plan.gaussian.points;
    drop_floors(resident);
    if (points == 0) return true;
    gaussian_sift_init(&resident->sift, resident->prepared);
    resident->floors = gaussian_floors_create(&resident->sift, error);
    resident->shares = allocate(LOG_LENGTHS * points, sizeof(float), error);
    resident->shares_bars = (Bars){.gaussian = NAN};
    if (!resident->floors || !resident->shares ||
        !buffer_reserve(resident->device, &resident->device_sift, sizeof resident->sift, error))
        return false;
    queue_upload(queue, resident->device_sift.start, &resident->sift, sizeof resident->sift);
    return true;
}

// Returns the end of what it wrote.
static float *tabulate_fold_scales(const FoldScales *lines, const LengthPlan *at, float *scale) {
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++)
        for (uint32_t width = narrowest_group(terms, at->segment_length);
             width <= widest_group(terms, at->segment_length); width++)
            for (uint32_t level = 0; level < at->fold_levels; level++)
                *scale++ = fold_scale(lines, terms, level, width >> level);
    return scale;
}

static bool load_folds(Resident *resident, Queue *queue, Error *error) {
    const LengthPlan *lengths = resident->prepared->plan.lengths;
    // A segment's widths run from a sixth of it to a third, and two kinds of fold may share one.
    size_t most_scales = 1;
    for (const LengthPlan *at = lengths; at < lengths + LOG_LENGTHS; at++)
        if (at->pulse_pair_count > 0) most_scales += (size_t)(at->segment_length / 6 + 6) * at->fold_levels;
    float *scales = allocate(most_scales, sizeof *scales, error), *end = scales;
    if (!scales) return false;
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        if (lengths[log_length].pulse_pair_count == 0) continue;
        FoldScales lines;
        fold_scales_init(&lines, &resident->prepared->header->settings, &lengths[log_length]);
        resident->fold_scale_error[log_length] = lines.error;
        resident->first_fold_scale[log_length] = (size_t)(end - scales);
        end = tabulate_fold_scales(&lines, &lengths[log_length], end);
    }
    size_t bytes = (size_t)(end - scales) * sizeof *scales;
    bool reserved = buffer_reserve(resident->device, &resident->fold_scales, bytes, error);
    if (reserved) queue_upload(queue, resident->fold_scales.start, scales, bytes);
    free(scales);
    return reserved;
}

bool resident_load(Resident *resident, const Prepared *prepared, Queue *queue, Error *error) {
    resident->prepared = prepared;
    return load_samples(resident, queue, error) && load_bounds(resident, queue, error) &&
           load_gaussians(resident, queue, error) && load_folds(resident, queue, error) &&
           queue_wait(queue, error);
}

void resident_release(Resident *resident) {
    drop_floors(resident);
    buffer_release(resident->device, &resident->samples);
    buffer_release(resident->device, &resident->spectrum_means);
    buffer_release(resident->device, &resident->half_tables);
    buffer_release(resident->device, &resident->device_bounds);
    buffer_release(resident->device, &resident->device_sift);
    buffer_release(resident->device, &resident->fold_scales);
}

size_t resident_bytes(const Resident *resident) {
    return resident->samples.bytes + resident->half_tables.bytes + resident->fold_scales.bytes;
}

PairSet resident_set(const Resident *resident) {
    const Header *header = resident->prepared->header;
    return (PairSet){
        .log_samples = (uint32_t)__builtin_ctz(header->sample_count),
        .profile_points = resident->prepared->plan.gaussian.points,
        .unit = 1,
        .precision = {SINGLE_PRECISION_RELATIVE, SINGLE_PRECISION_LEAKAGE},
        .spike_thresh = (float)header->settings.spike_thresh,
        .autocorr_thresh = (float)header->settings.autocorr_thresh,
        .triplet_thresh = (float)header->settings.triplet_thresh,
    };
}

Operands resident_operands(const Resident *resident, unsigned log_length) {
    return (Operands){
        .samples = resident->samples.start,
        .sift = resident->device_sift.start,
        .fold_scales =
            address_plus(resident->fold_scales.start, resident->first_fold_scale[log_length] * sizeof(float)),
        .half_tables = resident->half_tables.start,
    };
}

size_t resident_update_floors(Resident *resident, Bars bars) {
    const Plan *plan = &resident->prepared->plan;
    size_t points = plan->gaussian.points;
    bool stale = !(bars.gaussian == resident->shares_bars.gaussian) ||
                 bars.gate_open != resident->shares_bars.gate_open;
    for (size_t log_length = 0; stale && log_length < LOG_LENGTHS; log_length++)
        if (plan->lengths[log_length].gaussians)
            gaussian_floors_at(resident->floors, plan->lengths[log_length].spectra / plan->gaussian.points,
                               bars, resident->shares + log_length * points);
    resident->shares_bars = bars;
    return LOG_LENGTHS * points * sizeof(float);
}
