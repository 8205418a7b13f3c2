#include "engine/screens.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/threads.h"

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

static bool names_numbers(const ScreenChoice *choice) {
    return choice->devices && strcmp(choice->devices, "all") != 0;
}

// Unless the choice names some, it gives every device that is present.
static bool list_devices(const ScreenChoice *choice, int present, Devices *devices, Error *error) {
    *devices = (Devices){0};
    if (!names_numbers(choice)) {
        for (int i = 0; i < present && i < MAX_SCREENS; i++) devices->numbers[devices->count++] = i;
        return true;
    }
    if (parse_numbers(choice->devices, devices)) return true;
    return FAIL(error, ERROR_INPUT,
                "--device takes a number, 'all' or a list of up to %d such as 0,1, not '%s'", MAX_SCREENS,
                choice->devices);
}

bool screen_choice_check(const ScreenChoice *choice, Error *error) {
    Devices devices;
    if (!list_devices(choice, 1, &devices, error)) return false;
    for (size_t i = 0; choice->backend == BACKEND_CPU && i < devices.count; i++)
        if (devices.numbers[i] != 0)
            return FAIL(error, ERROR_INPUT, "--device %s names a GPU, but --backend is cpu", choice->devices);
    return true;
}

static bool add_screen(const ScreenChoice *choice, BackendId id, int device, Screens *screens, Error *error) {
    Screen *screen = BACKENDS[id].open(device, choice, error);
    if (!screen) return false;
    screens->backend = id;
    screens->devices[screens->count] = device;
    screens->items[screens->count++] = screen;
    return true;
}

static bool add_listed(const ScreenChoice *choice, BackendId id, int present, size_t most, Screens *screens,
                       Error *error) {
    Devices devices;
    if (!list_devices(choice, present, &devices, error)) return false;
    for (size_t i = 0; i < devices.count; i++)
        if (devices.numbers[i] >= present)
            return FAIL(error, ERROR_DEVICE, "there is no GPU %d: the last one here is --device %d",
                        devices.numbers[i], present - 1);
    for (size_t i = 0; i < devices.count && i < most; i++)
        if (!add_screen(choice, id, devices.numbers[i], screens, error)) return false;
    return true;
}

static bool may_try(const ScreenChoice *choice, BackendId id) {
    return choice->backend == (int)id || (choice->backend == BACKEND_AUTO && BACKENDS[id].is_built());
}

static void add_reason(Error *reasons, const Error *reason) {
    if (reasons->message[0])
        error_advise(reasons, "%s", reason->message);
    else
        *reasons = *reason;
}

static void add_last_reason(Error *reasons) {
    if (!reasons->message[0])
        error_set(reasons, ERROR_DEVICE, "this program was built without CUDA or OpenCL");
}

// Any other processor belongs to some other task.
static bool add_assigned(const ScreenChoice *choice, Screens *screens, Error *error) {
    Error why, *reasons = &screens->why_no_gpu;
    for (BackendId id = BACKEND_AUTO + 1; id < BACKEND_CPU; id++) {
        if (!may_try(choice, id)) continue;
        int device = BACKENDS[id].find_assigned(choice->assigned, &why);
        if (device >= 0 && add_screen(choice, id, device, screens, &why)) return true;
        add_reason(reasons, &why);
        if (device >= 0 && !*choice->assigned->maker) break; // to the next, the number may mean another card
    }
    add_last_reason(reasons);
    return FAIL(error, ERROR_DEVICE, "cannot use GPU %d: %s", choice->assigned->number, reasons->message);
}

// A back end may list a CPU among its devices. Only naming that back end brings it in, and "all" prefers
// GPUs.
static int count_eligible(const ScreenChoice *choice, BackendId id, Error *why) {
    int gpus = BACKENDS[id].count_devices(true, why);
    bool any = choice->backend == (int)id && (gpus == 0 || names_numbers(choice));
    return any ? BACKENDS[id].count_devices(false, why) : gpus;
}

static bool add_chosen(const ScreenChoice *choice, size_t most, Screens *screens, Error *error) {
    if (choice->assigned) return add_assigned(choice, screens, error);
    if (choice->backend == BACKEND_CPU) return add_listed(choice, BACKEND_CPU, 1, most, screens, error);

    Error why, *reasons = &screens->why_no_gpu;
    for (BackendId id = BACKEND_AUTO + 1; id < BACKEND_CPU; id++) {
        if (!may_try(choice, id)) continue;
        int present = count_eligible(choice, id, &why);
        if (present > 0 && choice->devices) return add_listed(choice, id, present, most, screens, error);
        for (int device = 0; device < present; device++)
            if (add_screen(choice, id, device, screens, &why)) return true;
        add_reason(reasons, &why);
    }
    add_last_reason(reasons);
    if (choice->backend != BACKEND_AUTO)
        return FAIL(error, ERROR_DEVICE, "no usable GPU: %s; --backend cpu needs none", reasons->message);
    screens->fell_back = true;
    return add_screen(choice, BACKEND_CPU, 0, screens, error);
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

// It owns all that its thread writes, since the thread may outlive the caller.
struct Opening {
    ScreenChoice choice;
    size_t most;
    pthread_t thread;
    bool joined, opened;
    Screens screens;
    Error error;
};

static void *open_screens(void *context) {
    Opening *opening = context;
    opening->opened = screens_open(&opening->choice, opening->most, &opening->screens, &opening->error);
    return NULL;
}

Opening *opening_start(const ScreenChoice *choice, size_t most, Error *error) {
    Opening *opening = allocate(1, sizeof *opening, error);
    if (!opening) return NULL;
    opening->choice = *choice;
    opening->most = most;
    int cause = thread_start(&opening->thread, open_screens, opening);
    if (cause == 0) return opening;
    error_set(error, ERROR_SYSTEM, "cannot start a thread: %s", strerror(cause));
    free(opening);
    return NULL;
}

Screens *opening_wait(Opening *opening, Error *error) {
    if (!opening->joined) pthread_join(opening->thread, NULL);
    opening->joined = true;
    if (!opening->opened) *error = opening->error;
    return opening->opened ? &opening->screens : NULL;
}

void opening_end(Opening *opening) {
    Error ignored;
    opening_wait(opening, &ignored);
    screens_close(&opening->screens);
    free(opening);
}
