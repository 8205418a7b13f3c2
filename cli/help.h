// What --help and --version print.
#pragma once

#include "cli/command.h"

typedef struct {
    char flags[96]; // "-o, --output FILE"
    char help[512]; // with the default, where that is a value that one could type
} OptionHelp;

OptionHelp option_help(const Command *command, const Option *option);

void print_overview(void);
void print_command_help(const Command *command);
void print_version(void);
