#include "gpu/pipeline.h"

enum {
    ALIGNMENT = 512,
    VALUE_BYTES = 4,
    SLICE_POINT_BYTES = 8 + 4 + 8,

    MOST_SLICE_PAIRS = 32
};

// Enough that launches cost little, and few enough that none lasts long.
static const size_t MOST_FUSED_POINTS = 32 << 20, MOST_PORTABLE_POINTS = 16 << 20;

// Each is several times the worst error measured: tests/screens/stages_test prints the shares.
static const Precision SINGLE = {SINGLE_PRECISION_RELATIVE, SINGLE_PRECISION_LEAKAGE}, HALF = {0.01F, 0.006F};

// The bytes that one job takes of each part of the arena, and that the batch takes once for its slice.
typedef struct {
    size_t points, power, means, tiles;
    size_t slice;
} Needs;

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static unsigned log_of(size_t count) {
    return 63 - (unsigned)__builtin_clzll(count);
}

bool device_can_fuse(const Device *device) {
    enum { FIRST_FUSED_GENERATION = 80 };
    return device->generation >= FIRST_FUSED_GENERATION &&
           device->shared_bytes >= block_fft_shared_bytes(LOG_SHORTEST_IN_PASSES - 1);
}

// Two streams share the L2 cache with the samples.
size_t usual_slice_bytes(const Device *device) {
    return device->l2_bytes / 3;
}

bool pipeline_is_fused(const Pipeline *pipeline, const LengthPlan *at, bool careful) {
    uint32_t longest = 1U << LOG_LONGEST_IN_PASSES;
    return pipeline->fused && !careful &&
           (at->autocorrelations ? at->length == longest : at->length <= longest);
}

static bool takes_passes(const Pipeline *pipeline, unsigned log_length) {
    return log_length > LOG_LONGEST_IN_BLOCK ||
           block_fft_shared_bytes(log_length) > pipeline->device.shared_bytes;
}

// A plan transforms a whole slice however little of it is in use, so few samples get a small one.
static unsigned log_slice_points(const Pipeline *pipeline, const LengthPlan *at) {
    size_t points =
        smaller(pipeline->slice_bytes / sizeof(Sample), (size_t)MOST_SLICE_PAIRS * at->length * at->spectra);
    return log_of(larger(points, larger(at->length, SLICE_BLOCK_POINTS)));
}

static Needs needs_of(const Pipeline *pipeline, const LengthPlan *at, bool fused, bool pulses) {
    size_t samples = (size_t)at->length * at->spectra;
    unsigned log_length = log_of(at->length);
    return (Needs){
        .points = fused && takes_passes(pipeline, log_length) ? samples * FUSED_POINT_BYTES : 0,
        .power = at->gaussians || at->triplets || pulses ? samples * VALUE_BYTES : 0,
        .means = pulses ? (size_t)at->segment_count * at->length * 2 * sizeof(float) : 0,
        .tiles = pulses ? fold_tile_bytes(at, &pipeline->resident.folds[log_length]) : 0,
        .slice = fused ? 0 : (size_t)SLICE_POINT_BYTES << log_slice_points(pipeline, at),
    };
}

static size_t job_bytes(Needs needs) {
    return needs.points + needs.power + needs.means + needs.tiles;
}

static size_t fixed_bytes(Needs needs) {
    return needs.slice + sizeof needs / sizeof(size_t) * ALIGNMENT;
}

size_t pipeline_least_arena(const Pipeline *pipeline) {
    size_t least = 0;
    for (int slot = 0; slot < LOG_LENGTHS; slot++) {
        const LengthPlan *at = &pipeline->resident.prepared->plan.lengths[slot];
        for (int careful = 0; careful < 2 && at->pair_count > 0; careful++) {
            Needs needs =
                needs_of(pipeline, at, pipeline_is_fused(pipeline, at, careful), at->pulse_pair_count > 0);
            least = larger(least, fixed_bytes(needs) + job_bytes(needs));
        }
    }
    return least;
}

