// What the host pipeline asks of a GPU. gpu/cuda/ and gpu/opencl/ each provide it.
#pragma once

#include "client/screen.h"
#include "gpu/operands.h"

// Memory on the device that grows when asked to. All zeros is empty.
typedef struct {
    DeviceAddress start;
    size_t bytes;
} DeviceBuffer;

// What a back end's stages need for a set.
typedef struct {
    size_t scratch_bytes, scratch_bytes_a_rate; // once, and as well for each rate
    size_t most_points;                         // in a set, so that no kernel lasts long
    bool sums;                                  // the spectra leave SpectrumSums for the pipeline to conclude
} Needs;

typedef struct Device Device;

typedef struct {
    void *event;
    Stage stage; // what ran since the lap before; STAGE_COUNT for nothing of interest
} Lap;

// Work in a queue runs in order. After a failure a queue takes no more, and the next wait reports it.
// A back end's own struct begins with this one.
typedef struct {
    Device *device;
    bool failed;
    Error error;
    bool timed;
    Lap *laps;
    size_t lap_count, laps_made, lap_capacity;
} Queue;

typedef bool QueueStage(Queue *queue, const PairSet *set, const Operands *at, Error *error);

// The stages, whose kernels are each back end's own. The pipeline ends each stage's lap.
typedef struct {
    // Sets the set's `log_rows`, if that is not 0.
    Needs (*plan)(const Device *device, PairSet *set);
    // From samples to powers, spikes, autocorrelations, the mean power and the probe.
    QueueStage *spectra;
    QueueStage *gaussians;
    // Finds the triplets, and the means that the folds need.
    QueueStage *segments;
    QueueStage *folds;
} Stages;

// What a back end adds if it can work in half precision.
typedef struct {
    bool (*covers)(const LengthPlan *at);
    uint32_t shortest_shared_length; // `transform` takes those that it covers from here on
    size_t (*table_bytes)(size_t sample_count);
    // For these two the set has only the workunit's fields.
    QueueStage *make_tables;
    // Recomputes a stripe's doubts, with the profiles of DOUBTS_A_LAUNCH in the scratch.
    QueueStage *second_look;
} HalfPath;

// Errors are ERROR_DEVICE. One thread at a time calls these, after `enter`.
typedef struct {
    bool (*enter)(Device *device, Error *error); // makes it the calling thread's device
    void (*close)(Device *device);

    bool (*free_bytes)(Device *device, size_t *bytes, Error *error);
    void *(*allocate)(Device *device, size_t bytes, Error *error);
    void (*release)(Device *device, void *buffer);

    Queue *(*open_queue)(Device *device, Error *error); // zeroed
    void (*close_queue)(Queue *queue);
    // The bytes may be changed as soon as it returns.
    bool (*upload)(Queue *queue, DeviceAddress to, const void *from, size_t bytes, Error *error);
    // Called only on an idle queue. Returns when the bytes are there.
    bool (*download)(Queue *queue, void *to, DeviceAddress from, size_t bytes, Error *error);
    bool (*clear)(Queue *queue, DeviceAddress at, size_t bytes, Error *error);
    bool (*launch)(Queue *queue, const Launch *launch, Error *error);
    bool (*transform)(Queue *queue, Transforms transforms, Error *error);
    bool (*wait)(Queue *queue, Error *error); // by sleeping

    // Queues an event. `*event` is NULL, or one from before that is to be used again or replaced.
    bool (*mark)(Queue *queue, void **event, Error *error);
    bool (*seconds_between)(void *earlier, void *later, double *seconds, Error *error);
    void (*drop_event)(void *event);
} DeviceMethods;

// One screen's hold on a GPU. A back end's own struct begins with this one.
struct Device {
    const DeviceMethods *methods;
    const Stages *stages;
    const HalfPath *half_path; // or NULL
    char name[128];            // for people
    int number;
    int queues;          // how many keep it busy
    ByStage costs;       // rough seconds an operation
    bool shares_nothing; // every pair gets a transform of its own, as a reference
    size_t largest_buffer;
    // The points that go through `transform` at once, so as to stay in the cache. The pipeline sets it, to
    // the usual or, where memory is short, to less.
    size_t slice_bytes, usual_slice_bytes;
};

static inline bool runs_in_half(const Device *device, const LengthPlan *at, bool careful) {
    return device->half_path && !careful && device->half_path->covers(at);
}

// Half precision scales its samples by a power of two, so that a spectrum's mean power is the inverse of
// this.
static inline float half_unit(unsigned log_length) {
    return log_length % 2 ? 0.5F : 1;
}

static inline DeviceAddress address_plus(DeviceAddress address, size_t bytes) {
    address.offset += bytes;
    return address;
}

// Keeps no contents when it grows.
bool buffer_reserve(Device *device, DeviceBuffer *buffer, size_t bytes, Error *error);
void buffer_release(Device *device, DeviceBuffer *buffer);

Queue *queue_open(Device *device, Error *error);
void queue_close(Queue *queue); // which may be NULL

void queue_upload(Queue *queue, DeviceAddress to, const void *from, size_t bytes);
void queue_clear(Queue *queue, DeviceAddress at, size_t bytes);
void queue_launch(Queue *queue, const Launch *launch);
void queue_transform(Queue *queue, Transforms transforms);
void queue_stage(Queue *queue, QueueStage *stage, const PairSet *set, const Operands *at);

// If the queue is timed, counts what was queued since the last lap toward the stage.
void queue_lap(Queue *queue, Stage stage);

// False, with the error, if anything queued since the last failure was reported has failed.
bool queue_check(Queue *queue, Error *error);
// These sleep until the queue is idle, and check it.
bool queue_wait(Queue *queue, Error *error);
bool queue_download(Queue *queue, void *to, DeviceAddress from, size_t bytes, Error *error);

// Adds up and forgets the laps, all of which must be over.
bool queue_read_laps(Queue *queue, ByStage *seconds, Error *error);
