// Every subcommand of starsift.
#pragma once

#include "cli/command.h"

// Ends with NULL.
extern const Command *const commands[];

// NULL if there is none of that name.
const Command *command_named(const char *name);
