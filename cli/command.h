// A subcommand describes itself in a table, from which come its parser, its help, the manual page and
// the shell completion.
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef enum { EXIT_YES = 0, EXIT_NO = 1, EXIT_TROUBLE = 2 } ExitStatus;

// The values of an option that may be given many times.
typedef struct {
    const char **items;
    size_t count;
} TextList;

typedef enum {
    OPTION_FLAG,    // bool
    OPTION_INTEGER, // long, from `least` to `most`
    OPTION_NUMBER,  // double, from `least` to `most`
    OPTION_TEXT,    // const char *
    OPTION_CHOICE,  // int: an index into `value_name`, which reads "text|json|csv"
    OPTION_LIST,    // TextList
} OptionType;

typedef struct {
    const char *name; // without the dashes
    char letter;      // or 0
    OptionType type;
    size_t offset; // of its field in the command's own struct
    const char *value_name;
    const char *help;
    double least, most;
} Option;

typedef struct {
    const char *name;
    const char *operands; // "WORKUNIT..."
    size_t fewest_operands, most_operands;
    const char *summary;     // one line
    const char *description; // a paragraph
    const char *example;
    const Option *options; // ends with one that has no name
    const void *defaults;  // the command's own struct, before any option is applied
    size_t size;
    // With EXIT_TROUBLE, main prints the error, unless its message is empty.
    ExitStatus (*run)(const void *options, TextList operands, Error *error);
} Command;
