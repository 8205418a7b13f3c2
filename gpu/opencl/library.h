// The OpenCL library. It is loaded when needed, so the program starts on a computer that has none.
#pragma once

#include <CL/cl.h>

#include "base/error.h"

#define EACH_OPENCL_FUNCTION(DO)                                                                             \
    DO(BuildProgram)                                                                                         \
    DO(CreateBuffer)                                                                                         \
    DO(CreateCommandQueue)                                                                                   \
    DO(CreateContext)                                                                                        \
    DO(CreateKernel)                                                                                         \
    DO(CreateProgramWithBinary)                                                                              \
    DO(CreateProgramWithSource)                                                                              \
    DO(EnqueueFillBuffer)                                                                                    \
    DO(EnqueueMarkerWithWaitList)                                                                            \
    DO(EnqueueNDRangeKernel)                                                                                 \
    DO(EnqueueReadBuffer)                                                                                    \
    DO(EnqueueWriteBuffer)                                                                                   \
    DO(Flush)                                                                                                \
    DO(GetDeviceIDs)                                                                                         \
    DO(GetDeviceInfo)                                                                                        \
    DO(GetEventInfo)                                                                                         \
    DO(GetEventProfilingInfo)                                                                                \
    DO(GetKernelInfo)                                                                                        \
    DO(GetPlatformIDs)                                                                                       \
    DO(GetProgramBuildInfo)                                                                                  \
    DO(GetProgramInfo)                                                                                       \
    DO(ReleaseCommandQueue)                                                                                  \
    DO(ReleaseContext)                                                                                       \
    DO(ReleaseEvent)                                                                                         \
    DO(ReleaseKernel)                                                                                        \
    DO(ReleaseMemObject)                                                                                     \
    DO(ReleaseProgram)                                                                                       \
    DO(SetKernelArg)

// cl->Flush is clFlush, and so on.
#define OPENCL_MEMBER(name) __typeof__(cl##name) *(name);
typedef struct {
    EACH_OPENCL_FUNCTION(OPENCL_MEMBER)
} Opencl;

bool opencl_load(Opencl *cl, Error *error);

// False, with an ERROR_DEVICE that names what was being done, unless `status` is success.
bool opencl_ok(cl_int status, const char *doing, Error *error);
