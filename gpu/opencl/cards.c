#include "gpu/opencl/cards.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "gpu/opencl/kernels/numbers.h"
#include "gpu/opencl/opencl_screen.h"

enum { MOST_PLATFORMS = 16, MOST_CARDS = 64 };

typedef struct {
    Card items[MOST_CARDS];
    int count;
} Cards;

static void ask_text(const Opencl *cl, cl_device_id id, cl_device_info what, char *text, size_t room) {
    char answer[1024] = "";
    cl->GetDeviceInfo(id, what, sizeof answer - 1, answer, NULL);
    snprintf(text, room, "%s", answer + strspn(answer, " "));
    text_sanitize(text);
}

// What the BOINC client calls the maker.
static const char *boinc_type(const Card *card) {
    if (strstr(card->vendor, "AMD") || strstr(card->vendor, "Advanced Micro Devices")) return "ATI";
    if (strcasestr(card->vendor, "NVIDIA")) return "NVIDIA";
    return strcasestr(card->vendor, "Intel") ? "intel_gpu" : card->vendor;
}

// Each maker counts something else as a compute unit.
static size_t lanes_of_a_unit(const Card *card) {
    if (!card->is_gpu || strcmp(boinc_type(card), "intel_gpu") == 0) return 8;
    return strcmp(boinc_type(card), "NVIDIA") == 0 ? 128 : 64;
}

// A question that gets no answer leaves a zero, which card_check refuses.
static void describe(const Opencl *cl, Card *card) {
    ask_text(cl, card->id, CL_DEVICE_NAME, card->name, sizeof card->name);
    ask_text(cl, card->id, CL_DEVICE_VENDOR, card->vendor, sizeof card->vendor);
    ask_text(cl, card->id, CL_DRIVER_VERSION, card->driver, sizeof card->driver);
    ask_text(cl, card->id, CL_DEVICE_VERSION, card->version, sizeof card->version);
    cl->GetDeviceInfo(card->id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &card->memory_bytes, NULL);
    cl->GetDeviceInfo(card->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong), &card->largest_buffer, NULL);
    cl->GetDeviceInfo(card->id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof(cl_ulong), &card->cache_bytes, NULL);
    cl->GetDeviceInfo(card->id, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong), &card->local_bytes, NULL);
    cl->GetDeviceInfo(card->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t), &card->most_threads, NULL);
    cl_uint units = 1;
    cl->GetDeviceInfo(card->id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    card->lanes = units * lanes_of_a_unit(card);
}

static void add_cards(const Opencl *cl, cl_platform_id platform, bool gpus, Cards *cards) {
    cl_device_id ids[MOST_CARDS];
    cl_uint count = 0;
    if (cl->GetDeviceIDs(platform, gpus ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL, MOST_CARDS, ids, &count))
        return;
    for (cl_uint i = 0; i < count && i < MOST_CARDS && cards->count < MOST_CARDS; i++) {
        cl_device_type type = 0;
        cl->GetDeviceInfo(ids[i], CL_DEVICE_TYPE, sizeof type, &type, NULL);
        if (!gpus && type & CL_DEVICE_TYPE_GPU) continue;
        Card *card = &cards->items[cards->count++];
        *card = (Card){platform, ids[i], gpus, .index = i};
        describe(cl, card);
    }
}

static bool list_cards(const Opencl *cl, Cards *cards, Error *error) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    cards->count = 0;
    if (cl->GetPlatformIDs(MOST_PLATFORMS, platforms, &count) || count == 0)
        return FAIL(error, ERROR_DEVICE, "no OpenCL driver is installed");
    for (int gpus = 1; gpus >= 0; gpus--)
        for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++) add_cards(cl, platforms[i], gpus, cards);
    return cards->count > 0 || FAIL(error, ERROR_DEVICE, "no OpenCL driver finds a device");
}

bool card_find(const Opencl *cl, int number, Card *card, Error *error) {
    Cards cards;
    if (!list_cards(cl, &cards, error)) return false;
    if (number < 0 || number >= cards.count)
        return FAIL(error, ERROR_DEVICE, "there is no OpenCL device %d: the last is %d", number,
                    cards.count - 1);
    *card = cards.items[number];
    return true;
}

bool card_check(const Card *card, Error *error) {
    if (strcmp(card->version, "OpenCL 1.2") < 0)
        return FAIL(error, ERROR_DEVICE, "%s has '%s', and OpenCL 1.2 is needed", card->name, card->version);
    if (card->local_bytes < LEAST_LOCAL_BYTES || card->most_threads < THREADS)
        return FAIL(error, ERROR_DEVICE,
                    "%s is too small: %d KiB of local memory and work-groups of %d are needed", card->name,
                    LEAST_LOCAL_BYTES >> 10, THREADS);
    return true;
}

bool opencl_is_built(void) {
    return true;
}

int opencl_device_count(Error *error) {
    Opencl cl;
    Cards cards;
    return opencl_load(&cl, error) && list_cards(&cl, &cards, error) ? cards.count : 0;
}

bool opencl_device_describe(int device, char *name, size_t room) {
    Opencl cl;
    Card card;
    Error error;
    bool found = opencl_load(&cl, &error) && card_find(&cl, device, &card, &error);
    snprintf(name, room, "%s", found ? card.name : error.message);
    return found && card.is_gpu;
}

// The client counts a platform's GPUs, and means the first platform whose GPU at that index is of that type.
int opencl_assigned_device(const char *gpu_type, int index, Error *error) {
    Opencl cl;
    Cards cards;
    if (!opencl_load(&cl, error) || !list_cards(&cl, &cards, error)) return -1;
    for (int number = 0; number < cards.count; number++) {
        const Card *card = &cards.items[number];
        if (card->is_gpu && (int)card->index == index && strcmp(boinc_type(card), gpu_type) == 0)
            return number;
    }
    error_set(error, ERROR_DEVICE, "OpenCL has no GPU %d of type '%s'", index, gpu_type);
    return -1;
}
