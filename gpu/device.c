#include "gpu/device.h"

#include <stdlib.h>

#include "base/memory.h"

// Calls one of the device's methods, unless the queue has failed.
#define QUEUE(method, ...)                                                                                   \
    queue->failed = queue->failed || !queue->device->methods->method(queue, __VA_ARGS__, &queue->error)

bool buffer_reserve(Device *device, DeviceBuffer *buffer, size_t bytes, Error *error) {
    if (bytes <= buffer->bytes) return true;
    buffer_release(device, buffer);
    buffer->start.buffer = device->methods->allocate(device, bytes, error);
    if (buffer->start.buffer) buffer->bytes = bytes;
    return buffer->start.buffer;
}

void buffer_release(Device *device, DeviceBuffer *buffer) {
    if (buffer->start.buffer) device->methods->release(device, buffer->start.buffer);
    *buffer = (DeviceBuffer){0};
}

Queue *queue_open(Device *device, Error *error) {
    Queue *queue = device->methods->open_queue(device, error);
    if (queue) queue->device = device;
    return queue;
}

void queue_close(Queue *queue) {
    if (!queue) return;
    const DeviceMethods *methods = queue->device->methods;
    for (size_t i = 0; i < queue->laps_made; i++)
        if (queue->laps[i].event) methods->drop_event(queue->laps[i].event);
    free(queue->laps);
    methods->close_queue(queue);
}

void queue_upload(Queue *queue, DeviceAddress to, const void *from, size_t bytes) {
    if (bytes > 0) QUEUE(upload, to, from, bytes);
}

void queue_clear(Queue *queue, DeviceAddress at, size_t bytes) {
    QUEUE(clear, at, bytes);
}

void queue_launch(Queue *queue, const Launch *launch) {
    QUEUE(launch, launch);
}

void queue_transform(Queue *queue, Transforms transforms) {
    QUEUE(transform, transforms);
}

void queue_stage(Queue *queue, QueueStage *stage, const PairSet *set, const Operands *at) {
    queue->failed = queue->failed || !stage(queue, set, at, &queue->error);
}

void queue_lap(Queue *queue, Stage stage) {
    if (!queue->timed || queue->failed) return;
    if (queue->lap_count == queue->laps_made) {
        Lap *laps =
            reserve(queue->laps, &queue->lap_capacity, queue->laps_made + 1, sizeof *laps, &queue->error);
        queue->failed = !laps;
        if (!laps) return;
        queue->laps = laps;
        laps[queue->laps_made++].event = NULL;
    }
    Lap *lap = &queue->laps[queue->lap_count++];
    lap->stage = stage;
    QUEUE(mark, &lap->event);
}

bool queue_check(Queue *queue, Error *error) {
    if (!queue->failed) return true;
    *error = queue->error;
    queue->failed = false;
    return false;
}

bool queue_wait(Queue *queue, Error *error) {
    return queue_check(queue, error) && queue->device->methods->wait(queue, error);
}

bool queue_download(Queue *queue, void *to, DeviceAddress from, size_t bytes, Error *error) {
    return queue_wait(queue, error) && queue->device->methods->download(queue, to, from, bytes, error);
}

bool queue_read_laps(Queue *queue, ByStage *seconds, Error *error) {
    size_t count = queue->lap_count;
    queue->lap_count = 0;
    for (size_t i = 1; i < count; i++) {
        const Lap *lap = &queue->laps[i];
        double taken;
        if (!queue->device->methods->seconds_between(lap[-1].event, lap->event, &taken, error)) return false;
        if (lap->stage < STAGE_COUNT) seconds->of[lap->stage] += taken;
    }
    return true;
}
