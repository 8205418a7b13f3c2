// Reads a command line as a command's table directs.
#pragma once

#include <stdint.h>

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

// A checksum of the values that these options have, in whatever order they were given.
uint32_t options_digest(const Option *options, const void *values);
// Adds to such a checksum.
uint32_t digest_text(uint32_t digest, const char *text);
