// Spectra in single precision: de-chirp, cuFFT and powers, a slice at a time.
#pragma once

#include "gpu/cuda/cuda_device.h"

size_t sliced_scratch_bytes(const Device *device, const PairSet *set);
QueueStage sliced_spectra;
