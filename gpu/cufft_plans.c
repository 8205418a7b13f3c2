#include "gpu/cufft_plans.h"

#include <cufft.h>
#include <dlfcn.h>
#include <stdlib.h>

#include "base/memory.h"
#include "client/plan.h"
#include "config.h"

#define TEXT_OF(number) #number
#define LIBRARY_NAME(major) "libcufft.so." TEXT_OF(major)

#define EACH_FUNCTION(DO)                                                                                    \
    DO(cufftCreate)                                                                                          \
    DO(cufftDestroy)                                                                                         \
    DO(cufftSetAutoAllocation)                                                                               \
    DO(cufftMakePlan1d) DO(cufftSetStream) DO(cufftSetWorkArea) DO(cufftExecC2C) DO(cufftExecR2C)
#define DECLARE(name) __typeof__(name) *(name);
#define LOOK_UP(name) &&(plans->name = (__typeof__(name) *)dlsym(library, #name))

typedef struct {
    cufftHandle handle;
    unsigned log_points; // 0 if there is no plan
} CachedPlan;

struct CufftPlans {
    EACH_FUNCTION(DECLARE)
    CachedPlan cached[LOG_LENGTHS][2];
};

static bool cufft_ok(cufftResult status, const char *doing, Error *error) {
    if (status == CUFFT_ALLOC_FAILED)
        return FAIL(error, ERROR_DEVICE, "cuFFT failed while %s: out of memory", doing);
    return status == CUFFT_SUCCESS ||
           FAIL(error, ERROR_DEVICE, "cuFFT failed while %s, with code %d", doing, (int)status);
}

// The library is never closed: it leaves handlers with CUDA that run when the process ends.
static CufftPlans *load_library(Error *error) {
    void *library = dlopen(LIBRARY_NAME(CUFFT_VER_MAJOR), RTLD_LAZY);
    if (!library) library = dlopen(CUDA_LIBRARY_FOLDER "/" LIBRARY_NAME(CUFFT_VER_MAJOR), RTLD_LAZY);
    CufftPlans *plans = allocate(1, sizeof *plans, error);
    if (!plans || (library EACH_FUNCTION(LOOK_UP))) return plans;
    error_set(error, ERROR_DEVICE,
              "%s could not be loaded: install cuFFT, or add its folder to LD_LIBRARY_PATH",
              LIBRARY_NAME(CUFFT_VER_MAJOR));
    free(plans);
    return NULL;
}

// Streams share a plan, and each brings its own work area.
static bool make_plan(const CufftPlans *plans, Transforms transforms, CachedPlan *plan, Error *error) {
    if (plan->log_points && !cufft_ok(plans->cufftDestroy(plan->handle), "planning", error)) return false;
    plan->log_points = 0;
    if (!cufft_ok(plans->cufftCreate(&plan->handle), "starting", error)) return false;
    size_t work_bytes = 0;
    cufftResult status = plans->cufftSetAutoAllocation(plan->handle, 0);
    if (!status)
        status = plans->cufftMakePlan1d(plan->handle, 1 << transforms.log_length,
                                        transforms.real ? CUFFT_R2C : CUFFT_C2C,
                                        1 << (transforms.log_points - transforms.log_length), &work_bytes);
    if (!status && work_bytes > sizeof(cufftComplex) << transforms.log_points) status = CUFFT_ALLOC_FAILED;
    if (!status) plan->log_points = transforms.log_points;
    return !status || (cufft_ok(plans->cufftDestroy(plan->handle), "planning", error) &&
                       cufft_ok(status, "planning", error));
}

bool cufft_transform(CufftPlans **created, Transforms transforms, cudaStream_t stream, Error *error) {
    if (!*created) *created = load_library(error);
    CufftPlans *plans = *created;
    if (!plans) return false;
    CachedPlan *plan = &plans->cached[transforms.log_length][transforms.real];
    if (plan->log_points != transforms.log_points && !make_plan(plans, transforms, plan, error)) return false;

    cufftResult status = plans->cufftSetStream(plan->handle, stream);
    if (!status) status = plans->cufftSetWorkArea(plan->handle, transforms.work);
    if (!status)
        status = transforms.real
                     ? plans->cufftExecR2C(plan->handle, transforms.in, transforms.out)
                     : plans->cufftExecC2C(plan->handle, transforms.in, transforms.out, CUFFT_INVERSE);
    return cufft_ok(status, "transforming", error);
}

void cufft_plans_destroy(CufftPlans *plans) {
    for (int slot = 0; plans && slot < LOG_LENGTHS; slot++)
        for (int real = 0; real < 2; real++)
            if (plans->cached[slot][real].log_points)
                (void)plans->cufftDestroy(plans->cached[slot][real].handle);
    free(plans);
}
