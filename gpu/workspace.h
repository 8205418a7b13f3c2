// One stream, and the memory that its batches use one after another.
#pragma once

#include "gpu/batch.h"
#include "gpu/stopwatch.h"

// The launches of one kind of batch, as a CUDA graph.
typedef struct {
    cudaGraphExec_t graph; // NULL until it has been recorded
    size_t uses;
} Recording;

// All zeros is a workspace that has yet to be opened.
typedef struct {
    cudaStream_t stream;
    DeviceBuffer arena, sums, floors;
    DeviceBuffer profiles;                // of the doubts
    DeviceBuffer replayed_jobs;           // where recordings find their jobs
    Recording recordings[LOG_LENGTHS][2]; // without and with pulses
    Stopwatch watch;
} Workspace;

// Makes the stream, if there is none.
bool workspace_open(Workspace *workspace, Error *error);
// Makes it ready for a new workunit.
bool workspace_prepare(Workspace *workspace, const Header *header, size_t arena_bytes, Error *error);
void workspace_release(Workspace *workspace);

// Between these two, what is queued on the stream is recorded and not run. If not all was `queued`, the
// recording is dropped and the error is left as it is.
bool workspace_begin_recording(Workspace *workspace, Error *error);
bool workspace_end_recording(Workspace *workspace, bool queued, Recording *recording, Error *error);

bool workspace_replay(Workspace *workspace, const Recording *recording, const Job *jobs, size_t count,
                      Error *error);
void workspace_forget_recordings(Workspace *workspace);
