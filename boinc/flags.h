// The command line. It is lenient, since benchmark scripts and old app_config.xml files pass other programs'
// flags.
#pragma once

#include <stdio.h>

#include "base/error.h"

enum { NOT_GIVEN = -1, MOST_STRANGE_FLAGS = 16 };

typedef struct {
    int device, threads, checkpoint_seconds; // or NOT_GIVEN
    int backend;                             // a BackendId
    int verbosity;
    int standalone, version, help;           // 0 or 1
    const char *strange[MOST_STRANGE_FLAGS]; // flags that mean nothing here, to be warned of
    size_t strange_count;
} Flags;

// Reads every flag, even after one with a bad value. That is an ERROR_SYSTEM: the host is at fault, not the
// task.
bool flags_parse(int argc, char **argv, Flags *flags, Error *error);

void flags_print_help(FILE *stream);
