// The application's messages. They go to standard error, which a client sends to stderr.txt.
#pragma once

#include <stdio.h>

#include "base/error.h"

typedef struct {
    FILE *copy; // or NULL
} Log;

// Copies each line to stderr.txt, where benchmark scripts look, unless standard error is that file already.
Log log_open(void);

void log_line(Log log, const char *format, ...) PRINTF_LIKE(2);
