// A file that appears whole or not at all: written under a temporary name, synced, then renamed.
// "-" is standard output. It, a device and a pipe are written in place. Errors name the path.
#pragma once

#include <stdio.h>

#include "base/error.h"

typedef struct {
    FILE *stream;    // write here unchecked: output_file_commit reports any failure
    char *path;      // with symbolic links followed
    char *temporary; // NULL when writing in place
} OutputFile;

bool output_file_open(OutputFile *file, const char *path, Error *error);

// Gives the file its name and closes it. On failure, whatever had that name is as it was.
bool output_file_commit(OutputFile *file, Error *error);

// Closes the file and leaves nothing behind. Harmless after a commit or a failed open.
void output_file_discard(OutputFile *file);

// Deletes the temporary files that killed processes left beside `path`. Other hosts' must be a day old.
void output_file_sweep(const char *path);

// Finds out now whether it can be written. Pipes and devices are left alone, as opening one has effects.
bool output_file_check(const char *path, Error *error);

// Opens, writes and commits.
bool output_file_save(const char *path, const void *bytes, size_t size, Error *error);

// In noise a search for repeats is slow and finds nothing: Huffman codes alone will do.
typedef enum { PACK_USUAL, PACK_NOISE } Packing;

bool output_file_save_gzip(const char *path, const void *bytes, size_t size, Packing packing, Error *error);
