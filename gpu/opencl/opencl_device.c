#include "gpu/opencl/opencl_device.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/threads.h"
#include "gpu/opencl/spectra.h"
#include "gpu/opencl/stages.h"

// Drivers wait by spinning, and for ever. So we ask between naps, which grow to keep the asking cheap.
static const double FIRST_NAP = 1e-4, LONGEST_NAP = 1e-3, NAP_GROWTH = 1.5;

// A GPU's stripe takes hundredths of a second, but another program may have the card for a while.
static const double GPU_PATIENCE = 60, OTHER_PATIENCE = 3600;

// The host's side of a copy, which the driver may touch until the queue is idle.
typedef struct Parcel {
    struct Parcel *next;
    char bytes[];
} Parcel;

typedef struct {
    Queue queue;
    cl_command_queue handle;
    Parcel *parcels;
    bool busy;
} OpenclQueue;

typedef struct {
    cl_mem handle;
    size_t bytes;
} Allocation;

typedef struct {
    const OpenclDevice *device;
    cl_event handle;
} Mark;

static OpenclDevice *device_of(const Queue *queue) {
    return (OpenclDevice *)queue->device;
}

static cl_mem memory_at(DeviceAddress address) {
    return address.buffer ? ((Allocation *)address.buffer)->handle : NULL;
}

static bool enter(Device *device, Error *error) {
    const OpenclDevice *own = (OpenclDevice *)device;
    return !own->hung || FAIL(error, ERROR_DEVICE, "%s hangs: it has not answered for %g seconds",
                              device->name, own->patience);
}

static void close_device(Device *device) {
    OpenclDevice *own = (OpenclDevice *)device;
    if (own->context && !own->hung) {
        kernels_release(&own->cl, own->kernels);
        own->cl.ReleaseContext(own->context);
    }
    free(own);
}

// OpenCL does not tell what other programs hold.
static bool free_bytes(Device *device, size_t *bytes, Error *error) {
    (void)error;
    const OpenclDevice *own = (OpenclDevice *)device;
    *bytes = own->card.memory_bytes > own->taken_bytes ? own->card.memory_bytes - own->taken_bytes : 0;
    return true;
}

static void *allocate_buffer(Device *device, size_t bytes, Error *error) {
    OpenclDevice *own = (OpenclDevice *)device;
    Allocation *allocation = enter(device, error) ? allocate(1, sizeof *allocation, error) : NULL;
    if (!allocation) return NULL;
    cl_int status;
    *allocation =
        (Allocation){own->cl.CreateBuffer(own->context, CL_MEM_READ_WRITE, bytes, NULL, &status), bytes};
    if (!opencl_ok(status, "taking memory", error)) {
        free(allocation);
        return NULL;
    }
    own->taken_bytes += bytes;
    return allocation;
}

static void release_buffer(Device *device, void *buffer) {
    OpenclDevice *own = (OpenclDevice *)device;
    Allocation *allocation = buffer;
    if (!own->hung) own->cl.ReleaseMemObject(allocation->handle);
    own->taken_bytes -= allocation->bytes;
    free(allocation);
}

static Queue *open_queue(Device *device, Error *error) {
    OpenclDevice *own = (OpenclDevice *)device;
    OpenclQueue *queue = allocate(1, sizeof *queue, error);
    if (!queue) return NULL;
    cl_int status;
    queue->handle =
        own->cl.CreateCommandQueue(own->context, own->card.id, CL_QUEUE_PROFILING_ENABLE, &status);
    if (opencl_ok(status, "making a queue", error)) return &queue->queue;
    free(queue);
    return NULL;
}

// For a command that is about to be queued.
static cl_command_queue busy_handle(Queue *queue) {
    ((OpenclQueue *)queue)->busy = true;
    return ((OpenclQueue *)queue)->handle;
}

