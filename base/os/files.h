// Files and paths, where systems differ. Failures are told by errno. Paths are UTF-8 everywhere.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

// What ends a folder's name in a path. "/" is understood everywhere.
#ifdef _WIN32
#define PATH_SEPARATORS "/\\:"
#else
#define PATH_SEPARATORS "/"
#endif

typedef enum { FILE_REGULAR, FILE_FOLDER, FILE_DEVICE_OR_PIPE } FileKind;

typedef struct {
    FileKind kind;
    uint64_t size;
    uint64_t device, inode; // together they tell one file from another
    int64_t modified;       // nanoseconds since 1970
} FileStatus;

// Follows links.
bool file_status(const char *path, FileStatus *status);
bool descriptor_status(int descriptor, FileStatus *status);

// Where a write to `path` would land, even if nothing is there yet. To be released with free().
char *path_follow_links(const char *path);

// Gives an open file the permissions of the one at `path`, if the file system has any.
void descriptor_copy_permissions(int descriptor, const char *path);

// A descriptor for reading and writing a new file in `folder`, which vanishes when it is closed or the
// process dies. -1 on failure.
int scratch_file_open(const char *folder);

// Where this user's programs keep what they can make again. It may not exist yet. Release it with free().
char *user_cache_folder(Error *error);

// Converts up to the first fault, and returns how many of the `size` bytes that was. `utf8` must have room
// for size / 2 * 3 bytes; *length becomes the number used.
size_t utf16_to_utf8(const char *utf16, size_t size, bool big_endian, char *utf8, size_t *length);
