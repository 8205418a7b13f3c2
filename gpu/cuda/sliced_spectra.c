#include "gpu/cuda/sliced_spectra.h"

#include <string.h>

#include "gpu/cuda/kernels.h"

enum { MOST_SLICE_PAIRS = 32 };

// A plan transforms a whole slice however little of it is in use, so few samples get a small one.
static unsigned log_slice_points(const Device *device, const PairSet *set) {
    size_t points = device->slice_bytes / sizeof(Sample), most = (size_t)MOST_SLICE_PAIRS << set->log_samples;
    size_t fewest = set->length > SLICE_BLOCK_POINTS ? set->length : SLICE_BLOCK_POINTS;
    return 63 - (unsigned)__builtin_clzll(points < fewest ? fewest : points < most ? points : most);
}

// The points, cuFFT's work area and the reordered powers.
size_t sliced_scratch_bytes(const Device *device, const PairSet *set) {
    return (2 * sizeof(Sample) + sizeof(float)) << log_slice_points(device, set);
}

static bool run_slice(Queue *queue, const PairSet *set, const Operands *at, Slice slice, CufftCall complex,
                      Error *error) {
    CufftPlans **plans = &((CudaDevice *)queue->device)->cufft;
    cudaStream_t stream = stream_of(queue);
    if (!cuda_launched(launch_dechirp(set, at, slice, stream), error) ||
        !cufft_transform(plans, complex, stream, error) ||
        !cuda_launched(launch_powers(set, at, slice, stream), error))
        return false;
    if (!set->autocorrelations) return true;
    queue_lap(queue, STAGE_SPECTRA);
    CufftCall real = {complex.log_length, complex.log_points, true,
                      slice.reordered,    slice.points,       complex.work};
    bool launched = cufft_transform(plans, real, stream, error) &&
                    cuda_launched(launch_autocorrelation_sums(set, at, slice, stream), error);
    queue_lap(queue, STAGE_AUTOCORRELATIONS);
    return launched;
}

static bool run_slices(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    unsigned log_points = log_slice_points(queue->device, set);
    size_t points = (size_t)1 << log_points, all_points = (size_t)set->rate_count << set->log_samples;
    float2 *scratch = pointer_to(at->scratch);
    CufftCall call = {set->log_length, log_points, false, scratch, scratch, scratch + points};
    for (size_t first = 0; first < all_points; first += points) {
        size_t left = all_points - first;
        Slice slice = {first, left < points ? left : points, scratch, (float *)(scratch + 2 * points)};
        if (!run_slice(queue, set, at, slice, call, error)) return false;
    }
    return true;
}

static bool record(Queue *queue, SliceGraph *recorded, Error *error) {
    cudaStream_t stream = stream_of(queue);
    if (!cuda_ok(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "recording launches", error))
        return false;
    bool queued = run_slices(queue, &recorded->set, &recorded->at, error);
    cudaGraph_t launches = NULL;
    cudaError_t status = cudaStreamEndCapture(stream, &launches);
    if (queued && !status) status = cudaGraphInstantiateWithFlags(&recorded->graph, launches, 0);
    if (launches) cuda_let_go(cudaGraphDestroy(launches));
    if (!queued) cuda_let_go(status);
    return queued && cuda_ok(status, "recording launches", error);
}

// Whether the two differ only in how many rates they have.
static bool are_alike(const SliceGraph *recorded, SliceGraph wanted) {
    wanted.set.rate_count = recorded->set.rate_count;
    // The very same bits are wanted, and there is no padding.
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c)
    return memcmp(&wanted.set, &recorded->set, sizeof wanted.set) == 0 &&
           memcmp(&wanted.at, &recorded->at, sizeof wanted.at) == 0 &&
           wanted.slice_bytes == recorded->slice_bytes;
}

// A set is hundreds of small launches, which would keep a host core busy. So the second full set of its kind
// is recorded as a graph, and the rest replay that with their own rates.
bool sliced_spectra(Queue *queue, const PairSet *set, const Operands *at, Error *error) {
    CudaQueue *cuda = (CudaQueue *)queue;
    if (!buffer_reserve(queue->device, &cuda->graph_rates, MAX_STRIPE_PAIRS * sizeof(Rate), error))
        return false;
    SliceGraph *recorded = &cuda->graphs[set->log_length][set->pulses];
    SliceGraph wanted = {*set, *at, queue->device->slice_bytes, NULL};
    wanted.at.rates = cuda->graph_rates.start;
    bool is_new = !are_alike(recorded, wanted) || set->rate_count > recorded->set.rate_count;
    if (is_new && recorded->graph) cuda_let_go(cudaGraphExecDestroy(recorded->graph));
    if (is_new) *recorded = wanted;
    if (is_new || set->rate_count < recorded->set.rate_count || queue->timed)
        return run_slices(queue, set, at, error);

    if (!recorded->graph) {
        cuda_begin_alone();
        bool done = record(queue, recorded, error);
        cuda_end_alone();
        if (!done) return false;
    }
    cudaError_t status =
        cudaMemcpyAsync(pointer_to(wanted.at.rates), pointer_to(at->rates), set->rate_count * sizeof(Rate),
                        cudaMemcpyDeviceToDevice, cuda->stream);
    return cuda_ok(status ? status : cudaGraphLaunch(recorded->graph, cuda->stream), "replaying launches",
                   error);
}
