// Whole files in memory.
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef struct {
    char *data; // followed by a zero byte that `size` does not count; release with free()
    size_t size;
} Bytes;

// What a message calls the file: the path, or "standard input" for "-".
const char *input_file_name(const char *path);

// Reads a file, or standard input for "-", undoing gzip whatever its name. Refuses more than `limit` bytes
// after decompression. Errors name the file.
bool input_file_read(const char *path, size_t limit, Bytes *bytes, Error *error);

// The same, followed by bytes_to_text.
bool input_file_read_text(const char *path, size_t limit, Bytes *text, Error *error);

bool bytes_copy(Bytes *copy, const void *data, size_t size, Error *error);

// Drops a byte-order mark, and turns UTF-16 (with or without one) into UTF-8. Anything else stays as it is.
// On failure the bytes are still the caller's to free.
bool bytes_to_text(Bytes *bytes, Error *error);
