// What a GPU is given to work on.
#pragma once

#include "gpu/kernels/list.h"
#include "gpu/pair_set.h"

// A place in a device's memory. Only the back end knows what `buffer` is.
typedef struct {
    void *buffer;
    size_t offset;
} DeviceAddress;

typedef struct {
    size_t blocks;
    uint32_t threads; // of a block
} Grid;

// For one of the common kernels, with at least so many threads.
static inline Grid grid_for(size_t threads) {
    Grid grid = {(threads + KERNEL_THREADS - 1) / KERNEL_THREADS, KERNEL_THREADS};
    return grid;
}

// One of the kernels in gpu/kernels/list.h. Each takes one struct by value, and then its buffers.
typedef struct {
    KernelName kernel;
    Grid grid;
    const void *numbers;
    size_t number_bytes;
    DeviceAddress buffers[MOST_KERNEL_BUFFERS]; // unused ones are all zeros, and come last
} Launch;

// Complex FFTs of points whose later half are zeros: in place, in natural order, unscaled, with the positive
// exponent. In half precision a point has two lanes, the second for the opposite chirp, and the zeros are not
// stored.
typedef struct {
    unsigned log_length, log_points; // of one transform, and of as many as there is room for
    uint32_t count;                  // of those that matter
    bool in_half;
    DeviceAddress points, work; // 8 bytes a point each
    // Unless `samples` is all zeros, the points are not read, but are de-chirped spectra: 2^log_spectra of
    // them from `first_spectrum` on at the first chirp, then the same at the next.
    DeviceAddress samples, half_tables;
    uint64_t first_chirp, chirp_step;
    uint32_t first_spectrum, log_spectra;
} Transforms;

// Where a set's stages find their input and leave their output.
typedef struct {
    DeviceAddress samples; // scaled to a mean power of 1
    DeviceAddress rates, findings;
    DeviceAddress sums;        // SpectrumSums, as [rate][spectrum][lane]
    DeviceAddress power;       // as [rate][spectrum][column], 4 bytes each, if the set keeps them
    DeviceAddress means;       // of the segments, as [rate][segment][column][lane], for the folds
    DeviceAddress scratch;     // free for each stage in turn
    DeviceAddress sift;        // the GaussianSift
    DeviceAddress floors;      // of the Gaussians, as [log_length][centre]
    DeviceAddress fold_scales; // this length's, as [group][level], by terms and then by rising width
    DeviceAddress half_tables;
} Operands;
