// starsift devices: what the flags of screens.h can choose.
#include "cli/screens.h"

#include <stdio.h>

#include "base/text.h"

static void list_devices_of(const Backend *backend) {
    Error why;
    int count = backend->count_devices(false, &why);
    if (count == 0) printf("--backend %-6s             none: %s\n", backend->name, why.message);
    for (int device = 0; device < count; device++) {
        printf("--backend %-6s --device %-2d ", backend->name, device);
        text_print(stdout, backend->name_device(device).text);
        putchar('\n');
    }
}

static ExitStatus list_devices(const void *options, TextList operands, Error *error) {
    (void)options, (void)operands, (void)error;
    for (BackendId id = BACKEND_AUTO + 1; id < BACKEND_END; id++) list_devices_of(&BACKENDS[id]);
    return EXIT_YES;
}

static const Option no_options[] = {{0}};

const Command devices_command = {
    .name = "devices",
    .operands = "",
    .summary = "list the GPUs and the CPU, and how to name each",
    .description =
        "Prints every device that a search can use, after the flags that choose it. A card may show "
        "under two back ends. For a back end that has none, it gives the reason.",
    .example = "starsift devices",
    .options = no_options,
    .size = 1,
    .run = list_devices,
};
