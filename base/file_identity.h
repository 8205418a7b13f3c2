// Which file a path leads to, whatever links and spellings it goes through.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A file that exists is its inode, with no name. One that does not is a name in its folder's inode.
typedef struct {
    uint64_t device, inode;
    const char *name; // points into the path
} FileIdentity;

// "-" stands for the descriptor `standard`.
FileIdentity file_identity(const char *path, int standard);

// An order for sorting; 0 for the same file.
int file_identity_compare(FileIdentity a, FileIdentity b);

bool is_open_as(const char *path, int descriptor);

// Whether writing `output` would replace `input`. Either may be "-".
bool would_overwrite(const char *output, const char *input);
