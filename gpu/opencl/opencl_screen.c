#include "gpu/opencl/opencl_screen.h"

#include <stdlib.h>

#include "base/os/files.h"
#include "gpu/gpu_screen.h"
#include "gpu/opencl/opencl_device.h"
#include "gpu/opencl/self_test.h"

// The second round denies the folds their local memory, and so tries the kernels for long segments.
static bool passes_self_test(Screen *screen, Card *card, Error *error) {
    SelfTest *test = self_test_create(error);
    if (!test) return false;
    cl_ulong local_bytes = card->local_bytes;
    bool passed = self_test_run(test, screen, SELF_TEST_WHOLE, error);
    card->local_bytes = 0;
    passed = passed && self_test_run(test, screen, SELF_TEST_FOLDS, error);
    card->local_bytes = local_bytes;
    self_test_destroy(test);
    return passed || FAIL_IN(error, "%s failed its self-test", screen->name);
}

static Screen *open_and_test(const OpenclOptions *options, KernelCache *cache, Error *error) {
    OpenclDevice *device = opencl_device_open(options->device, cache, error);
    if (!device) return NULL;
    if (options->patience > 0) device->patience = options->patience;
    Screen *screen = gpu_screen_create(&device->device, 0, error);
    if (!screen || passes_self_test(screen, &device->card, error)) return screen;
    screen->destroy(screen);
    return NULL;
}

Screen *opencl_screen_create(const OpenclOptions *options, Error *error) {
    char *usual = options->cache_folder ? NULL : user_cache_folder(&(Error){0});
    KernelCache cache = {.folder = usual ? usual : options->cache_folder};
    Screen *screen = open_and_test(options, &cache, error);
    // A driver can change, or be mended, and keep its version number.
    if (!screen && cache.used) {
        cache.distrusted = true;
        screen = open_and_test(options, &cache, error);
    }
    free(usual);
    return screen;
}
