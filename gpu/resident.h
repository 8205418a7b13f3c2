// A workunit as it stays on the device for a whole search: the samples, and the tables made from the
// settings.
#pragma once

#include "client/prepared.h"
#include "client/sift/gaussian_floors.h"
#include "gpu/device.h"

// All zeros but the device is empty. Its buffers are kept from one workunit to the next.
typedef struct {
    Device *device;
    const Prepared *prepared;
    DeviceBuffer samples, half_tables;

    GaussianSift sift;
    DeviceBuffer device_sift;
    GaussianFloors *floors; // NULL without a Gaussian search
    float *shares;          // the floors, as [log_length][centre], at `shares_bars`
    Bars shares_bars;

    DeviceBuffer fold_scales;
    size_t first_fold_scale[LOG_LENGTHS];
    float fold_scale_error[LOG_LENGTHS];
} Resident;

// Returns when all is on the device.
bool resident_load(Resident *resident, const Prepared *prepared, Queue *queue, Error *error);
void resident_release(Resident *resident);

size_t resident_bytes(const Resident *resident);

// A set with only the workunit's fields, and the operands that are resident.
PairSet resident_set(const Resident *resident);
Operands resident_operands(const Resident *resident, unsigned log_length);

// Brings `shares` up to date, and returns its size in bytes.
size_t resident_update_floors(Resident *resident, Bars bars);
