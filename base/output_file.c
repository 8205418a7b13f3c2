#include "base/output_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

// The name is in the same folder, since a rename cannot cross file systems, and is short whatever the path.
static FILE *open_temporary(OutputFile *file) {
    const char *slash = strrchr(file->path, '/');
    int folder_length = slash ? (int)(slash + 1 - file->path) : 0;
    for (unsigned attempt = 0;; attempt++) {
        char *name = NULL;
        if (asprintf(&name, "%.*s.starsift-%d-%u.tmp", folder_length, file->path, getpid(), attempt) < 0)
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
    struct stat entry;
    bool is_link = strcmp(path, "-") != 0 && lstat(path, &entry) == 0 && S_ISLNK(entry.st_mode);
    *file = (OutputFile){.path = is_link ? realpath(path, NULL) : NULL};
    if (!file->path) file->path = strdup(path);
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

bool output_file_save(const char *path, const void *bytes, size_t size, Error *error) {
    OutputFile file;
    if (!output_file_open(&file, path, error)) return false;
    fwrite(bytes, 1, size, file.stream);
    return output_file_commit(&file, error);
}
