// A workunit as it stays on the device for a whole search: the samples, and the tables made from the
// settings.
#pragma once

#include "client/prepared.h"
#include "client/sift/gaussian_floors.h"
#include "gpu/device.h"
#include "gpu/node_set.h"

// The tables of the shared transforms, which are the same for every workunit.
typedef struct {
    Envelope envelopes[2]; // for lengths without and with autocorrelations
    LagInterpolator lags;
} SharedBounds;

// The autocorrelations set the reach of their length. Elsewhere a longer one saves transforms, until too many
// bins pass its envelope.
static inline float shared_reach(bool autocorrelations) {
    return autocorrelations ? LAG_REACH : 3;
}

// All zeros but the device is empty. Its buffers are kept from one workunit to the next.
typedef struct {
    Device *device;
    const Prepared *prepared;
    DeviceBuffer samples, spectrum_means, half_tables;

    SharedBounds bounds;
    DeviceBuffer device_bounds; // empty until they have been made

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
