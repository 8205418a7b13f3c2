#include "base/output_file.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folder.h"

#define TEMPORARY_PREFIX ".starsift-"

static const char *advice_for(int cause) {
    switch (cause) {
    case ENOSPC:
    case EDQUOT: return "; the disk is full: free some space or write elsewhere";
    case ENOENT: return "; make its folder first";
    default: return "";
    }
}

static bool give_up(OutputFile *file, const char *path, int cause, Error *error) {
    error_set(error, ERROR_SYSTEM, "cannot write: %s%s", strerror(cause), advice_for(cause));
    error_prefix(error, "%s", strcmp(path, "-") == 0 ? "standard output" : path);
    output_file_discard(file);
    return false;
}

static int folder_length(const char *path) {
    return (int)(path_name(path) - path);
}

// Unlike realpath, it also follows a link to a file that does not exist yet. In a loop it gives up.
static char *follow_links(const char *path) {
    char *current = strdup(path), target[PATH_MAX];
    for (int hops = 0; current && hops < 40; hops++) {
        int length = (int)readlink(current, target, sizeof target);
        if (length <= 0) break;
        char *link = current;
        if (asprintf(&current, "%.*s%.*s", *target == '/' ? 0 : folder_length(link), link, length, target) <
            0)
            current = NULL;
        free(link);
    }
    return current;
}

// The name is in the same folder, since a rename cannot cross file systems, and is short whatever the path.
static FILE *open_temporary(OutputFile *file) {
    for (unsigned attempt = 0;; attempt++) {
        char *name = NULL;
        if (asprintf(&name, "%.*s" TEMPORARY_PREFIX "%d-%u.tmp", folder_length(file->path), file->path,
                     getpid(), attempt) < 0)
            return NULL;
        FILE *stream = fopen(name, "wbxe");
        if (stream) {
            file->temporary = name;
            return stream;
        }
        int cause = errno;
        free(name);
        errno = cause;
        if (cause != EEXIST) return NULL;
    }
}

static FILE *open_stream(OutputFile *file) {
    if (strcmp(file->path, "-") == 0) return stdout;
    struct stat old;
    if (stat(file->path, &old) != 0) return errno == ENOENT ? open_temporary(file) : NULL;
    if (!S_ISREG(old.st_mode)) return fopen(file->path, "wbe");
    FILE *stream = open_temporary(file);
    if (stream) (void)fchmod(fileno(stream), old.st_mode & 0777); // not every file system has modes
    return stream;
}

bool output_file_open(OutputFile *file, const char *path, Error *error) {
    struct stat target;
    bool in_place = strcmp(path, "-") == 0 || (stat(path, &target) == 0 && !S_ISREG(target.st_mode));
    *file = (OutputFile){.path = in_place ? strdup(path) : follow_links(path)};
    if (file->path) file->stream = open_stream(file);
    return file->stream ? true : give_up(file, path, errno, error);
}

static bool close_stream(OutputFile *file) {
    FILE *stream = file->stream;
    file->stream = NULL;
    return !stream || stream == stdout || fclose(stream) == 0;
}

static bool finish(OutputFile *file) {
    if (fflush(file->stream) != 0 || ferror(file->stream)) return false;
    if (!file->temporary) return close_stream(file);
    if (fsync(fileno(file->stream)) != 0 && errno != EINVAL) return false;
    return close_stream(file) && rename(file->temporary, file->path) == 0;
}

bool output_file_commit(OutputFile *file, Error *error) {
    if (!finish(file)) return give_up(file, file->path, errno ? errno : EIO, error);
    free(file->temporary);
    free(file->path);
    *file = (OutputFile){0};
    return true;
}

void output_file_discard(OutputFile *file) {
    close_stream(file);
    if (file->temporary) unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (OutputFile){0};
}

static bool is_orphan(const char *name) {
    if (fnmatch(TEMPORARY_PREFIX "[1-9]*-*.tmp", name, 0) != 0) return false;
    long owner = strtol(name + strlen(TEMPORARY_PREFIX), NULL, 10);
    return owner <= INT_MAX && kill((pid_t)owner, 0) != 0 && errno == ESRCH;
}

void output_file_sweep(const char *path) {
    char *target = follow_links(path);
    if (!target) return;
    target[folder_length(target)] = '\0';
    DIR *folder = opendir(*target ? target : ".");
    free(target);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (is_orphan(entry->d_name)) unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

bool output_file_save(const char *path, const void *bytes, size_t size, Error *error) {
    OutputFile file;
    if (!output_file_open(&file, path, error)) return false;
    fwrite(bytes, 1, size, file.stream);
    return output_file_commit(&file, error);
}
