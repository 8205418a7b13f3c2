// Cuts transforms into the passes of gpu/opencl/kernels/fft.h.
#pragma once

#include "gpu/opencl/opencl_device.h"

// The method and the stage of gpu/device.h.
bool opencl_transform(Queue *queue, Transforms transforms, Error *error);
bool opencl_spectra(Queue *queue, const PairSet *set, const Operands *at, Error *error);

// All but `most_points`.
Needs opencl_spectra_needs(const Device *device, const PairSet *set);
