// Reads a file, a pipe or a member of an archive. Errors do not name the file.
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

// Only a plain file can go back.
bool byte_stream_move_to(ByteStream *stream, uint64_t position, Error *error);

// For a plain file. Bytes past its end read as zeros.
bool byte_stream_read_at(ByteStream *stream, uint64_t position, void *bytes, size_t size, Error *error);

// Reads a compressed archive through, and refuses one that fails its own checksums.
bool archive_check(const char *path, Error *error);

// Calls `visit` for each plain file in a tar or zip archive, compressed or not, until it returns false.
typedef bool MemberVisitor(void *context, const char *name, uint64_t size);
bool archive_visit_members(const char *path, MemberVisitor *visit, void *context, Error *error);
