// The metadata of a SigMF recording.
#pragma once

#include "base/input_file.h"
#include "recordings/recording.h"

enum { MAX_METADATA_BYTES = 32 << 20 };

// Finds the dataset, sets the recording's path to it, and tells its size. `name` is NULL for the usual one.
typedef struct {
    bool (*find)(void *context, const char *name, Recording *recording, uint64_t *size, Error *error);
    void *context;
} DatasetFinder;

// Fills in the format, the rate, the extents and the captures.
bool sigmf_parse(Bytes text, DatasetFinder finder, Recording *recording, Error *error);
