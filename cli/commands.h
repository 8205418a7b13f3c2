// Every subcommand of starsift.
#pragma once

#include "cli/command.h"

// Ends with NULL.
extern const Command *const commands[];

// NULL if there is none of that name.
const Command *command_named(const char *name);

// Whether to leave a GPU driver's teardown to the kernel, which must do it all again anyway. Profilers and
// leak checkers need the tidy way: they get it with STARSIFT_TIDY_EXIT in the environment.
bool exit_is_quick(void);