// Counts its naps and not the clock, which also runs while the process or the computer is suspended.
static bool sleep_until_idle(Queue *queue, Error *error) {
    OpenclDevice *device = device_of(queue);
    OpenclQueue *own = (OpenclQueue *)queue;
    if (!enter(queue->device, error)) return false;
    if (!own->busy) return true;
    cl_event end = NULL;
    cl_int state = CL_QUEUED, status = device->cl.EnqueueMarkerWithWaitList(own->handle, 0, NULL, &end);
    if (!status) status = device->cl.Flush(own->handle);
    double slept = 0, nap = FIRST_NAP;
    while (!status) {
        status = device->cl.GetEventInfo(end, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (status || state <= CL_COMPLETE) break;
        device->hung = slept > device->patience;
        if (!enter(queue->device, error)) return false;
        sleep_seconds(nap);
        slept += nap;
        nap = fmin(nap * NAP_GROWTH, LONGEST_NAP);
    }
    if (end) device->cl.ReleaseEvent(end);
    own->busy = status || state;
    return opencl_ok(status ? status : state, "computing", error);
}

static bool wait_for_queue(Queue *queue, Error *error) {
    if (!sleep_until_idle(queue, error)) return false;
    for (Parcel **parcels = &((OpenclQueue *)queue)->parcels; *parcels;) {
        Parcel *first = *parcels;
        *parcels = first->next;
        free(first);
    }
    return true;
}

// After a failure the parcels are left to the driver.
static void close_queue(Queue *queue) {
    wait_for_queue(queue, &(Error){0});
    if (!device_of(queue)->hung) device_of(queue)->cl.ReleaseCommandQueue(((OpenclQueue *)queue)->handle);
    free(queue);
}

static char *add_parcel(Queue *queue, size_t bytes, Error *error) {
    OpenclQueue *own = (OpenclQueue *)queue;
    Parcel *parcel = allocate(1, sizeof *parcel + bytes, error);
    if (!parcel) return NULL;
    parcel->next = own->parcels;
    own->parcels = parcel;
    return parcel->bytes;
}

static bool upload(Queue *queue, DeviceAddress to, const void *from, size_t bytes, Error *error) {
    char *copy = add_parcel(queue, bytes, error);
    if (!copy) return false;
    memcpy(copy, from, bytes);
    cl_int status = device_of(queue)->cl.EnqueueWriteBuffer(busy_handle(queue), memory_at(to), CL_FALSE,
                                                            to.offset, bytes, copy, 0, NULL, NULL);
    return opencl_ok(status, "copying to the device", error);
}

static bool download(Queue *queue, void *to, DeviceAddress from, size_t bytes, Error *error) {
    char *copy = add_parcel(queue, bytes, error);
    if (!copy) return false;
    cl_int status = device_of(queue)->cl.EnqueueReadBuffer(busy_handle(queue), memory_at(from), CL_FALSE,
                                                           from.offset, bytes, copy, 0, NULL, NULL);
    if (!opencl_ok(status, "copying from the device", error) || !sleep_until_idle(queue, error)) return false;
    memcpy(to, copy, bytes);
    return true;
}

static bool clear(Queue *queue, DeviceAddress at, size_t bytes, Error *error) {
    const cl_uint zero = 0;
    cl_int status = device_of(queue)->cl.EnqueueFillBuffer(busy_handle(queue), memory_at(at), &zero,
                                                           sizeof zero, at.offset, bytes, 0, NULL, NULL);
    return opencl_ok(status, "clearing memory", error);
}

void opencl_set_local_bytes(Queue *queue, int kernel, size_t bytes) {
    device_of(queue)->kernels[kernel].local_bytes = bytes;
}

static bool launch_kernel(Queue *queue, const Launch *launch, Error *error) {
    const Opencl *cl = &device_of(queue)->cl;
    Kernel kernel = device_of(queue)->kernels[launch->kernel];
    cl_int status = cl->SetKernelArg(kernel.handle, 0, launch->number_bytes, launch->numbers);
    for (cl_uint argument = 1; !status && argument + 1 < kernel.argument_count; argument += 2) {
        DeviceAddress address = launch->buffers[argument / 2];
        cl_mem memory = memory_at(address);
        cl_uint offset = (cl_uint)address.offset;
        status = cl->SetKernelArg(kernel.handle, argument, sizeof(cl_mem), &memory);
        if (!status) status = cl->SetKernelArg(kernel.handle, argument + 1, sizeof offset, &offset);
    }
    if (!status && kernel.local_bytes)
        status = cl->SetKernelArg(kernel.handle, kernel.argument_count - 1, kernel.local_bytes, NULL);
    size_t threads = launch->grid.threads, all_threads = launch->grid.blocks * threads;
    if (!status)
        status = cl->EnqueueNDRangeKernel(busy_handle(queue), kernel.handle, 1, NULL, &all_threads, &threads,
                                          0, NULL, NULL);
    // Drivers may hold commands back, and then send so many together that the desktop stalls.
    if (!status) status = cl->Flush(busy_handle(queue));
    return opencl_ok(status, "starting a kernel", error);
}

static void drop_mark(void *event) {
    Mark *mark = event;
    if (mark->handle && !mark->device->hung) mark->device->cl.ReleaseEvent(mark->handle);
    free(mark);
}

static bool add_mark(Queue *queue, void **event, Error *error) {
    if (*event) drop_mark(*event);
    Mark *mark = *event = allocate(1, sizeof *mark, error);
    if (!mark) return false;
    mark->device = device_of(queue);
    return opencl_ok(mark->device->cl.EnqueueMarkerWithWaitList(busy_handle(queue), 0, NULL, &mark->handle),
                     "timing", error);
}

static bool read_mark(const Mark *mark, cl_ulong *nanoseconds, Error *error) {
    return opencl_ok(mark->device->cl.GetEventProfilingInfo(mark->handle, CL_PROFILING_COMMAND_END,
                                                            sizeof *nanoseconds, nanoseconds, NULL),
                     "timing", error);
}

static bool seconds_between(void *earlier, void *later, double *seconds, Error *error) {
    cl_ulong start, end;
    if (!read_mark(earlier, &start, error) || !read_mark(later, &end, error)) return false;
    *seconds = end > start ? (double)(end - start) / 1e9 : 0;
    return true;
}

static const DeviceMethods METHODS = {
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
    .launch = launch_kernel,
    .transform = opencl_transform,
    .wait = wait_for_queue,
    .mark = add_mark,
    .seconds_between = seconds_between,
    .drop_event = drop_mark,
};

static bool start(OpenclDevice *own, int number, KernelCache *cache, Error *error) {
    Card *card = &own->card;
    if (!opencl_load(&own->cl, error) || !card_find(&own->cl, number, card, error) ||
        !card_check(card, error))
        return false;
    cl_int status;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)card->platform, 0};
    own->context = own->cl.CreateContext(properties, 1, &card->id, NULL, NULL, &status);
    return opencl_ok(status, "starting", error) &&
           kernels_create(&own->cl, card, own->context, cache, own->kernels, error);
}

OpenclDevice *opencl_device_open(int number, KernelCache *cache, Error *error) {
    OpenclDevice *own = allocate(1, sizeof *own, error);
    if (!own) return NULL;
    if (!start(own, number, cache, error)) {
        close_device(&own->device);
        return NULL;
    }
    own->patience = own->card.is_gpu ? GPU_PATIENCE : OTHER_PATIENCE;
    Device *device = &own->device;
    opencl_add_stages(device);
    device->methods = &METHODS;
    device->number = number;
    // Kernels take offsets of 32 bits.
    device->largest_buffer = own->card.largest_buffer < INT32_MAX ? own->card.largest_buffer : INT32_MAX;
    snprintf(device->name, sizeof device->name, "OpenCL device %d (%.90s)", number, own->card.name);
    return own;
}