static bool uses_sums(const Pipeline *pipeline, const Batch *batch) {
    if (batch->half) return takes_passes(pipeline, batch->log_length);
    return batch->at.length > SLICE_BLOCK_POINTS || batch->at.autocorrelations;
}

// Hands out the next part of an arena, or NULL for no bytes.
static void *carve(char **free_space, size_t bytes) {
    char *part = *free_space;
    *free_space += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return bytes ? part : NULL;
}

static bool finish_stage(Workspace *workspace, Stage stage, cudaError_t status, Error *error) {
    return cuda_ok(status, "starting a kernel", error) &&
           stopwatch_lap(&workspace->watch, stage, workspace->stream, error);
}

static bool run_fused_spectra(const Pipeline *pipeline, Workspace *workspace, const Batch *batch,
                              void *points, Error *error) {
    FusedTables tables = resident_tables(&pipeline->resident);
    cudaStream_t stream = workspace->stream;
    if (!points)
        return finish_stage(workspace, STAGE_SPECTRA, launch_block_spectra(batch, tables, stream), error);
    return finish_stage(workspace, STAGE_SPECTRA, launch_long_spectra(batch, tables, points, stream),
                        error) &&
           (!batch->at.autocorrelations ||
            finish_stage(workspace, STAGE_AUTOCORRELATIONS,
                         launch_long_autocorrelations(batch, tables, points, stream), error));
}

static bool run_slice(Pipeline *pipeline, Workspace *workspace, const Batch *batch, Slice slice,
                      Transforms complex, Error *error) {
    cudaStream_t stream = workspace->stream;
    if (!cuda_ok(launch_dechirp(batch, pipeline->resident.samples.memory, slice, stream), "starting a kernel",
                 error) ||
        !cufft_transform(&pipeline->cufft, complex, stream, error) ||
        !finish_stage(workspace, STAGE_SPECTRA, launch_powers(batch, slice, stream), error))
        return false;
    Transforms real = {complex.log_length, complex.log_points, true,
                       slice.reordered,    slice.points,       complex.work};
    return !batch->at.autocorrelations ||
           (cufft_transform(&pipeline->cufft, real, stream, error) &&
            finish_stage(workspace, STAGE_AUTOCORRELATIONS, launch_autocorrelation_sums(batch, slice, stream),
                         error));
}

static bool run_portable_spectra(Pipeline *pipeline, Workspace *workspace, const Batch *batch, char *room,
                                 Error *error) {
    unsigned log_points = log_slice_points(pipeline, &batch->at);
    size_t slice_points = (size_t)1 << log_points,
           all_points = (size_t)batch->job_count << batch->log_samples;
    Sample *points = carve(&room, slice_points * sizeof(Sample));
    float *reordered = carve(&room, slice_points * sizeof(float));
    Transforms transforms = {batch->log_length, log_points, false, points, points, room};
    for (size_t first = 0; first < all_points; first += slice_points) {
        Slice slice = {first, smaller(slice_points, all_points - first), points, reordered};
        if (!run_slice(pipeline, workspace, batch, slice, transforms, error)) return false;
    }
    return true;
}

static bool run_searches(const Resident *resident, Workspace *workspace, const Batch *batch, void *tiles,
                         Error *error) {
    cudaStream_t stream = workspace->stream;
    if (batch->at.gaussians) {
        uint32_t points = resident->prepared->plan.gaussian.points;
        const float *floors = (const float *)workspace->floors.memory + (size_t)batch->log_length * points;
        cudaError_t status = launch_gaussians(batch, resident->device_sift.memory, points, floors, stream);
        if (!finish_stage(workspace, STAGE_GAUSSIANS, status, error)) return false;
    }
    if ((batch->at.triplets || batch->pulses) &&
        !finish_stage(workspace, STAGE_TRIPLETS, launch_segments(batch, stream), error))
        return false;
    if (!batch->pulses) return true;
    const float *scales =
        (const float *)resident->fold_scales.memory + resident->first_fold_scale[batch->log_length];
    return finish_stage(workspace, STAGE_PULSES,
                        launch_folds(batch, &resident->folds[batch->log_length], scales, tiles, stream),
                        error);
}

