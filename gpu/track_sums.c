#include "gpu/track_sums.h"

#include <sys/param.h>

#include "base/memory.h"
#include "gpu/kernels/track_sums.h"

enum { TILE_POWERS = 1 << 21, USUAL_ROOM = 1 << 16 };

typedef struct {
    Queue *queue;
    const TrackPass *pass;
    uint32_t tile_cells;
    TrackTile tile;
    DeviceAddress cells, powers, sums[2], keys, count, sent;
} TrackSums;

static size_t whole_blocks(size_t count) {
    return (count + KERNEL_THREADS - 1) / KERNEL_THREADS * KERNEL_THREADS;
}

static void launch(const TrackSums *sums, KernelName kernel, size_t threads, DeviceAddress a, DeviceAddress b,
                   DeviceAddress c) {
    queue_launch(sums->queue,
                 &(Launch){kernel, grid_for(threads), &sums->tile, sizeof sums->tile, {a, b, c}});
}

static void queue_tile(TrackSums *sums) {
    TrackTile *tile = &sums->tile;
    size_t level_size = (size_t)tile->shear_count * tile->spectra * tile->stride;
    launch(sums, KERNEL_make_track_powers, (size_t)tile->spectra * tile->power_stride, sums->cells,
           sums->powers, (DeviceAddress){0});
    DeviceAddress from = sums->powers;
    tile->joined = 4;
    if (__builtin_ctz(tile->spectra) % 2) {
        launch(sums, KERNEL_join_two_spectra, level_size / 2, from, sums->sums[1], (DeviceAddress){0});
        from = sums->sums[1];
        tile->joined = 8;
    }
    for (int level = 0; tile->joined <= tile->spectra; tile->joined *= 4, level++) {
        const TrackSpan *span = span_of(sums->pass->plan, tile->joined);
        tile->threshold = span ? span->threshold : UINT32_MAX;
        launch(sums, KERNEL_join_quarters, level_size / 4, from, sums->sums[level % 2], sums->keys);
        from = sums->sums[level % 2];
    }
    launch(sums, KERNEL_send_boxes, (size_t)tile->shear_count * TRACK_PARTS * tile->cell_count / TRACK_BOX,
           sums->keys, sums->count, sums->sent);
}

static void queue_rate(TrackSums *sums, int32_t least_shear, int32_t end_shear) {
    const TrackPass *pass = sums->pass;
    const ChirpFilter *filter = &pass->filters[rate_of_shear(pass, least_shear)];
    TrackTile *tile = &sums->tile;
    tile->least_shear = least_shear;
    tile->shear_count = (uint32_t)(end_shear - least_shear);
    tile->tap_count = filter->count;
    for (size_t m = 0; m < CHIRP_TAPS; m++) {
        tile->taps_re[m] = (int32_t)filter->taps[m].re;
        tile->taps_im[m] = (int32_t)filter->taps[m].im;
    }
    for (uint32_t done = 0; done < pass->cell_count; done += tile->cell_count) {
        tile->first_cell = pass->first_cell + (int32_t)done;
        tile->cell_count = MIN(sums->tile_cells, pass->cell_count - done);
        queue_tile(sums);
    }
}

static bool lay_out(TrackSums *sums, DeviceBuffer *arena, uint32_t room, Error *error) {
    const TrackPlan *plan = sums->pass->plan;
    uint32_t spectra = plan->spectra, boxes = sums->pass->cell_count / TRACK_BOX;
    uint32_t tiles =
        (uint32_t)((size_t)sums->pass->cell_count * spectra / MAX(TILE_POWERS, spectra * spectra) + 1);
    sums->tile_cells = (boxes + tiles - 1) / tiles * TRACK_BOX;
    sums->tile = (TrackTile){.spectra = spectra,
                             .row_length = 2 * plan->length,
                             .power_shift = plan->power_shift,
                             .power_cap = plan->power_cap,
                             .power_stride = (uint32_t)whole_blocks(sums->tile_cells + 5 * spectra / 2),
                             .stride = (uint32_t)whole_blocks(sums->tile_cells + spectra),
                             .room = room};
    size_t level_bytes = 4 * sizeof(uint16_t) * spectra * sums->tile.stride;
    struct {
        DeviceAddress *address;
        size_t bytes;
    } parts[] = {
        {&sums->cells, sizeof(Cell) * spectra * 2 * plan->length},
        {&sums->powers, sizeof(uint16_t) * spectra * sums->tile.power_stride},
        {&sums->sums[0], level_bytes},
        {&sums->sums[1], level_bytes},
        {&sums->keys, sizeof(uint32_t) * 4 * TRACK_PARTS * sums->tile_cells / TRACK_BOX},
        {&sums->count, sizeof(uint32_t)},
        {&sums->sent, sizeof(TreeTrack) * room},
    };
    size_t total = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) total += whole_blocks(parts[i].bytes);
    if (!buffer_reserve(sums->queue->device, arena, total, error)) return false;
    DeviceAddress next = arena->start;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        *parts[i].address = next;
        next = address_plus(next, whole_blocks(parts[i].bytes));
    }
    queue_upload(sums->queue, sums->cells, sums->pass->cells, parts[0].bytes);
    queue_clear(sums->queue, sums->keys, sums->sent.offset - sums->keys.offset);
    return true;
}

// Waiting now and then keeps the queue short, so that a stop is soon obeyed.
static bool queue_pass(TrackSums *sums, StopToken stop_token, Error *error) {
    const double tracks_a_wait = 1e9;
    const TrackPass *pass = sums->pass;
    double queued = 0;
    for (int32_t shear = pass->first_shear, end; shear < pass->end_shear && may_proceed(stop_token);
         shear = end) {
        end = MIN(first_shear_of_rate(pass, rate_of_shear(pass, shear) + 1), pass->end_shear);
        queue_rate(sums, shear, end);
        queued += (double)(end - shear) * pass->cell_count * pass->plan->spectra;
        if (queued < tracks_a_wait) continue;
        if (!queue_wait(sums->queue, error)) return false;
        queued = 0;
    }
    return true;
}

bool queue_track_sums(Queue *queue, DeviceBuffer *arena, const TrackPass *pass, StopToken stop_token,
                      TreeTracks *tracks, Error *error) {
    TrackSums sums = {.queue = queue, .pass = pass};
    double boxes = (double)(pass->end_shear - pass->first_shear) * TRACK_PARTS * pass->cell_count / TRACK_BOX;
    uint32_t count = USUAL_ROOM;
    do {
        if (!lay_out(&sums, arena, count, error) || !queue_pass(&sums, stop_token, error) ||
            !queue_download(queue, &count, sums.count, sizeof count, error))
            return false;
        if (count > boxes)
            return FAIL(error, ERROR_DEVICE, "%s sent more tracks than there are", queue->device->name);
    } while (count > sums.tile.room);
    if (count == 0) return true;
    TreeTrack *items = reserve(tracks->items, &tracks->capacity, tracks->count + count, sizeof *items, error);
    if (!items) return false;
    tracks->items = items;
    tracks->count += count;
    return queue_download(queue, items + tracks->count - count, sums.sent, count * sizeof *items, error);
}
