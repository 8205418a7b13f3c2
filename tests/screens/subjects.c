#include "tests/screens/subjects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/cpu/cpu_screen.h"
#include "client/cpu/levels.h"
#include "gpu/cuda_screen.h"
#include "gpu/opencl/opencl_screen.h"
#include "tests/unit.h"

static const double SINGLE_PRECISION_TOLERANCE = 5e-4, HALF_PRECISION_TOLERANCE = 1e-2;

bool is_chosen(const char *variable, const char *name) {
    const char *wanted = getenv(variable);
    return !wanted || strstr(name, wanted);
}

static bool add(Subjects *subjects, const char *name, Screen *screen, double tolerance) {
    if (!screen) return false;
    Subject *subject = &subjects->items[subjects->count++];
    *subject = (Subject){.screen = screen, .tolerance = tolerance};
    snprintf(subject->name, sizeof subject->name, "%s", name);
    return true;
}

static bool add_cpu(Subjects *subjects, const char *level, Error *error) {
    CpuOptions options = {.threads = 3, .level = level};
    return !is_chosen("STARSIFT_SCREEN", level) ||
           add(subjects, level, cpu_screen_create(&options, error), SINGLE_PRECISION_TOLERANCE);
}

static bool add_cuda(Subjects *subjects, const char *name, CudaOptions options, Error *error) {
    return !is_chosen("STARSIFT_SCREEN", name) || cuda_device_count(error) == 0 ||
           add(subjects, name, cuda_screen_create(&options, error),
               options.portable ? SINGLE_PRECISION_TOLERANCE : HALF_PRECISION_TOLERANCE);
}

// A CPU's runtime is slow to compile the kernels, so it takes part only when it is asked for.
static bool add_opencl(Subjects *subjects, Error *error) {
    char name[128];
    bool wanted = getenv("STARSIFT_SCREEN") ? is_chosen("STARSIFT_SCREEN", "opencl")
                                            : opencl_device_describe(0, name, sizeof name);
    return !wanted || add(subjects, "opencl", opencl_screen_create(&(OpenclOptions){0}, error),
                          SINGLE_PRECISION_TOLERANCE);
}

static bool add_all(Subjects *subjects, Error *error) {
    subjects->count = 0;
    for (size_t i = 0; usable_level(i); i++) {
        if (!add_cpu(subjects, usable_level(i)->name, error)) return false;
    }
    if (!add_opencl(subjects, error) || !add_cuda(subjects, "cuda-default", (CudaOptions){0}, error) ||
        !add_cuda(subjects, "cuda-desktop", (CudaOptions){.shared_bytes = 99 << 10}, error) ||
        !add_cuda(subjects, "cuda-cufft", (CudaOptions){.portable = true}, error))
        return false;
    return subjects->count > 0 ||
           FAIL(error, ERROR_INPUT, "STARSIFT_SCREEN names no screen that can run here");
}

bool subjects_open(Subjects *subjects) {
    Error error;
    if (add_all(subjects, &error)) return true;
    print_error("%s\n", error.message);
    return false;
}

void subjects_close(Subjects *subjects) {
    for (size_t i = 0; i < subjects->count; i++)
        subjects->items[i].screen->destroy(subjects->items[i].screen);
    subjects->count = 0;
}

StripeOutput *screen_stripe(Screen *screen, const Prepared *prepared, Stripe stripe) {
    static StripeOutput output;
    Error error;
    output.proposals.count = output.pairs_left_out = 0;
    if (!screen->load(screen, prepared, (StopToken){0}, &error) || !screen->submit(screen, &stripe, &error) ||
        !screen->collect(screen, &output, &error))
        fail_msg("%s", error.message);
    screen->unload(screen);
    return &output;
}

void test_a_gpu_takes_part(void **state) {
    const Subjects *subjects = *state;
    Error error;
    if (cuda_device_count(&error) == 0) {
        print_message("the CUDA screens are left out: %s\n", error.message);
        skip();
    }
    assert_true(getenv("STARSIFT_SCREEN") || strstr(subjects->items[subjects->count - 1].name, "cuda"));
}