static bool run_batch(Pipeline *pipeline, Workspace *workspace, Batch *batch, Needs needs, Error *error) {
    char *free_space = workspace->arena.memory;
    void *slice = carve(&free_space, needs.slice),
         *points = carve(&free_space, needs.points * batch->job_count);
    batch->power = carve(&free_space, needs.power * batch->job_count);
    batch->means = carve(&free_space, needs.means * batch->job_count);
    void *tiles = carve(&free_space, needs.tiles * batch->job_count);
    return (batch->half ? run_fused_spectra(pipeline, workspace, batch, points, error)
                        : run_portable_spectra(pipeline, workspace, batch, slice, error)) &&
           (!uses_sums(pipeline, batch) ||
            finish_stage(workspace, STAGE_SPECTRA, launch_conclusions(batch, workspace->stream), error)) &&
           run_searches(&pipeline->resident, workspace, batch, tiles, error);
}

// A batch on the portable path is hundreds of small launches, which would keep a host core busy. So the
// second full batch of its kind is recorded as a graph, and the rest replay that with their own jobs.
static bool replay_batch(Pipeline *pipeline, Workspace *workspace, Batch batch, Needs needs, Error *error) {
    Recording *recording = &workspace->recordings[batch.log_length][batch.pulses];
    if (recording->uses++ == 0) return run_batch(pipeline, workspace, &batch, needs, error);
    const Job *jobs = batch.jobs;
    batch.jobs = workspace->replayed_jobs.memory;
    if (!recording->graph) {
        if (!workspace_begin_recording(workspace, error)) return false;
        bool queued = run_batch(pipeline, workspace, &batch, needs, error);
        if (!workspace_end_recording(workspace, queued, recording, error)) return false;
    }
    return workspace_replay(workspace, recording, jobs, batch.job_count, error);
}

static size_t jobs_that_fit(const Pipeline *pipeline, const Workspace *workspace, const Batch *batch,
                            Needs needs) {
    size_t jobs = (batch->half ? MOST_FUSED_POINTS : MOST_PORTABLE_POINTS) >> batch->log_samples;
    if (job_bytes(needs) > 0)
        jobs = smaller(jobs, (workspace->arena.bytes - fixed_bytes(needs)) / job_bytes(needs));
    if (uses_sums(pipeline, batch))
        jobs = smaller(jobs,
                       workspace->sums.bytes / sizeof(SpectrumSums) / batch_lanes(batch) / batch->at.spectra);
    return jobs;
}

bool pipeline_run(Pipeline *pipeline, Workspace *workspace, Batch whole, Error *error) {
    Needs needs = needs_of(pipeline, &whole.at, whole.half, whole.pulses);
    Batch batch = whole;

    batch.log_rows = needs.points ? batch.log_length - LOG_ROW_LENGTH : 0;
    batch.unit = whole.half && batch.log_length % 2 ? 0.5F : 1; // see sample_scale
    batch.sums = workspace->sums.memory;
    batch.precision = whole.half ? HALF : SINGLE;

    size_t most_jobs = jobs_that_fit(pipeline, workspace, &batch, needs);
    for (size_t first = 0; first < whole.job_count; first += most_jobs) {
        batch.jobs = whole.jobs + first;
        batch.job_count = (uint32_t)smaller(most_jobs, whole.job_count - first);
        bool replayed = !batch.half && batch.job_count == most_jobs && !workspace->watch.running;
        if (!(replayed ? replay_batch(pipeline, workspace, batch, needs, error)
                       : run_batch(pipeline, workspace, &batch, needs, error)))
            return false;
    }
    return true;
}

bool pipeline_settle_doubts(const Pipeline *pipeline, Workspace *workspace, const Batch *stripe,
                            Error *error) {
    const Resident *resident = &pipeline->resident;
    Batch batch = *stripe;
    batch.precision = SINGLE;
    cudaError_t status =
        launch_second_look(&batch, resident->samples.memory, resident->device_sift.memory,
                           resident->prepared->plan.gaussian.points, workspace->floors.memory,
                           workspace->profiles.memory, workspace->stream);
    return finish_stage(workspace, STAGE_GAUSSIANS, status, error);
}
