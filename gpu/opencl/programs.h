// Compiles the kernels for a device, and keeps what the compiler made for the next process.
#pragma once

#include "gpu/kernels/list.h"
#include "gpu/opencl/cards.h"

// OpenCL's own kernels, with the file in gpu/opencl/kernels/ that holds each.
#define EACH_OPENCL_KERNEL(DO)                                                                               \
    DO(transform_pass, PASSES)                                                                               \
    DO(power_pass, PASSES)                                                                                   \
    DO(join_totals, PASSES)                                                                                  \
    DO(gaussians, GAUSSIANS)                                                                                 \
    DO(segments, SEGMENTS)                                                                                   \
    DO(folds, FOLDS)                                                                                         \
    DO(lay_out_segments, LONG_FOLDS)                                                                         \
    DO(long_folds, LONG_FOLDS)

// They are numbered after those that all back ends share.
#define OPENCL_KERNEL_NAME(name, file) OPENCL_##name,
enum { LAST_SHARED_KERNEL = KERNEL_COUNT - 1, EACH_OPENCL_KERNEL(OPENCL_KERNEL_NAME) OPENCL_KERNEL_COUNT };

typedef struct {
    cl_kernel handle;
    cl_uint argument_count;
    size_t local_bytes; // of its last argument, if that is local memory
} Kernel;

// A cache that cannot be read or written only costs time.
typedef struct {
    const char *folder; // NULL for none
    bool distrusted;    // compile afresh, and replace what is there
    bool used;          // set when something is taken from it
} KernelCache;

// `kernels` has OPENCL_KERNEL_COUNT places, all zeros. Release them even after a failure.
bool kernels_create(const Opencl *cl, const Card *card, cl_context context, KernelCache *cache,
                    Kernel *kernels, Error *error);
void kernels_release(const Opencl *cl, Kernel *kernels);
