// Reads a file, a pipe or a member of an archive from front to back. Errors do not name the file.
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

typedef struct {
    FILE *file;
    struct archive *archive; // instead of the file
    uint64_t position;
} ByteStream;

// "-" is standard input. `member` is NULL unless the file is an archive.
bool byte_stream_open(ByteStream *stream, const char *path, const char *member, Error *error);
void byte_stream_close(ByteStream *stream);

// Gets less than `size` only at the end.
bool byte_stream_read(ByteStream *stream, void *bytes, size_t size, size_t *got, Error *error);

// Forward only.
bool byte_stream_skip_to(ByteStream *stream, uint64_t position, Error *error);

// Calls `visit` for each plain file in a tar or zip archive, compressed or not, until it returns false.
typedef bool MemberVisitor(void *context, const char *name, uint64_t size);
bool archive_visit_members(const char *path, MemberVisitor *visit, void *context, Error *error);
