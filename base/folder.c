#include "base/folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/os/files.h"

bool is_folder(const char *path) {
    FileStatus status;
    return file_status(path, &status) && status.kind == FILE_FOLDER;
}

bool folder_create(const char *path, Error *error) {
    char *partial = allocate_text(error, "%s/", path);
    if (!partial) return false;
    int cause = 0;
    // It goes on after a failure, as the beginnings of a path on a Windows network are no folders.
    for (char *slash = partial; (slash = strpbrk(slash + 1, PATH_SEPARATORS));) {
        char separator = *slash;
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && !cause) cause = errno == EEXIST ? ENOTDIR : errno;
        if (cause && is_folder(partial)) cause = 0;
        *slash = separator;
    }
    free(partial);
    if (!cause) return true;
    error_set(error, ERROR_SYSTEM, "cannot make this folder: %s", strerror(cause));
    return FAIL_IN(error, "%s", path);
}

static size_t length_without(const char *name, size_t length, const char *suffix) {
    size_t cut = strlen(suffix);
    return length > cut && strncasecmp(name + length - cut, suffix, cut) == 0 ? length - cut : length;
}

size_t name_stem_length(const char *name, const char *suffix) {
    return length_without(name, length_without(name, strlen(name), ".gz"), suffix);
}

const char *path_name(const char *path) {
    for (const char *slash; (slash = strpbrk(path, PATH_SEPARATORS));) path = slash + 1;
    return path;
}

int path_folder_length(const char *path) {
    return (int)(path_name(path) - path);
}

const char *folder_separator(const char *folder) {
    return *path_name(folder) ? "/" : "";
}

static bool add_if_wanted(const char *folder, const char *name, const char *suffix, PathList *list,
                          Error *error) {
    if (name[0] == '.' || name_stem_length(name, suffix) == name_stem_length(name, "")) return true;
    char *path = allocate_text(error, "%s%s%s", folder, folder_separator(folder), name);
    bool added = path && path_list_add(list, path, error);
    free(path);
    return added;
}

static int compare_paths(const void *first, const void *second) {
    return strcmp(*(char *const *)first, *(char *const *)second);
}

bool folder_list(const char *folder, const char *suffix, PathList *list, Error *error) {
    *list = (PathList){0};
    DIR *entries = opendir(folder);
    if (!entries) {
        error_set(error, ERROR_SYSTEM, "cannot read this folder: %s", strerror(errno));
        return FAIL_IN(error, "%s", folder);
    }
    bool listed = true;
    for (const struct dirent *entry; listed && (entry = readdir(entries));)
        listed = add_if_wanted(folder, entry->d_name, suffix, list, error);
    closedir(entries);
    path_list_sort(list);
    return listed;
}

bool path_list_add(PathList *list, const char *path, Error *error) {
    char **paths = reserve(list->paths, &list->capacity, list->count + 1, sizeof *paths, error);
    if (!paths) return false;
    list->paths = paths;
    char *copy = allocate_text(error, "%s", path);
    if (copy) paths[list->count++] = copy;
    return copy != NULL;
}

void path_list_sort(PathList *list) {
    if (list->count > 1) qsort(list->paths, list->count, sizeof *list->paths, compare_paths);
}

bool path_list_holds(const PathList *list, const char *path) {
    return list->count > 0 && bsearch(&path, list->paths, list->count, sizeof *list->paths, compare_paths);
}

void path_list_free(PathList *list) {
    for (size_t i = 0; i < list->count; i++) free(list->paths[i]);
    free(list->paths);
    *list = (PathList){0};
}
