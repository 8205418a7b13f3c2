#include "client/tracks/tree.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/workers.h"

typedef struct {
    void (*filter)(const TrackPlan *plan, const ChirpFilter *filter, const Cell *cells, size_t count,
                   uint16_t *powers);
    void (*join_two)(const uint16_t *first, const uint16_t *second, size_t count, uint16_t *out,
                     size_t stride);
    uint16_t (*join_four)(const uint16_t *const quarters[4], size_t count, uint16_t *out, size_t stride);
} TreeKernels;

#define PASTED(name, width) name##_##width
#define SUFFIXED(name, width) PASTED(name, width)
#define AT_WIDTH(name) SUFFIXED(name, WIDTH)

#define WIDTH 8
#define TARGET
#define MOST(a, b) ((a) ^ (((a) ^ (b)) & (Sums)((b) > (a))))
#define WEIGH(a, b) (((a)&0xFF) * (Sums)((Parts)((b) << 8) >> 8) + ((a) >> 8) * (Sums)((Parts)(b) >> 8))
#include "client/tracks/tree_kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WIDTH 16
#define TARGET __attribute__((target("avx2")))
#define MOST(a, b) (Sums) _mm256_max_epu16((__m256i)(a), (__m256i)(b))
#define WEIGH(a, b) (Sums) _mm256_maddubs_epi16((__m256i)(a), (__m256i)(b))
#include "client/tracks/tree_kernels.h" // NOLINT(readability-duplicate-include)

#define WIDTH 32
#define TARGET __attribute__((target("avx512f,avx512bw")))
#define MOST(a, b) (Sums) _mm512_max_epu16((__m512i)(a), (__m512i)(b))
#define WEIGH(a, b) (Sums) _mm512_maddubs_epi16((__m512i)(a), (__m512i)(b))
#include "client/tracks/tree_kernels.h" // NOLINT(readability-duplicate-include)
#endif

static const TreeKernels *kernels_for(int vector_bytes) {
#ifdef __x86_64__
    if (vector_bytes == 64 || (!vector_bytes && __builtin_cpu_supports("avx512bw"))) return &kernels_32;
    if (vector_bytes == 32 || (!vector_bytes && __builtin_cpu_supports("avx2"))) return &kernels_16;
#endif
    (void)vector_bytes;
    return &kernels_8;
}

// Loops run on to the end of a vector, and read a little further.
enum { SPARE = 2 * TRACK_BOX, FILTER_REACH = TRACK_BOX };

typedef struct TreeWorker TreeWorker;

// A task is one tile at one rate.
typedef struct {
    const TrackPass *pass;
    const TreeKernels *kernels;
    StopToken stop_token;
    uint32_t tile_cells, tile_count, first_rate;
    TreeWorker *workers;
} TreeWork;

struct TreeWorker {
    const TreeWork *work; // NULL until its first task
    TreeTracks found;
    Error *error;
    bool failed;

    size_t stride, power_stride;
    Cell *cells; // a copy, where a row wraps round
    uint16_t *powers, *sums;
    uint32_t *keys; // of the boxes of the part of the tree that is being joined

    int32_t first_cell, shear, least_shear, most_shear; // in hand
    uint32_t cell_count;
};

static size_t whole_boxes(size_t cells) {
    return (cells + TRACK_BOX - 1) / TRACK_BOX * TRACK_BOX;
}

static int64_t from_middle(const TreeWorker *worker, uint32_t spectrum) {
    return (int64_t)spectrum - worker->work->pass->plan->spectra / 2;
}

// A row of powers begins where the leftmost of the rate's shears needs it.
static int64_t leftmost_move(const TreeWorker *worker, uint32_t spectrum) {
    int64_t steps = from_middle(worker, spectrum);
    return steps * (steps < 0 ? worker->most_shear : worker->least_shear);
}

