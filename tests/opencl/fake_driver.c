#include "tests/opencl/fake_driver.h"

#include <string.h>

// NOLINTBEGIN(misc-unused-parameters)
#pragma GCC diagnostic ignored "-Wunused-parameter"

FakeDriver fake;

// Handles need only differ where they are told apart.
static char platform_handles[FAKE_PLATFORMS], from_source, from_binary, anything;
static const unsigned char BINARY[] = "what the compiler made";

static void *make(char *handle, cl_int *status) {
    fake.alive++;
    if (status) *status = CL_SUCCESS;
    return handle;
}

static cl_int release(void) {
    fake.alive--;
    return CL_SUCCESS;
}

static cl_int answer(const void *bytes, size_t size, size_t room, void *to, size_t *size_to) {
    if (size_to) *size_to = size;
    if (to && room < size) return CL_INVALID_VALUE;
    if (to) memcpy(to, bytes, size);
    return CL_SUCCESS;
}

#define ANSWER(type, value)                                                                                  \
    answer(&(type){value}, sizeof(type), param_value_size, param_value, param_value_size_ret)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, param_value_size, param_value, param_value_size_ret)
#define ANSWER_ROOM size_t param_value_size, void *param_value, size_t *param_value_size_ret
#define WAIT_LIST cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms) {
    for (int i = 0; i < FAKE_PLATFORMS; i++) platforms[i] = (cl_platform_id)&platform_handles[i];
    *num_platforms = FAKE_PLATFORMS;
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices) {
    *num_devices = 0;
    for (FakeDevice *device = fake.devices; device->name; device++)
        if (device->platform == (char *)platform - platform_handles && device->type & device_type)
            devices[(*num_devices)++] = (cl_device_id)device;
    return *num_devices ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, ANSWER_ROOM) {
    const FakeDevice *own = (FakeDevice *)device;
    switch (param_name) {
    case CL_DEVICE_NAME: return ANSWER_TEXT(own->name);
    case CL_DEVICE_VENDOR: return ANSWER_TEXT(own->vendor);
    case CL_DEVICE_VERSION: return ANSWER_TEXT(fake.version);
    case CL_DRIVER_VERSION: return ANSWER_TEXT(fake.driver_version);
    case CL_DEVICE_TYPE: return ANSWER(cl_device_type, own->type);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return ANSWER(cl_ulong, 512 << 20);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return ANSWER(cl_ulong, 128 << 20);
    case CL_DEVICE_LOCAL_MEM_SIZE: return ANSWER(cl_ulong, fake.local_bytes);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return ANSWER(size_t, 256);
    default: return CL_INVALID_VALUE;
    }
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices,
                           void (*pfn_notify)(const char *, const void *, size_t, void *), void *user_data,
                           cl_int *errcode_ret) {
    return make(&anything, errcode_ret);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret) {
    fake.compiled++;
    return make(&from_source, errcode_ret);
}

// As real ones may, it crashes on a binary that is not its own.
cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *binary_status, cl_int *errcode_ret) {
    if (*lengths != sizeof BINARY || memcmp(*binaries, BINARY, sizeof BINARY) != 0) __builtin_trap();
    fake.loaded++;
    return make(&from_binary, errcode_ret);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void (*pfn_notify)(cl_program, void *), void *user_data) {
    return ((char *)program == &from_source ? fake.refuses_sources : fake.refuses_binaries)
               ? CL_BUILD_PROGRAM_FAILURE
               : CL_SUCCESS;
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info param_name,
                             ANSWER_ROOM) {
    return ANSWER_TEXT("line 1:\nno good");
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, ANSWER_ROOM) {
    if (param_name == CL_PROGRAM_BINARY_SIZES) return ANSWER(size_t, sizeof BINARY);
    memcpy(*(unsigned char **)param_value, BINARY, sizeof BINARY);
    return CL_SUCCESS;
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret) {
    return make(&anything, errcode_ret);
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, ANSWER_ROOM) {
    return ANSWER(cl_uint, 1);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value) {
    return CL_SUCCESS;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret) {
    return make(&anything, errcode_ret);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret) {
    return make(&anything, errcode_ret);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, WAIT_LIST) {
    return CL_SUCCESS;
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, WAIT_LIST) {
    return CL_SUCCESS;
}

// A real driver would spin in a blocking copy.
cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr, WAIT_LIST) {
    return blocking_write ? CL_INVALID_VALUE : CL_SUCCESS;
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, WAIT_LIST) {
    memset(ptr, 0, size);
    return blocking_read ? CL_INVALID_VALUE : CL_SUCCESS;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, WAIT_LIST) {
    *event = make(&anything, NULL);
    return CL_SUCCESS;
}

cl_int clFlush(cl_command_queue command_queue) {
    return CL_SUCCESS;
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, ANSWER_ROOM) {
    return ANSWER(cl_int, fake.event_state);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name, ANSWER_ROOM) {
    return ANSWER(cl_ulong, 0);
}

// While work is under way, a real driver would wait for it in these.
#define RELEASE(function, type, name)                                                                        \
    cl_int function(type name) {                                                                             \
        if (fake.event_state > CL_COMPLETE) __builtin_trap();                                                \
        return release();                                                                                    \
    }
RELEASE(clReleaseCommandQueue, cl_command_queue, command_queue)
RELEASE(clReleaseContext, cl_context, context)
RELEASE(clReleaseMemObject, cl_mem, memobj)

cl_int clReleaseEvent(cl_event event) {
    return release();
}

cl_int clReleaseKernel(cl_kernel kernel) {
    return release();
}

cl_int clReleaseProgram(cl_program program) {
    return release();
}
// NOLINTEND(misc-unused-parameters)
