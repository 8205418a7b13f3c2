// An OpenCL driver that is PoCL in disguise: its processor is a GPU of Intel's, so that BOINC will assign it.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <string.h>

static cl_icd_dispatch pocl;

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                         cl_uint *count) {
    if (!(type & CL_DEVICE_TYPE_GPU)) return CL_DEVICE_NOT_FOUND;
    return pocl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, room, devices, count);
}

static cl_int answer(const void *value, size_t size, size_t room, void *to, size_t *size_to) {
    if (to && room < size) return CL_INVALID_VALUE;
    if (to) memcpy(to, value, size);
    if (size_to) *size_to = size;
    return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void *to, size_t *size_to) {
    static const cl_device_type GPU = CL_DEVICE_TYPE_GPU;
    static const char VENDOR[] = "Intel(R) Corporation";
    if (name == CL_DEVICE_TYPE) return answer(&GPU, sizeof GPU, room, to, size_to);
    if (name == CL_DEVICE_VENDOR) return answer(VENDOR, sizeof VENDOR, room, to, size_to);
    return pocl.clGetDeviceInfo(device, name, room, to, size_to);
}

// The loader starts here. Every object of a driver begins with its table of calls.
void *clGetExtensionFunctionAddress(const char *name) {
    void *(*find)(const char *);
    *(void **)&find = dlsym(dlopen("libpocl.so.2", RTLD_NOW), "clGetExtensionFunctionAddress");
    if (!pocl.clGetDeviceIDs) {
        cl_int (*platforms)(cl_uint, cl_platform_id *, cl_uint *);
        *(void **)&platforms = find("clIcdGetPlatformIDsKHR");
        cl_platform_id platform;
        platforms(1, &platform, NULL);
        cl_icd_dispatch *calls = *(cl_icd_dispatch **)platform;
        pocl = *calls;
        calls->clGetDeviceIDs = device_ids;
        calls->clGetDeviceInfo = device_info;
    }
    return find(name);
}
