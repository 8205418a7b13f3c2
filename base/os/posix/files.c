#include "base/os/files.h"

#include <iconv.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/memory.h"

enum { MOST_LINKS = 40 };

static bool summarize(const struct stat *found, FileStatus *status) {
    FileKind kind = S_ISDIR(found->st_mode) ? FILE_FOLDER : FILE_DEVICE_OR_PIPE;
    *status = (FileStatus){S_ISREG(found->st_mode) ? FILE_REGULAR : kind, (uint64_t)found->st_size,
                           found->st_dev, found->st_ino,
                           (int64_t)(found->st_mtim.tv_sec * UINT64_C(1000000000) + found->st_mtim.tv_nsec)};
    return true;
}

bool file_status(const char *path, FileStatus *status) {
    struct stat found;
    return stat(path, &found) == 0 && summarize(&found, status);
}

bool descriptor_status(int descriptor, FileStatus *status) {
    struct stat found;
    return fstat(descriptor, &found) == 0 && summarize(&found, status);
}

char *path_follow_links(const char *path) {
    char *current = strdup(path), target[PATH_MAX];
    for (int hops = 0; current && hops < MOST_LINKS; hops++) {
        int length = (int)readlink(current, target, sizeof target);
        if (length <= 0) break;
        char *link = current;
        current = allocate_text(&(Error){0}, "%.*s%.*s", *target == '/' ? 0 : path_folder_length(link), link,
                                length, target);
        free(link);
    }
    return current;
}

void descriptor_copy_permissions(int descriptor, const char *path) {
    struct stat model;
    if (stat(path, &model) == 0) (void)fchmod(descriptor, model.st_mode & 0777);
}

int scratch_file_open(const char *folder) {
    char *path = allocate_text(&(Error){0}, "%s%s.starsift-scratch-XXXXXX", folder, folder_separator(folder));
    int descriptor = path ? mkstemp(path) : -1;
    if (descriptor >= 0) unlink(path);
    free(path);
    return descriptor;
}

char *user_cache_folder(Error *error) {
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (caches && *caches == '/') return allocate_text(error, "%s/starsift", caches);
    if (home && *home) return allocate_text(error, "%s/.cache/starsift", home);
    error_set(error, ERROR_SYSTEM, "there is no folder for caches, as HOME is not set");
    return NULL;
}

size_t utf16_to_utf8(const char *utf16, size_t size, bool big_endian, char *utf8, size_t *length) {
    char *from = (char *)utf16, *to = utf8;
    size_t unread = size, room = size / 2 * 3;
    iconv_t converter = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
    if ((intptr_t)converter != -1) {
        iconv(converter, &from, &unread, &to, &room);
        iconv_close(converter);
    }
    *length = (size_t)(to - utf8);
    return size - unread;
}
