// Reads a command line as a command's table directs.
#pragma once

#include "cli/command.h"

typedef struct {
    void *options; // the command's own struct
    TextList operands;
    bool wants_help, wants_version; // then the rest of the line was not read
} Arguments;

// `words` follow the command's name, and must outlive the arguments. Free those even after a failure.
bool arguments_parse(const Command *command, TextList words, Arguments *arguments, Error *error);
void arguments_free(const Command *command, Arguments *arguments);

// Points at the choice with that index in "text|json|csv", and gives its length. NULL past the last.
const char *choice_at(const char *choices, int index, int *length);

// An option whose `least` and `most` are both 0 takes any finite number.
bool option_admits(const Option *option, double value);
