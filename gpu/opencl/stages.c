#include "gpu/opencl/stages.h"

#include <math.h>
#include <sys/param.h>

#include "gpu/opencl/kernels/numbers.h"

// Measured on an H100.
static const ByStage COSTS = {{1.1e-13, 2e-13, 2.5e-12, 1.5e-12, 2.2e-13}};

// So many for each of the card's lanes make a kernel of a fraction of a millisecond. Much shorter ones would
// keep the host busy with launches.
enum { POINTS_A_LANE = 1024, SLICE_POINTS_A_LANE = 256 };
enum { FEWEST_POINTS = 1 << 20, MOST_POINTS = 32 << 20, MOST_SLICE_RATES = 32 };

static uint32_t log_of(size_t count) {
    return 63 - (uint32_t)__builtin_clzll(count);
}

// `numbers` is the kernel's struct, and its buffers follow.
#define LAUNCH(name, blocks, numbers, ...)                                                                   \
    &(Launch) {                                                                                              \
        (KernelName) OPENCL_##name, {blocks, THREADS}, &(numbers), sizeof(numbers), {                        \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }

// Transforms

static uint32_t pass_count(uint32_t log_length) {
    enum { LOG_LONGEST_IN_TWO = 20 }; // beyond it a tile would have too few columns to read memory in runs
    return log_length <= LOG_TILE ? 1 : log_length <= LOG_LONGEST_IN_TWO ? 2 : 3;
}

// A first pass of 256 or more writes in runs, and the rest share what is left.
static uint32_t log_next_radix(const Pass *pass, uint32_t passes_left) {
    uint32_t even_share = (pass->log_length - pass->log_done) / passes_left;
    return pass->log_done == 0 && passes_left > 1 ? MAX(even_share, LOG_THREADS) : even_share;
}

// A run of transforms on its way through its passes.
typedef struct {
    Pass pass; // the next one
    size_t points;
    DeviceAddress from, rates;
    DeviceAddress between[2]; // where the first pass of several writes, and the second of three
} Passage;

static bool launch_pass(Queue *queue, const Passage *passage, DeviceAddress to, Error *error) {
    return opencl_launch(
        queue,
        LAUNCH(transform_pass, passage->points / TILE, passage->pass, passage->from, passage->rates, to), 0,
        error);
}

// Leaves the passage at its last pass.
static bool launch_early_passes(Queue *queue, Passage *passage, Error *error) {
    Pass *pass = &passage->pass;
    for (uint32_t done = 0, count = pass_count(pass->log_length);; done++) {
        pass->log_radix = log_next_radix(pass, count - done);
        if (done + 1 == count) return true;
        if (!launch_pass(queue, passage, passage->between[done], error)) return false;
        passage->from = passage->between[done];
        pass->source = FROM_POINTS;
        pass->log_padding = 0;
        pass->log_done += pass->log_radix;
    }
}

bool opencl_transform(Queue *queue, Transforms transforms, Error *error) {
    Passage passage = {
        .pass = {transforms.samples.buffer ? FROM_STEPS : FROM_POINTS, transforms.log_length,
                 .log_padding = 1, .first_spectrum = transforms.first_spectrum,
                 .log_spectra = transforms.log_spectra, .first_chirp = transforms.first_chirp,
                 .chirp_step = transforms.chirp_step},
        .points = (((size_t)transforms.count << transforms.log_length) + TILE - 1) / TILE * TILE,
        .from = transforms.samples.buffer ? transforms.samples : transforms.points,
        .between = {transforms.work, transforms.points},
    };
    return launch_early_passes(queue, &passage, error) &&
           launch_pass(queue, &passage, transforms.points, error);
}

// Spectra

// A slice goes through all its passes before the next, so that it stays in the cache between them.
static size_t slice_points(const Device *device, const PairSet *set) {
    size_t points = MIN(device->slice_bytes / sizeof(Sample), (size_t)MOST_SLICE_RATES << set->log_samples);
    return (size_t)1 << log_of(MAX(points, MAX(set->length, TILE)));
}

// How the spectra use the scratch: a slice between its passes; its powers, if only an autocorrelation wants
// them; and then the totals of all the set's powers and delays.
typedef struct {
    size_t between, powers, totals_a_rate;
} SpectrumBytes;

static SpectrumBytes spectrum_bytes(const Device *device, const PairSet *set) {
    size_t slice = slice_points(device, set);
    return (SpectrumBytes){(pass_count(set->log_length) - 1) * slice * sizeof(Sample),
                           set->autocorrelations && !set->keeps_power ? slice * sizeof(float) : 0,
                           sizeof(Totals) * totals_a_spectrum(set) * set->spectra};
}

static bool launch_powers(Queue *queue, const PairSet *set, const Operands *at, Passage passage,
                          DeviceAddress power, DeviceAddress totals, Error *error) {
    bool cosine = passage.pass.source == FROM_POWERS;
    if (!launch_early_passes(queue, &passage, error)) return false;
    PowerPass last = {passage.pass, !cosine && (set->keeps_power || set->autocorrelations), cosine};
    totals.offset += sizeof(Totals) * totals_a_spectrum(set) * passage.pass.first_transform;
    return opencl_launch(
        queue,
        LAUNCH(power_pass, passage.points / TILE, last, passage.from, at->rates, power, totals, at->findings),
        0, error);
}

static bool launch_spectra(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    SpectrumBytes bytes = spectrum_bytes(queue->device, set);
    DeviceAddress of_powers = address_plus(at->scratch, bytes.between + bytes.powers),
                  of_delays = address_plus(of_powers, bytes.totals_a_rate * set->rate_count);
    size_t all = (size_t)set->rate_count << set->log_samples;
    size_t slice = bytes.between || set->autocorrelations ? slice_points(queue->device, set) : all;
    uint32_t log_padding = set->length < EACH;
    for (size_t first = 0; first < all; first += slice) {
        DeviceAddress power = set->keeps_power ? address_plus(at->power, first * sizeof(float))
                                               : address_plus(at->scratch, bytes.between);
        Passage passage = {
            .pass = {FROM_RATES, set->log_length + log_padding, log_padding,
                     .first_transform = (uint32_t)(first >> set->log_length),
                     .log_spectra = log_of(set->spectra)},
            .points = MIN(slice, all - first) << log_padding,
            .from = at->samples,
            .rates = at->rates,
            .between = {at->scratch, address_plus(at->scratch, bytes.between / 2)},
        };
        if (!launch_powers(queue, set, at, passage, power, of_powers, error)) return false;
        if (!set->autocorrelations) continue;
        queue_lap(queue, STAGE_SPECTRA);
        passage.pass.source = FROM_POWERS;
        passage.from = power;
        if (!launch_powers(queue, set, at, passage, power, of_delays, error)) return false;
        queue_lap(queue, STAGE_AUTOCORRELATIONS);
    }
    return opencl_launch(queue,
                         LAUNCH(join_totals, (size_t)set->rate_count * MAX(set->spectra / THREADS, 1), *set,
                                of_powers, of_delays, at->rates, at->sums, at->findings),
                         0, error);
}

// Gaussians and triplets

enum { LOG_FEWEST_COLUMNS = 3 }; // that are read together: 32 bytes

static bool launch_gaussians(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    enum { FEWEST_BLOCKS_A_RATE = 64 };
    uint32_t columns = MIN(GAUSSIAN_TILE / set->profile_points, MOST_GAUSSIAN_COLUMNS);
    columns = MIN(columns, MAX(set->length / FEWEST_BLOCKS_A_RATE, 1U << LOG_FEWEST_COLUMNS));
    Columns job = {*set, log_of(columns)};
    size_t blocks = (size_t)set->rate_count * (set->length / columns);
    return opencl_launch(
        queue, LAUNCH(gaussians, blocks, job, at->power, at->rates, at->sift, at->floors, at->findings), 0,
        error);
}

static size_t column_count(const PairSet *set) {
    return (size_t)set->rate_count * set->segment_count * set->length;
}

// Threads share a long segment's column, since its length leaves few columns to go round.
static bool launch_segments(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    enum { POINTS_A_THREAD = 64 };
    Columns job = {*set, MIN(set->log_length, LOG_THREADS)};
    while (job.log_columns > LOG_FEWEST_COLUMNS &&
           set->segment_length > (uint32_t)POINTS_A_THREAD * THREADS >> job.log_columns)
        job.log_columns--;
    size_t blocks = column_count(set) >> job.log_columns;
    return opencl_launch(queue, LAUNCH(segments, blocks, job, at->power, at->rates, at->means, at->findings),
                         0, error);
}

// Folds

// The last bytes are for the kernel's own variables.
enum { LOG_BANKS = 5, MOST_LOCAL_BYTES = 48 << 10, RESERVED_LOCAL_BYTES = 256 };

// Clock cycles: a lane's for a group of folds, for each point of the segment; a thread's; and a launch's,
// which must not stall a desktop.
static const double GROUP_CYCLES = 16, THREAD_CYCLES = 1.4e5, LAUNCH_CYCLES = 5e6;

static size_t tile_bytes(const Folding *job) {
    return sizeof(float) * job->column_stride << job->log_columns;
}

static bool fits_locally(const Card *card, const Folding *job) {
    return tile_bytes(job) + RESERVED_LOCAL_BYTES <= MIN(card->local_bytes, MOST_LOCAL_BYTES);
}

// As many columns as fit, or else one. Threads that lie together then read different banks.
static Folding lay_out_tile(const Card *card, const PairSet *set) {
    Folding job = {*set, .log_columns = MIN(set->log_length, LOG_BANKS)};
    for (;; job.log_columns--) {
        uint32_t banks = 1U << (LOG_BANKS - job.log_columns);
        job.column_stride = ((set->segment_length + COLUMN_PADDING + banks - 1) / banks | 1) * banks;
        if (job.log_columns == 0 || fits_locally(card, &job)) return job;
    }
}

// Sets the parts, and returns how many blocks make one launch.
static size_t share_out_groups(const Card *card, Folding *job) {
    uint32_t groups = 0, n = job->set.segment_length;
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++) groups += groups_with(terms, n);
    double group_cycles = GROUP_CYCLES * n;
    double rounds = fmax(ceil((double)groups / (THREADS >> job->log_columns)), 1);
    job->parts = (uint32_t)ceil(rounds / fmax(floor(THREAD_CYCLES / group_cycles), 1));
    double blocks_at_once = fmax((double)card->lanes / THREADS, 1);
    return (size_t)(blocks_at_once * fmax(LAUNCH_CYCLES / (rounds / job->parts * group_cycles), 2));
}

