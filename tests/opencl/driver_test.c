// The OpenCL screen against drivers that we do not have: several makers in one host, and faulty ones.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/input_file.h"
#include "base/output_file.h"
#include "gpu/opencl/opencl_device.h"
#include "gpu/opencl/opencl_screen.h"
#include "tests/opencl/fake_driver.h"
#include "tests/unit.h"

#define CACHE "cache/of/kernels"

static Error error;

static PathList cached_files(void) {
    PathList files = {0};
    if (is_folder(CACHE)) assert_true(folder_list(CACHE, ".bin", &files, &error));
    return files;
}

// The second platform has no devices.
static int install_drivers(void **state) {
    (void)state;
    fake = (FakeDriver){
        .devices = {{0, CL_DEVICE_TYPE_CPU, "Intel(R) Corporation", "  Core"},
                    {0, CL_DEVICE_TYPE_GPU, "Intel(R) Corporation", "Iris"},
                    {2, CL_DEVICE_TYPE_GPU, "Advanced Micro Devices, Inc.", "Radeon A"},
                    {2, CL_DEVICE_TYPE_GPU, "Advanced Micro Devices, Inc.", "Radeon B"},
                    {3, CL_DEVICE_TYPE_GPU, "NVIDIA Corporation", "GeForce\033[2J"},
                    {3, CL_DEVICE_TYPE_GPU, "Other", "Odd"}},
        .version = "OpenCL 1.2 fake",
        .driver_version = "1",
        .local_bytes = 32 << 10,
    };
    PathList files = cached_files();
    for (size_t i = 0; i < files.count; i++) unlink(files.paths[i]);
    path_list_free(&files);
    return 0;
}

static void assert_refused(const void *opened, const char *reason) {
    assert_null(opened);
    assert_int_equal(error.kind, ERROR_DEVICE);
    if (!strstr(error.message, reason)) fail_msg("'%s' is not in '%s'", reason, error.message);
}

static void test_gpus_are_numbered_before_other_devices(void **state) {
    (void)state;
    const char *names[] = {"Iris", "Radeon A", "Radeon B", "GeForce?[2J", "Odd", "Core"};
    assert_int_equal(opencl_device_count(&error), 6);
    for (int device = 0; device < 6; device++) {
        char name[64];
        assert_int_equal(opencl_device_describe(device, name, sizeof name), device < 5);
        assert_string_equal(name, names[device]);
    }
    assert_refused(opencl_screen_create(&(OpenclOptions){.device = 6, CACHE}, &error), "the last is 5");
    fake.devices[0].name = NULL;
    assert_int_equal(opencl_device_count(&error), 0);
}

static void test_a_client_gets_the_gpu_that_it_assigned_or_none(void **state) {
    (void)state;
    assert_int_equal(opencl_assigned_device("intel_gpu", 0, &error), 0);
    assert_int_equal(opencl_assigned_device("ATI", 0, &error), 1);
    assert_int_equal(opencl_assigned_device("ATI", 1, &error), 2);
    assert_int_equal(opencl_assigned_device("NVIDIA", 0, &error), 3);
    assert_int_equal(opencl_assigned_device("Other", 1, &error), 4);
    assert_int_equal(opencl_assigned_device("intel_gpu", 1, &error), -1);
    assert_int_equal(opencl_assigned_device("NVIDIA", 1, &error), -1);
    assert_int_equal(opencl_assigned_device("ATI", -1, &error), -1);
    assert_int_equal(opencl_assigned_device("", 0, &error), -1);
    assert_int_equal(error.kind, ERROR_DEVICE);
}

// How many programs had to be compiled.
static int open_and_close(int number, const char *folder) {
    fake.compiled = 0;
    OpenclDevice *device = opencl_device_open(number, &(KernelCache){.folder = folder}, &error);
    if (!device) fail_msg("%s", error.message);
    if (device) device->device.methods->close(&device->device);
    assert_int_equal(fake.alive, 0);
    return fake.compiled;
}

