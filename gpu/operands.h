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

// One of the kernels in gpu/kernels/list.h. Each takes one struct by value, and then its buffers.
typedef struct {
    KernelName kernel;
    Grid grid;
    const void *numbers;
    size_t number_bytes;
    DeviceAddress buffers[MOST_KERNEL_BUFFERS]; // unused ones are all zeros, and come last
} Launch;

// Complex FFTs in single precision: in place, in natural order, unscaled, with the positive exponent.
typedef struct {
    unsigned log_length, log_points; // of one transform, and of all together
    DeviceAddress points, work;      // 8 bytes a point each
    // Unless `samples` is all zeros, the points are not read. Each transform is then of a de-chirped spectrum
    // of half its length, padded with zeros: all the spectra of the first rate, then of the next.
    DeviceAddress samples, rates;
    unsigned log_samples;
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
