#include "validator/uploads.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/folder.h"
#include "base/memory.h"
#include "base/os/files.h"

// Drops `mark` and the digits after it from the end.
static bool drop_number(const char *name, size_t *length, const char *mark) {
    size_t digits_at = *length, mark_length = strlen(mark);
    while (digits_at > 0 && isdigit((unsigned char)name[digits_at - 1])) digits_at--;
    if (digits_at == *length || digits_at <= mark_length) return false;
    *length = digits_at - mark_length;
    return strncmp(name + *length, mark, mark_length) == 0;
}

bool workunit_name_of_upload(const char *path, char name[JOB_NAME_SIZE]) {
    const char *file = path_name(path);
    size_t length = strlen(file);
    if (!drop_number(file, &length, "_") || !drop_number(file, &length, "_r") ||
        !drop_number(file, &length, "_"))
        return false;
    snprintf(name, JOB_NAME_SIZE, "%.*s", (int)length, file);
    return true;
}

bool upload_is_lost(const char *path) {
    FileStatus status;
    if (file_status(path, &status) || errno != ENOENT) return false;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(path_name(path) - path), path);
    return is_folder(folder);
}

typedef struct {
    const char *folder, *name;
    char *path;
    int trouble; // an errno that may have hidden the file
} Hunt;

static bool is_in(Hunt *hunt, const char *inner_folder) {
    static const char *const endings[] = {".wu", "", ".wu.gz", ".gz"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        FileStatus status;
        int length =
            snprintf(hunt->path, PATH_MAX, "%s/%s/%s%s", hunt->folder, inner_folder, hunt->name, endings[i]);
        if (length >= PATH_MAX) continue;
        if (file_status(hunt->path, &status)) {
            if (status.kind == FILE_REGULAR) return true;
        } else if (errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG) {
            hunt->trouble = errno;
        }
    }
    return false;
}

static bool find(Hunt *hunt) {
    if (is_in(hunt, ".")) return true;
    DIR *folder = opendir(hunt->folder);
    if (!folder) {
        hunt->trouble = errno;
        return false;
    }
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(folder));)
        found = entry->d_name[0] != '.' && is_in(hunt, entry->d_name);
    closedir(folder);
    return found;
}

bool find_workunit(const char *folder, const char *name, char path[PATH_MAX], Error *error) {
    if (!name[0] || name[0] == '.' || strchr(name, '/'))
        return FAIL(error, ERROR_INPUT, "'%s' cannot be the name of a workunit's file", name);
    Hunt hunt = {.folder = folder, .name = name};
    hunt.path = path;
    if (find(&hunt)) return true;
    if (hunt.trouble) return FAIL(error, ERROR_SYSTEM, "%s: %s", folder, strerror(hunt.trouble));
    return FAIL(error, ERROR_INPUT, "there is no workunit '%s' in %s", name, folder);
}

bool read_workunit_of(const char *result_path, const char *stated_name, const char *folder,
                      Workunit *workunit, Error *error) {
    char upload_name[JOB_NAME_SIZE], path[PATH_MAX];
    bool named_by_server = workunit_name_of_upload(result_path, upload_name);
    bool found = find_workunit(folder, named_by_server ? upload_name : stated_name, path, error);
    if (found && workunit_read(path, workunit, error)) return true;
    if (found || named_by_server) error->kind = ERROR_SYSTEM; // damaged or lost: the server's to mend
    return false;
}
