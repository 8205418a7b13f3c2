// The metadata of a SigMF recording.
#pragma once

#include "base/input_file.h"
#include "recordings/readers.h"

enum { MAX_METADATA_BYTES = 32 << 20 };

// Finds the dataset, makes it the recording's file, and tells its size. `name` is NULL for the usual one.
typedef struct {
    bool (*find)(void *context, const char *name, Recording *recording, uint64_t *size, Error *error);
    void *context;
} DatasetFinder;

// Does a reader's work.
bool sigmf_parse(Bytes text, DatasetFinder finder, Reading *reading, Error *error);