static void make_powers(TreeWorker *worker, const ChirpFilter *filter, uint32_t spectrum) {
    const TrackPass *pass = worker->work->pass;
    size_t row_length = 2 * (size_t)pass->plan->length;
    size_t spread = (size_t)llabs(from_middle(worker, spectrum)) * (worker->most_shear - worker->least_shear);
    size_t count = whole_boxes(worker->cell_count + spread + spectrum), wanted = count + 2 * FILTER_REACH;
    size_t from =
        cell_in_row(pass->plan, worker->first_cell + leftmost_move(worker, spectrum) - FILTER_REACH);
    const Cell *row = pass->cells + spectrum * row_length, *cells = row + from;
    if (from + wanted > row_length) {
        for (size_t done = 0, run; done < wanted; done += run, from = 0) {
            run = MIN(wanted - done, row_length - from);
            memcpy(worker->cells + done, row + from, run * sizeof *row);
        }
        cells = worker->cells;
    }
    worker->work->kernels->filter(pass->plan, filter, cells + FILTER_REACH, count,
                                  worker->powers + spectrum * worker->power_stride);
}

static const uint16_t *sheared_powers(const TreeWorker *worker, uint32_t spectrum) {
    return worker->powers + spectrum * worker->power_stride +
           (worker->shear * from_middle(worker, spectrum) - leftmost_move(worker, spectrum));
}

// The rare slow way through four slopes, to see which tracks reached the threshold.
static void mark_boxes(TreeWorker *worker, const uint16_t *const quarters[4], uint32_t slope,
                       uint32_t threshold) {
    uint16_t sums[4][TRACK_BOX];
    for (size_t box = 0; box < worker->cell_count / TRACK_BOX; box++) {
        size_t x = box * TRACK_BOX;
        const uint16_t *in_box[4] = {quarters[0] + x, quarters[1] + x, quarters[2] + x, quarters[3] + x};
        if (worker->work->kernels->join_four(in_box, TRACK_BOX, *sums, TRACK_BOX) < threshold) continue;
        for (uint32_t k = 0; k < 4; k++)
            for (uint32_t cell = 0; cell < TRACK_BOX; cell++)
                worker->keys[box] = MAX(worker->keys[box], box_key(sums[k][cell], slope + k, cell));
    }
}

static void send_boxes(TreeWorker *worker, uint32_t first, uint32_t spectra) {
    for (uint32_t box = 0; box < worker->cell_count / TRACK_BOX; box++) {
        if (!worker->keys[box]) continue;
        TreeTrack track = {
            worker->shear, worker->first_cell + (int32_t)box * TRACK_BOX, spectra, first, 0, 0};
        track = track_from_key(track, worker->keys[box]);
        worker->failed |= !tree_tracks_append(&worker->found, &track, 1, worker->error);
        worker->keys[box] = 0;
    }
}

// Leaves a row for each slope in `out`, unless that is NULL. `room` has rows for all the levels below. Going
// depth first keeps the lower levels in the nearest cache. NOLINTNEXTLINE(misc-no-recursion): as deep as the
// tree
static void sum_tree(TreeWorker *worker, uint32_t first, uint32_t spectra, uint16_t *out, uint16_t *room) {
    const TreeKernels *kernels = worker->work->kernels;
    size_t stride = worker->stride,
           count = worker->cell_count + first; // a track has moved no further by then
    if (spectra == 2) {
        kernels->join_two(sheared_powers(worker, first), sheared_powers(worker, first + 1), count, out,
                          stride);
        return;
    }
    uint32_t quarter = spectra / 4;
    for (uint32_t q = 0; q < 4 && quarter > 1; q++)
        sum_tree(worker, first + q * quarter, quarter, room + q * quarter * stride, room + spectra * stride);

    const TrackSpan *span = span_of(worker->work->pass->plan, spectra);
    for (uint32_t slope = 0; slope < quarter; slope++) {
        const uint16_t *quarters[4];
        for (uint32_t q = 0; q < 4; q++)
            quarters[q] = quarter == 1 ? sheared_powers(worker, first + q)
                                       : room + (q * quarter + slope) * stride + q * slope;
        uint16_t highest = kernels->join_four(quarters, count, out ? out + 4 * slope * stride : NULL, stride);
        if (span && highest >= span->threshold) mark_boxes(worker, quarters, 4 * slope, span->threshold);
    }
    if (span) send_boxes(worker, first, spectra);
}

