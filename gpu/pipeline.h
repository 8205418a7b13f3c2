// Queues the kernels for batches of pairs, on the fused path or the portable one, within a fixed arena.
#pragma once

#include "gpu/cufft_plans.h"
#include "gpu/resident.h"
#include "gpu/workspace.h"

// What all of a screen's streams share.
typedef struct {
    Device device; // as far as it is to be used: `shared_bytes` may be less than it has
    bool fused;
    size_t slice_bytes;
    Resident resident;
    CufftPlans *cufft;
} Pipeline;

bool device_can_fuse(const Device *device);
size_t usual_slice_bytes(const Device *device);

bool pipeline_is_fused(const Pipeline *pipeline, const LengthPlan *at, bool careful);

// The smallest arena in which any pair of the workunit can be screened, on either path.
size_t pipeline_least_arena(const Pipeline *pipeline);

// `whole` has its jobs, which share a length and `pulses`, and its stripe's fields. It is cut up to fit.
bool pipeline_run(Pipeline *pipeline, Workspace *workspace, Batch whole, Error *error);

// Ends a stripe that had Gaussian searches in half precision.
bool pipeline_settle_doubts(const Pipeline *pipeline, Workspace *workspace, const Batch *stripe,
                            Error *error);
