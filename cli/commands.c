#include "cli/commands.h"

#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "engine/backends.h"

#define COMMAND(name) extern const Command name##_command;
#include "cli/commands.def"
#undef COMMAND

const Command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
#undef COMMAND
    NULL,
};

const Command *command_named(const char *name) {
    for (const Command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0) return *command;
    return NULL;
}

bool exit_is_quick(void) {
    return a_gpu_backend_is_built() && !getenv("STARSIFT_TIDY_EXIT");
}
