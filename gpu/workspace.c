#include "gpu/workspace.h"

enum { FEWEST_SUMS = 1 << 15 };

bool workspace_open(Workspace *workspace, Error *error) {
    return workspace->stream || cuda_ok(cudaStreamCreateWithFlags(&workspace->stream, cudaStreamNonBlocking),
                                        "making a stream", error);
}

bool workspace_prepare(Workspace *workspace, const Header *header, size_t arena_bytes, Error *error) {
    uint32_t autocorrelation_length = header->settings.autocorr_fftlen;
    size_t sums = autocorrelation_length ? header->sample_count / autocorrelation_length : 0;
    workspace->watch.count = 0;
    workspace_forget_recordings(workspace);
    if (workspace->arena.bytes > arena_bytes) device_release(&workspace->arena);
    return workspace_open(workspace, error) && device_reserve(&workspace->arena, arena_bytes, error) &&
           device_reserve(&workspace->profiles,
                          sizeof(float) * DOUBTS_A_LAUNCH * header->settings.gauss_pot_length, error) &&
           device_reserve(&workspace->replayed_jobs, MAX_STRIPE_PAIRS * sizeof(Job), error) &&
           device_reserve(&workspace->sums, (sums > FEWEST_SUMS ? sums : FEWEST_SUMS) * sizeof(SpectrumSums),
                          error) &&
           cuda_ok(cudaMemsetAsync(workspace->sums.memory, 0, workspace->sums.bytes, workspace->stream),
                   "clearing memory", error);
}

void workspace_release(Workspace *workspace) {
    workspace_forget_recordings(workspace);
    stopwatch_free(&workspace->watch);
    device_release(&workspace->arena);
    device_release(&workspace->sums);
    device_release(&workspace->floors);
    device_release(&workspace->profiles);
    device_release(&workspace->replayed_jobs);
    if (workspace->stream) cuda_let_go(cudaStreamDestroy(workspace->stream));
    workspace->stream = NULL;
}

bool workspace_begin_recording(Workspace *workspace, Error *error) {
    return cuda_ok(cudaStreamBeginCapture(workspace->stream, cudaStreamCaptureModeRelaxed),
                   "recording launches", error);
}

bool workspace_end_recording(Workspace *workspace, bool queued, Recording *recording, Error *error) {
    cudaGraph_t launches = NULL;
    cudaError_t status = cudaStreamEndCapture(workspace->stream, &launches);
    if (queued && !status) status = cudaGraphInstantiate(&recording->graph, launches, 0);
    if (launches) cuda_let_go(cudaGraphDestroy(launches));
    if (!queued) cuda_let_go(status);
    return queued && cuda_ok(status, "recording launches", error);
}

bool workspace_replay(Workspace *workspace, const Recording *recording, const Job *jobs, size_t count,
                      Error *error) {
    cudaError_t status = cudaMemcpyAsync(workspace->replayed_jobs.memory, jobs, count * sizeof *jobs,
                                         cudaMemcpyDeviceToDevice, workspace->stream);
    return cuda_ok(status ? status : cudaGraphLaunch(recording->graph, workspace->stream),
                   "replaying launches", error);
}

void workspace_forget_recordings(Workspace *workspace) {
    for (int slot = 0; slot < LOG_LENGTHS; slot++)
        for (int pulses = 0; pulses < 2; pulses++) {
            Recording *recording = &workspace->recordings[slot][pulses];
            if (recording->graph) cuda_let_go(cudaGraphExecDestroy(recording->graph));
            *recording = (Recording){0};
        }
}
