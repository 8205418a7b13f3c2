#include "gpu/opencl/library.h"

#include "base/os/process.h"

#define LIBRARY LIBRARY_FILE("OpenCL", "1")
#define LOOK_UP(name) &&(cl->name = (__typeof__(cl##name) *)library_symbol(library, "cl" #name))

bool opencl_load(Opencl *cl, Error *error) {
    void *library = library_open(LIBRARY);
    if (!library) return FAIL(error, ERROR_DEVICE, "no OpenCL driver is installed: " LIBRARY " is missing");
    return (true EACH_OPENCL_FUNCTION(LOOK_UP)) ||
           FAIL(error, ERROR_DEVICE, LIBRARY " is older than OpenCL 1.2: update the driver");
}

static const char *meaning_of(cl_int status) {
    switch (status) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE: return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device is out of memory";
    case CL_OUT_OF_HOST_MEMORY: return "the computer is out of memory";
    case CL_OUT_OF_RESOURCES: return "the device is full, or was lost";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
    case CL_INVALID_COMMAND_QUEUE: return "the device was lost";
    case CL_INVALID_WORK_GROUP_SIZE: return "the device cannot run enough threads together";
    default: return "the driver refused";
    }
}

bool opencl_ok(cl_int status, const char *doing, Error *error) {
    return status == CL_SUCCESS || FAIL(error, ERROR_DEVICE, "OpenCL failed while %s: %s (code %d)", doing,
                                        meaning_of(status), (int)status);
}
