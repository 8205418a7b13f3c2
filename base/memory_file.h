// A stream that gathers what is printed to it.
#pragma once

#include <stdio.h>

#include "base/error.h"

// It must stay where it is while it is open. The stream cannot seek or tell.
typedef struct {
    FILE *stream;
    char *data; // once closed: `size` bytes and a zero, to be released with free()
    size_t size;
    struct Gatherer *gatherer; // where the C library has no such streams
} MemoryFile;

bool memory_file_open(MemoryFile *file, Error *error);

// On failure there is nothing to free.
bool memory_file_close(MemoryFile *file, Error *error);
