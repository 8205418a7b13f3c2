#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "gpu/cuda/cuda_device.h"
#include "gpu/cuda/kernels.h"

bool cuda_ok(cudaError_t status, const char *doing, Error *error) {
    if (status == cudaSuccess) return true;
    (void)cudaGetLastError(); // or the next launch would be blamed for it
    return FAIL(error, ERROR_DEVICE, "CUDA failed while %s: %s", doing, cudaGetErrorString(status));
}

void cuda_let_go(cudaError_t status) {
    if (status != cudaSuccess) (void)cudaGetLastError();
}

static pthread_mutex_t alone = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int alone_depth;

void cuda_begin_alone(void) {
    if (alone_depth++ == 0) pthread_mutex_lock(&alone);
}

void cuda_end_alone(void) {
    if (--alone_depth == 0) pthread_mutex_unlock(&alone);
}

static bool enter(Device *device, Error *error) {
    return cuda_ok(cudaSetDevice(device->number), "choosing the GPU", error);
}

static void close_device(Device *device) {
    cuda_begin_alone();
    cufft_plans_destroy(((CudaDevice *)device)->cufft);
    cuda_end_alone();
    free(device);
}

static bool free_bytes(Device *device, size_t *bytes, Error *error) {
    (void)device;
    size_t all_bytes;
    return cuda_ok(cudaMemGetInfo(bytes, &all_bytes), "asking about free memory", error);
}

static void *allocate_buffer(Device *device, size_t bytes, Error *error) {
    (void)device;
    void *buffer;
    return cuda_ok(cudaMalloc(&buffer, bytes), "taking GPU memory", error) ? buffer : NULL;
}

static void release_buffer(Device *device, void *buffer) {
    (void)device;
    cuda_begin_alone();
    cuda_let_go(cudaFree(buffer));
    cuda_end_alone();
}

static void close_queue(Queue *queue) {
    CudaQueue *cuda = (CudaQueue *)queue;
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++)
        for (int pulses = 0; pulses < 2; pulses++)
            if (cuda->graphs[log_length][pulses].graph)
                cuda_let_go(cudaGraphExecDestroy(cuda->graphs[log_length][pulses].graph));
    buffer_release(queue->device, &cuda->graph_rates);
    if (cuda->idle) cuda_let_go(cudaEventDestroy(cuda->idle));
    if (cuda->stream) cuda_let_go(cudaStreamDestroy(cuda->stream));
    free(cuda);
}

static Queue *open_queue(Device *device, Error *error) {
    (void)device;
    CudaQueue *cuda = allocate(1, sizeof *cuda, error);
    if (!cuda) return NULL;
    cudaError_t status = cudaStreamCreateWithFlags(&cuda->stream, cudaStreamNonBlocking);
    if (!status)
        status = cudaEventCreateWithFlags(&cuda->idle, cudaEventBlockingSync | cudaEventDisableTiming);
    if (cuda_ok(status, "making a stream", error)) return &cuda->queue;
    close_queue(&cuda->queue);
    return NULL;
}

static bool upload(Queue *queue, DeviceAddress to, const void *from, size_t bytes, Error *error) {
    return cuda_ok(cudaMemcpyAsync(pointer_to(to), from, bytes, cudaMemcpyHostToDevice, stream_of(queue)),
                   "copying to the GPU", error);
}

static bool download(Queue *queue, void *to, DeviceAddress from, size_t bytes, Error *error) {
    cudaError_t status =
        cudaMemcpyAsync(to, pointer_to(from), bytes, cudaMemcpyDeviceToHost, stream_of(queue));
    return cuda_ok(status ? status : cudaStreamSynchronize(stream_of(queue)), "copying from the GPU", error);
}

static bool clear(Queue *queue, DeviceAddress at, size_t bytes, Error *error) {
    return cuda_ok(cudaMemsetAsync(pointer_to(at), 0, bytes, stream_of(queue)), "clearing memory", error);
}

static bool launch(Queue *queue, const Launch *kernel, Error *error) {
    return cuda_launched(launch_common(kernel, stream_of(queue)), error);
}

static bool transform(Queue *queue, Transforms transforms, Error *error) {
    if (transforms.in_half)
        return cuda_launched(launch_half_transforms(&transforms, stream_of(queue)), error);
    void *points = pointer_to(transforms.points);
    CufftCall call = {transforms.log_length,      transforms.log_points, false, points, points,
                      pointer_to(transforms.work)};
    return (!transforms.samples.buffer ||
            cuda_launched(launch_padded_dechirp(&transforms, stream_of(queue)), error)) &&
           cufft_transform(&((CudaDevice *)queue->device)->cufft, call, stream_of(queue), error);
}

// Waiting for the stream itself would spin.
static bool wait_for(Queue *queue, Error *error) {
    CudaQueue *cuda = (CudaQueue *)queue;
    if (cudaStreamQuery(cuda->stream) == cudaSuccess) return true;
    cudaError_t status = cudaEventRecord(cuda->idle, cuda->stream);
    return cuda_ok(status ? status : cudaEventSynchronize(cuda->idle), "computing", error);
}

static bool mark(Queue *queue, void **event, Error *error) {
    cudaEvent_t own = *event;
    if (!own && !cuda_ok(cudaEventCreate(&own), "timing", error)) return false;
    *event = own;
    return cuda_ok(cudaEventRecord(own, stream_of(queue)), "timing", error);
}

static bool seconds_between(void *earlier, void *later, double *seconds, Error *error) {
    float milliseconds = 0;
    bool timed = cuda_ok(cudaEventElapsedTime(&milliseconds, earlier, later), "timing", error);
    *seconds = milliseconds / 1e3;
    return timed;
}

static void drop_event(void *event) {
    cuda_let_go(cudaEventDestroy(event));
}

const DeviceMethods CUDA_METHODS = {
    .enter = enter,
    .close = close_device,
    .free_bytes = free_bytes,
    .allocate = allocate_buffer,
    .release = release_buffer,
    .open_queue = open_queue,
    .close_queue = close_queue,
    .upload = upload,
    .download = download,
    .clear = clear,
    .launch = launch,
    .transform = transform,
    .wait = wait_for,
    .mark = mark,
    .seconds_between = seconds_between,
    .drop_event = drop_event,
};