static bool launch_folds(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    const Card *card = card_of(queue->device);
    Folding job = lay_out_tile(card, set);
    bool local = fits_locally(card, &job);
    size_t most_blocks = share_out_groups(card, &job), tiles = column_count(set) >> job.log_columns;
    bool queued =
        local || opencl_launch(queue, LAUNCH(lay_out_segments, tiles, job, at->power, at->means, at->scratch),
                               0, error);
    // Launches of one size leave no small last one to run on a card that is mostly idle.
    size_t all = tiles * job.parts, launches = (all + most_blocks - 1) / most_blocks;
    for (; queued && launches > 0; launches--) {
        size_t blocks = (all - job.first_block) / launches;
        Launch *launch =
            local ? LAUNCH(folds, blocks, job, at->power, at->means, at->rates, at->fold_scales, at->findings)
                  : LAUNCH(long_folds, blocks, job, at->scratch, at->means, at->rates, at->fold_scales,
                           at->findings);
        queued = opencl_launch(queue, launch, local ? tile_bytes(&job) : 0, error);
        job.first_block += blocks;
    }
    return queued;
}

// The whole

static Needs plan(const Device *device, PairSet *set) {
    const Card *card = card_of(device);
    SpectrumBytes bytes = spectrum_bytes(device, set);
    Folding folding = lay_out_tile(card, set);
    size_t tiles =
        set->pulses && !fits_locally(card, &folding) ? (size_t)set->segment_count * set->length : 0;
    return (Needs){
        .scratch_bytes = bytes.between + bytes.powers,
        .scratch_bytes_a_rate = MAX(2 * bytes.totals_a_rate, tiles * tile_bytes(&folding)),
        .most_points = MIN(MAX(card->lanes * POINTS_A_LANE, FEWEST_POINTS), MOST_POINTS),
        .sums = set->autocorrelations,
    };
}

static const Stages STAGES = {plan, launch_spectra, launch_gaussians, launch_segments, launch_folds};

// Two queues share the cache with the samples. Some drivers name a smaller cache than they have.
void opencl_add_stages(Device *device) {
    const Card *card = card_of(device);
    device->stages = &STAGES;
    device->costs = COSTS;
    device->queues = 2;
    device->usual_slice_bytes =
        MAX(card->cache_bytes / 3, card->lanes * SLICE_POINTS_A_LANE * sizeof(Sample));
}