static void test_kernels_are_compiled_once_for_each_device_and_driver(void **state) {
    (void)state;
    int programs = open_and_close(1, CACHE);
    assert_true(programs > 0);
    assert_int_equal(open_and_close(1, CACHE), 0);
    assert_int_equal(open_and_close(2, CACHE), programs);
    assert_int_equal(open_and_close(1, CACHE), 0);
    fake.driver_version = "2";
    assert_int_equal(open_and_close(1, CACHE), programs);
    assert_int_equal(open_and_close(1, CACHE), 0);
    PathList files = cached_files();
    assert_int_equal(files.count, 2 * programs); // the old driver's are gone
    path_list_free(&files);
    fake.refuses_binaries = true;
    assert_int_equal(open_and_close(1, CACHE), programs);
}

static void test_a_damaged_cache_is_replaced(void **state) {
    (void)state;
    open_and_close(0, CACHE);
    PathList files = cached_files();
    const char *path = files.count > 0 ? files.paths[0] : "nothing was cached";
    Bytes good;
    assert_true(input_file_read(path, 1000, &good, &error));
    for (size_t i = 0; i < good.size; i++) {
        assert_true(output_file_save(path, good.data, i, &error));
        assert_int_equal(open_and_close(0, CACHE), 1);
        good.data[i] ^= 4;
        assert_true(output_file_save(path, good.data, good.size, &error));
        good.data[i] ^= 4;
        assert_int_equal(open_and_close(0, CACHE), 1);
    }
    assert_int_equal(open_and_close(0, CACHE), 0);
    assert_true(open_and_close(0, path) > 0); // which is no folder, and cannot be made one
    free(good.data);
    path_list_free(&files);
}

static Screen *open_screen(void) {
    return opencl_screen_create(&(OpenclOptions){.cache_folder = CACHE, .patience = 0.02}, &error);
}

static void test_an_unfit_device_is_refused_with_the_reason(void **state) {
    (void)state;
    fake.refuses_sources = true;
    assert_refused(open_screen(), "could not compile the kernels: line 1: no good");
    fake.local_bytes = 16 << 10;
    assert_refused(open_screen(), "Iris is too small");
    fake.version = "OpenCL 1.1 Mesa";
    assert_refused(open_screen(), "OpenCL 1.2 is needed");
    assert_int_equal(fake.alive, 0);
}

static void test_kernels_that_compute_wrongly_are_refused_and_their_cache_is_doubted(void **state) {
    (void)state;
    int programs = open_and_close(0, CACHE);
    fake.compiled = 0;
    assert_refused(open_screen(), "OpenCL device 0 (Iris) failed its self-test");
    assert_int_equal(fake.loaded, programs);
    assert_int_equal(fake.compiled, programs);
    assert_int_equal(fake.alive, 0);
}

static void test_a_lost_device_is_reported(void **state) {
    (void)state;
    fake.event_state = CL_OUT_OF_RESOURCES;
    assert_refused(open_screen(), "was lost");
}

static void test_a_hung_device_is_given_up_without_waiting_for_it(void **state) {
    (void)state;
    fake.event_state = CL_RUNNING;
    assert_refused(open_screen(), "hangs: it has not answered for 0.02 seconds");
}

// What a failed driver may still write to is never freed.
const char *__lsan_default_suppressions(void);  // NOLINT
const char *__lsan_default_suppressions(void) { // NOLINT
    return "leak:add_parcel";
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_gpus_are_numbered_before_other_devices, install_drivers),
        cmocka_unit_test_setup(test_a_client_gets_the_gpu_that_it_assigned_or_none, install_drivers),
        cmocka_unit_test_setup(test_kernels_are_compiled_once_for_each_device_and_driver, install_drivers),
        cmocka_unit_test_setup(test_a_damaged_cache_is_replaced, install_drivers),
        cmocka_unit_test_setup(test_an_unfit_device_is_refused_with_the_reason, install_drivers),
        cmocka_unit_test_setup(test_kernels_that_compute_wrongly_are_refused_and_their_cache_is_doubted,
                               install_drivers),
        cmocka_unit_test_setup(test_a_lost_device_is_reported, install_drivers),
        cmocka_unit_test_setup(test_a_hung_device_is_given_up_without_waiting_for_it, install_drivers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
