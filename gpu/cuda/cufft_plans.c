#include "gpu/cuda/cufft_plans.h"

#include <cufft.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os/process.h"
#include "config.h"
#include "gpu/cuda/cuda_device.h"

#define TEXT_OF(number) #number
#define LIBRARY_NAME(major) LIBRARY_FILE("cufft", TEXT_OF(major))

#define EACH_FUNCTION(DO)                                                                                    \
    DO(cufftCreate)                                                                                          \
    DO(cufftDestroy)                                                                                         \
    DO(cufftSetAutoAllocation)                                                                               \
    DO(cufftMakePlan1d) DO(cufftSetStream) DO(cufftSetWorkArea) DO(cufftExecC2C) DO(cufftExecR2C)
#define DECLARE(name) __typeof__(name) *(name);
#define LOOK_UP(name) &&(plans->name = (__typeof__(name) *)library_symbol(library, #name))

enum { MOST_LOGS = 32 };

typedef struct {
    cufftHandle handle;
    bool made;
} CachedPlan;

// A plan is kept to the end, since a recorded graph may use it.
struct CufftPlans {
    EACH_FUNCTION(DECLARE)
    CachedPlan cached[2][MOST_LOGS][MOST_LOGS]; // by `real`, log_length and log_points;
};

static bool cufft_ok(cufftResult status, const char *doing, Error *error) {
    if (status == CUFFT_ALLOC_FAILED)
        return FAIL(error, ERROR_DEVICE, "cuFFT failed while %s: out of memory", doing);
    return status == CUFFT_SUCCESS ||
           FAIL(error, ERROR_DEVICE, "cuFFT failed while %s, with code %d", doing, (int)status);
}

// The library is never closed: it leaves handlers with CUDA that run when the process ends.
static CufftPlans *load_library(Error *error) {
    void *library = library_open(LIBRARY_NAME(CUFFT_VER_MAJOR));
    if (!library) library = library_open(CUFFT_LIBRARY);
    CufftPlans *plans = allocate(1, sizeof *plans, error);
    if (!plans || (library EACH_FUNCTION(LOOK_UP))) return plans;
    error_set(error, ERROR_DEVICE,
              "%s could not be loaded: install cuFFT, or add its folder to LD_LIBRARY_PATH",
              LIBRARY_NAME(CUFFT_VER_MAJOR));
    free(plans);
    return NULL;
}

// Streams share a plan, and each brings its own work area.
static bool make_plan(const CufftPlans *plans, CufftCall call, CachedPlan *plan, Error *error) {
    if (!cufft_ok(plans->cufftCreate(&plan->handle), "starting", error)) return false;
    size_t work_bytes = 0;
    cufftResult status = plans->cufftSetAutoAllocation(plan->handle, 0);
    if (!status)
        status = plans->cufftMakePlan1d(plan->handle, 1 << call.log_length, call.real ? CUFFT_R2C : CUFFT_C2C,
                                        1 << (call.log_points - call.log_length), &work_bytes);
    if (!status && work_bytes > sizeof(cufftComplex) << call.log_points) status = CUFFT_ALLOC_FAILED;
    plan->made = !status;
    return !status || (cufft_ok(plans->cufftDestroy(plan->handle), "planning", error) &&
                       cufft_ok(status, "planning", error));
}

static bool run_plan(const CufftPlans *plans, const CachedPlan *plan, CufftCall call, cudaStream_t stream,
                     Error *error) {
    cufftResult status = plans->cufftSetStream(plan->handle, stream);
    if (!status) status = plans->cufftSetWorkArea(plan->handle, call.work);
    if (!status)
        status = call.real ? plans->cufftExecR2C(plan->handle, call.in, call.out)
                           : plans->cufftExecC2C(plan->handle, call.in, call.out, CUFFT_INVERSE);
    return cufft_ok(status, "transforming", error);
}

bool cufft_transform(CufftPlans **plans, CufftCall call, cudaStream_t stream, Error *error) {
    cuda_begin_alone();
    if (!*plans) *plans = load_library(error);
    CachedPlan *plan = *plans ? &(*plans)->cached[call.real][call.log_length][call.log_points] : NULL;
    // Whatever planning has left on the default stream, ours would not wait for.
    bool ready = plan && (plan->made || (make_plan(*plans, call, plan, error) &&
                                         cuda_ok(cudaDeviceSynchronize(), "planning", error)));
    bool done = ready && run_plan(*plans, plan, call, stream, error);
    cuda_end_alone();
    return done;
}

void cufft_plans_destroy(CufftPlans *plans) {
    for (int real = 0; plans && real < 2; real++)
        for (int i = 0; i < MOST_LOGS * MOST_LOGS; i++) {
            const CachedPlan *plan = &plans->cached[real][i / MOST_LOGS][i % MOST_LOGS];
            if (plan->made) (void)plans->cufftDestroy(plan->handle);
        }
    free(plans);
}
