#include "gpu/opencl/stages.h"

#include <math.h>
#include <sys/param.h>

#include "gpu/opencl/kernels/numbers.h"
#include "gpu/opencl/spectra.h"

// Measured on an H100.
static const ByStage COSTS = {{1.3e-13, 2e-13, 3e-12, 1.6e-12, 2.3e-13}};

// So many for each of the card's lanes make a kernel of a fraction of a millisecond. Much shorter ones would
// keep the host busy with launches.
enum { POINTS_A_LANE = 2048, SLICE_POINTS_A_LANE = 1024 };
enum { FEWEST_POINTS = 1 << 20, MOST_POINTS = 32 << 20 };

// Gaussians and triplets

enum { LOG_FEWEST_COLUMNS = 3 }; // that are read together: 32 bytes

static bool launch_gaussians(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    enum { FEWEST_BLOCKS_A_RATE = 64 };
    uint32_t columns = MIN(GAUSSIAN_TILE / set->profile_points, MOST_GAUSSIAN_COLUMNS);
    columns = MIN(columns, MAX(set->length / FEWEST_BLOCKS_A_RATE, 1U << LOG_FEWEST_COLUMNS));
    Columns job = {*set, (uint32_t)__builtin_ctz(columns)};
    size_t blocks = (size_t)set->rate_count * (set->length / columns);
    LAUNCH(queue, gaussians, blocks, job, at->power, at->rates, at->sift, at->floors, at->findings);
    return queue_check(queue, error);
}

static size_t column_count(const PairSet *set) {
    return (size_t)set->rate_count * set->segment_count * set->length;
}

// Threads share a long segment's column, since its length leaves few columns to go round.
// Each column's highest point is left at the start of the scratch, for the folds.
static bool launch_segments(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    enum { POINTS_A_THREAD = 64 };
    Columns job = {*set, MIN(set->log_length, LOG_THREADS)};
    while (job.log_columns > LOG_FEWEST_COLUMNS &&
           set->segment_length > (uint32_t)POINTS_A_THREAD * THREADS >> job.log_columns)
        job.log_columns--;
    size_t blocks = column_count(set) >> job.log_columns;
    LAUNCH(queue, segments, blocks, job, at->power, at->rates, at->means, at->scratch, at->findings);
    return queue_check(queue, error);
}

// Folds

// The last bytes are for the kernel's own variables.
enum { LOG_BANKS = 5, MOST_LOCAL_BYTES = 48 << 10, RESERVED_LOCAL_BYTES = 256 };

// Clock cycles: a lane's for a group of folds, for each point of the segment; a thread's; and a launch's,
// which must not stall a desktop.
static const double GROUP_CYCLES = 20, THREAD_CYCLES = 1.7e5, LAUNCH_CYCLES = 5e6;
static const double LONG_SLOWDOWN = 1.7; // without local memory

static size_t tile_bytes(const Folding *job) {
    return sizeof(uint32_t) * job->stride << job->log_twins;
}

static bool fits_locally(const Card *card, const Folding *job) {
    return tile_bytes(job) + RESERVED_LOCAL_BYTES <= MIN(card->local_bytes, MOST_LOCAL_BYTES);
}

// As many twins as fit, or else one. Threads that lie together then read different banks.
static Folding lay_out_tile(const Card *card, const PairSet *set) {
    Folding job = {*set, .log_twins = MIN(set->log_length - 1, LOG_BANKS)};
    for (;; job.log_twins--) {
        uint32_t banks = 1U << (LOG_BANKS - job.log_twins);
        job.stride = ((set->segment_length + COLUMN_PADDING + banks - 1) / banks | 1) * banks;
        if (job.log_twins == 0 || fits_locally(card, &job)) return job;
    }
}

// Sets the parts, and returns how many blocks make one launch.
static size_t share_out_groups(const Card *card, Folding *job) {
    uint32_t groups = 0, n = job->set.segment_length;
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++) groups += groups_with(terms, n);
    double group_cycles = GROUP_CYCLES * n * (fits_locally(card, job) ? 1 : LONG_SLOWDOWN);
    double rounds = fmax(ceil((double)groups / (THREADS >> job->log_twins)), 1);
    job->parts = (uint32_t)ceil(rounds / fmax(floor(THREAD_CYCLES / group_cycles), 1));
    double blocks_at_once = fmax((double)card->lanes / THREADS, 1);
    return (size_t)(blocks_at_once * fmax(LAUNCH_CYCLES / (rounds / job->parts * group_cycles), 2));
}

static bool launch_folds(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    const Card *card = card_of(queue->device);
    Folding job = lay_out_tile(card, set);
    bool local = fits_locally(card, &job);
    size_t most_blocks = share_out_groups(card, &job), tiles = column_count(set) / 2 >> job.log_twins;
    DeviceAddress peaks = at->scratch, laid_out = address_plus(peaks, column_count(set) * sizeof(float));
    if (!local) LAUNCH(queue, lay_out_segments, tiles, job, at->power, at->means, peaks, laid_out);
    if (local) opencl_set_local_bytes(queue, OPENCL_folds, tile_bytes(&job));
    // Launches of one size leave no small last one to run on a card that is mostly idle.
    size_t all = tiles * job.parts, launches = (all + most_blocks - 1) / most_blocks;
    for (; launches > 0; launches--) {
        size_t blocks = (all - job.first_block) / launches;
        if (local)
            LAUNCH(queue, folds, blocks, job, at->power, at->means, peaks, at->rates, at->fold_scales,
                   at->findings);
        else
            LAUNCH(queue, long_folds, blocks, job, laid_out, at->means, peaks, at->rates, at->fold_scales,
                   at->findings);
        job.first_block += blocks;
    }
    return queue_check(queue, error);
}

// The whole

static Needs plan(const Device *device, PairSet *set) {
    const Card *card = card_of(device);
    Needs needs = opencl_spectra_needs(device, set);
    needs.most_points = MIN(MAX(card->lanes * POINTS_A_LANE, FEWEST_POINTS), MOST_POINTS);
    Folding folding = lay_out_tile(card, set);
    size_t twin_bytes = 2 * sizeof(float) + (fits_locally(card, &folding) ? 0 : tile_bytes(&folding));
    if (set->pulses)
        needs.scratch_bytes_a_rate =
            MAX(needs.scratch_bytes_a_rate, twin_bytes * set->segment_count * set->length / 2);
    return needs;
}

static const Stages STAGES = {plan, opencl_spectra, launch_gaussians, launch_segments, launch_folds};

// One queue with all the memory is quicker than two with half. A slice shares the cache with the samples.
void opencl_add_stages(Device *device) {
    const Card *card = card_of(device);
    device->stages = &STAGES;
    device->costs = COSTS;
    device->queues = 1;
    size_t least_points = MAX(card->lanes * SLICE_POINTS_A_LANE, FEWEST_POINTS / 2);
    device->usual_slice_bytes = MAX(card->cache_bytes / 2, least_points * sizeof(Sample));
}