static void sum_tile(TreeWorker *worker, uint32_t tile, uint32_t rate) {
    const TreeWork *work = worker->work;
    const TrackPass *pass = work->pass;
    int32_t least = first_shear_of_rate(pass, rate);
    worker->least_shear = MAX(least, pass->first_shear);
    worker->most_shear = MIN(least + 3, pass->end_shear - 1);
    worker->first_cell = pass->first_cell + (int32_t)(tile * work->tile_cells);
    worker->cell_count = MIN(work->tile_cells, pass->cell_count - tile * work->tile_cells);
    for (uint32_t t = 0; t < pass->plan->spectra; t++) make_powers(worker, &pass->filters[rate], t);
    for (worker->shear = worker->least_shear; worker->shear <= worker->most_shear; worker->shear++)
        sum_tree(worker, 0, pass->plan->spectra, NULL, worker->sums);
}

static bool make_room(TreeWorker *worker) {
    size_t spectra = worker->work->pass->plan->spectra, tile = worker->work->tile_cells;
    // An odd number of cache lines, so that rows do not compete for the same sets.
    worker->stride = whole_boxes(tile + spectra + SPARE) | TRACK_BOX;
    worker->power_stride = whole_boxes(tile + 5 * spectra / 2 + SPARE) | TRACK_BOX;
    worker->cells = allocate(worker->power_stride + 2 * (size_t)FILTER_REACH, sizeof(Cell), worker->error);
    worker->powers = allocate_aligned(spectra * worker->power_stride, sizeof(uint16_t), worker->error);
    worker->sums = allocate_aligned((spectra * 4 / 3 + 1) * worker->stride, sizeof(uint16_t), worker->error);
    worker->keys = allocate(tile / TRACK_BOX, sizeof(uint32_t), worker->error);
    return worker->cells && worker->powers && worker->sums && worker->keys;
}

static bool run_task(void *context, size_t task, size_t number, Error *error) {
    const TreeWork *work = context;
    TreeWorker *worker = &work->workers[number];
    worker->error = error;
    if (!worker->work) {
        worker->work = work;
        if (!make_room(worker)) return false;
    }
    if (may_proceed(work->stop_token))
        sum_tile(worker, task % work->tile_count, work->first_rate + task / work->tile_count);
    return !worker->failed;
}

bool tree_sum_pass(const TrackPass *pass, TreeOptions options, StopToken stop_token, TreeTracks *tracks,
                   Error *error) {
    size_t threads = (size_t)MAX(options.threads, 1);
    TreeWork work = {
        .pass = pass,
        .kernels = kernels_for(options.vector_bytes),
        .stop_token = stop_token,
        .tile_cells = MIN(MAX(1024, 2 * pass->plan->spectra), pass->cell_count),
        .first_rate = rate_of_shear(pass, pass->first_shear),
        .workers = allocate(threads, sizeof(TreeWorker), error),
    };
    work.tile_count = (pass->cell_count + work.tile_cells - 1) / work.tile_cells;
    size_t tasks = work.tile_count * (rate_of_shear(pass, pass->end_shear - 1) + 1 - work.first_rate);
    Workers *pool = work.workers ? workers_start(MIN(threads, tasks), error) : NULL;
    bool done = pool && workers_run(pool, tasks, run_task, &work, error);
    workers_stop(pool);
    for (TreeWorker *worker = work.workers; worker && worker < work.workers + threads; worker++) {
        done = done && tree_tracks_append(tracks, worker->found.items, worker->found.count, error);
        void *arrays[] = {worker->found.items, worker->cells, worker->powers, worker->sums, worker->keys};
        for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
    }
    free(work.workers);
    return done;
}
