// CUDA behind gpu/device.h.
#pragma once

#include "gpu/cuda/cufft_plans.h"
#include "gpu/cuda/fold_layout.h"
#include "gpu/cuda_screen.h"
#include "gpu/device.h"

typedef struct {
    Device device;
    Capacity capacity;
    size_t l2_bytes;
    CufftPlans *cufft;
} CudaDevice;

// The launches that take a set through cuFFT.
typedef struct {
    PairSet set;
    Operands at;
    size_t slice_bytes;
    cudaGraphExec_t graph; // NULL until they have been recorded
} SliceGraph;

typedef struct {
    Queue queue;
    cudaStream_t stream;
    cudaEvent_t idle;
    SliceGraph graphs[LOG_LENGTHS][2]; // without and with pulses
    DeviceBuffer graph_rates;          // where they find their rates
} CudaQueue;

extern const DeviceMethods CUDA_METHODS;
extern const Stages CUDA_STAGES;
extern const HalfPath CUDA_HALF_PATH;

// Starts CUDA on that device. Its `close` method frees it.
CudaDevice *cuda_device_open(const CudaOptions *options, Error *error);

// False, with an ERROR_DEVICE that names what was being done, unless `status` is success.
bool cuda_ok(cudaError_t status, const char *doing, Error *error);

// For calls that give something up. They fail only on a lost device, which its next use reports.
void cuda_let_go(cudaError_t status);

// A call that waits for the whole device spoils a graph that another screen's thread is recording. So all of
// those, the recording and every call of cuFFT stand between these two, which may nest.
void cuda_begin_alone(void);
void cuda_end_alone(void);

static inline bool cuda_launched(cudaError_t status, Error *error) {
    return cuda_ok(status, "starting a kernel", error);
}

static inline cudaStream_t stream_of(Queue *queue) {
    return ((CudaQueue *)queue)->stream;
}
