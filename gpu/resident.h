// A workunit as it stays on the device for a whole search: the samples, and the tables made from the
// settings.
#pragma once

#include "client/sift/gaussian_floors.h"
#include "gpu/device.h"
#include "gpu/kernels.h"

// All zeros is empty. Its buffers are kept from one workunit to the next.
typedef struct {
    const Prepared *prepared;
    DeviceBuffer samples; // scaled to a mean power of 1
    DeviceBuffer half_samples, twiddles;

    GaussianSift sift;
    DeviceBuffer device_sift;
    GaussianFloors *floors; // NULL without a Gaussian search
    float *shares;          // the floors, as [log_length][centre], at `shares_bars`
    Bars shares_bars;

    FoldLayout folds[LOG_LENGTHS];
    size_t first_fold_scale[LOG_LENGTHS];
    DeviceBuffer fold_scales;
} Resident;

// Returns when all is on the device.
bool resident_load(Resident *resident, const Prepared *prepared, const Device *device, cudaStream_t stream,
                   Error *error);
void resident_release(Resident *resident);

size_t resident_bytes(const Resident *resident);

// Brings `shares` up to date, and returns its size in bytes.
size_t resident_update_floors(Resident *resident, Bars bars);

static inline FusedTables resident_tables(const Resident *resident) {
    return (FusedTables){resident->half_samples.memory, resident->twiddles.memory};
}
