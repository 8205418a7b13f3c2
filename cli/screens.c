#include "cli/screens.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "client/cpu/cpu_screen.h"
#include "gpu/cuda_screen.h"

enum { HIGHEST_DEVICE = 999 };

typedef struct {
    int numbers[MAX_SCREENS];
    size_t count;
} Devices;

static bool parse_numbers(const char *text, Devices *devices) {
    for (;;) {
        if (!isdigit((unsigned char)*text) || devices->count == MAX_SCREENS) return false;
        char *end;
        long number = strtol(text, &end, 10);
        if (number > HIGHEST_DEVICE) return false;
        devices->numbers[devices->count++] = (int)number;
        if (*end != ',') return *end == '\0';
        text = end + 1;
    }
}

// With no list, or "all", it gives every device that is present.
static bool list_devices(const char *text, int present, Devices *devices, Error *error) {
    *devices = (Devices){0};
    if (!text || strcmp(text, "all") == 0) {
        for (int i = 0; i < present && i < MAX_SCREENS; i++) devices->numbers[devices->count++] = i;
        return true;
    }
    if (parse_numbers(text, devices)) return true;
    return FAIL(error, ERROR_INPUT,
                "--device takes a number, 'all' or a list of up to %d such as 0,1, not '%s'", MAX_SCREENS,
                text);
}

bool screen_choice_check(const ScreenChoice *choice, Error *error) {
    Devices devices;
    if (!list_devices(choice->devices, 1, &devices, error)) return false;
    for (size_t i = 0; choice->backend == BACKEND_CPU && i < devices.count; i++)
        if (devices.numbers[i] != 0)
            return FAIL(error, ERROR_INPUT, "--device %s names a GPU, but --backend is cpu", choice->devices);
    return true;
}

static bool add(Screens *screens, Screen *screen) {
    if (screen) screens->items[screens->count++] = screen;
    return screen != NULL;
}

static bool add_cpu(const ScreenChoice *choice, Screens *screens, Error *error) {
    CpuOptions options = {.threads = (int)choice->threads, .level = choice->cpu_level};
    return add(screens, cpu_screen_create(&options, error));
}

static bool add_gpu(const ScreenChoice *choice, int device, Screens *screens, Error *error) {
    CudaOptions options = {.device = device, .portable = choice->portable};
    return add(screens, cuda_screen_create(&options, error));
}

// `gpus` is how many are present, or 0 to open the CPU.
static bool add_listed(const ScreenChoice *choice, int gpus, size_t most, Screens *screens, Error *error) {
    Devices devices;
    if (!list_devices(choice->devices, gpus ? gpus : 1, &devices, error)) return false;
    for (size_t i = 0; gpus && i < devices.count; i++)
        if (devices.numbers[i] >= gpus)
            return FAIL(error, ERROR_DEVICE, "there is no GPU %d: the last one here is --device %d",
                        devices.numbers[i], gpus - 1);
    for (size_t i = 0; i < devices.count && i < most; i++)
        if (!(gpus ? add_gpu(choice, devices.numbers[i], screens, error) : add_cpu(choice, screens, error)))
            return false;
    return true;
}

static bool add_chosen(const ScreenChoice *choice, size_t most, Screens *screens, Error *error) {
    if (choice->backend == BACKEND_CPU) return add_listed(choice, 0, most, screens, error);

    Error *why = &screens->why_no_gpu;
    int gpus = cuda_device_count(why);
    if (gpus > 0 && choice->devices) return add_listed(choice, gpus, most, screens, error);
    for (int device = 0; device < gpus; device++)
        if (add_gpu(choice, device, screens, why)) return true;

    if (choice->backend == BACKEND_CUDA)
        return FAIL(error, ERROR_DEVICE, "no usable GPU: %s; --backend cpu needs none", why->message);
    screens->fell_back = true;
    return add_cpu(choice, screens, error);
}

bool screens_open(const ScreenChoice *choice, size_t most, Screens *screens, Error *error) {
    *screens = (Screens){0};
    if (screen_choice_check(choice, error) && add_chosen(choice, most, screens, error)) return true;
    screens_close(screens);
    return false;
}

void screens_close(Screens *screens) {
    for (size_t i = 0; i < screens->count; i++) screens->items[i]->destroy(screens->items[i]);
    screens->count = 0;
}
