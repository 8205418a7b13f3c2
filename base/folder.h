// Folders and paths.
#pragma once

#include <stddef.h>

#include "base/error.h"

// All zeros is an empty list.
typedef struct {
    char **paths;
    size_t count, capacity;
} PathList;

bool is_folder(const char *path);

// Makes the folder and its parents, unless they are there.
bool folder_create(const char *path, Error *error);

// Lists, in byte order, the paths of a folder's files whose names end in `suffix` or `suffix`.gz, in either
// case. Hidden files are left out. Free the list even after a failure.
bool folder_list(const char *folder, const char *suffix, PathList *list, Error *error);

// Adds a copy.
bool path_list_add(PathList *list, const char *path, Error *error);
// Into byte order, which path_list_holds needs.
void path_list_sort(PathList *list);
bool path_list_holds(const PathList *list, const char *path);
void path_list_free(PathList *list);

// What follows the last slash, and the length of what comes before that.
const char *path_name(const char *path);
int path_folder_length(const char *path);

// The length of a file's name without a final ".gz", and then without `suffix`, in either case.
size_t name_stem_length(const char *name, const char *suffix);

// What goes between a folder and a name in it: "/", or "" if it ends in one or is empty.
const char *folder_separator(const char *folder);
