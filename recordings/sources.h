// Sorts the files of a command line into recordings, and names each one's workunits.
#pragma once

#include "base/error.h"
#include "base/folder.h"

enum { MAX_SOURCE_NAME = 76 }; // with a polarisation, a window and a subband, BOINC can still take it

typedef struct {
    const char **paths; // in the order given; the first serves for messages
    size_t count, capacity;
    char name[MAX_SOURCE_NAME + 1]; // no other's, and the same whenever the files are
    bool may_be_renamed;            // it is the only one, and the user has not named it
    char *series;                   // what its files have in common
    char *metadata;                 // a path that was made for it, or NULL
} RecordingSource;

typedef struct {
    RecordingSource *items;
    size_t count, capacity;
} RecordingSources;

// The paths outlive the list. `name` is the user's for the workunits, or NULL. A file that cannot be read
// is a recording of its own, which will fail to open. Free the list even after a failure.
bool recording_sources_list(const char *const *paths, size_t count, const char *name,
                            RecordingSources *sources, Error *error);
void recording_sources_free(RecordingSources *sources);

// Names it after the file that turns out to hold its samples, less the extension.
void recording_source_rename(RecordingSource *source, const char *file_name);
