#include "base/output_file.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#include "base/folder.h"
#include "base/memory.h"
#include "base/os/files.h"
#include "base/os/process.h"
#include "base/text.h"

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

// Tells this computer from the others that share a folder with it.
static uint32_t host_number(void) {
    char name[256];
    host_name(name, sizeof name);
    return (uint32_t)crc32(0, (const Bytef *)name, (uInt)strlen(name));
}

// The name is in the same folder, since a rename cannot cross file systems, and is short whatever the path.
static FILE *open_temporary(OutputFile *file) {
    for (unsigned attempt = 0;; attempt++) {
        char *name =
            allocate_text(&(Error){0}, "%.*s" TEMPORARY_PREFIX "%d-%u-%08" PRIx32 ".tmp",
                          path_folder_length(file->path), file->path, getpid(), attempt, host_number());
        if (!name) return NULL;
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
    FileStatus old;
    if (!file_status(file->path, &old)) return errno == ENOENT ? open_temporary(file) : NULL;
    if (old.kind != FILE_REGULAR) return fopen(file->path, "wbe");
    FILE *stream = open_temporary(file);
    if (stream) descriptor_copy_permissions(fileno(stream), file->path);
    return stream;
}

static bool is_written_in_place(const char *path) {
    FileStatus target;
    return strcmp(path, "-") == 0 || (file_status(path, &target) && target.kind != FILE_REGULAR);
}

bool output_file_open(OutputFile *file, const char *path, Error *error) {
    *file = (OutputFile){.path = is_written_in_place(path) ? strdup(path) : path_follow_links(path)};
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

// Whether another host's process lives cannot be known, but it would have written within a day.
static bool is_orphan(const char *path) {
    char *rest = NULL;
    long owner = strtol(path_name(path) + strlen(TEMPORARY_PREFIX), &rest, 10);
    char host[9] = "";
    int length = 0;
    sscanf(rest, "-%*[0-9]%n-%8[0-9a-f]%n", &length, host, &length);
    if (!length || strcmp(rest + length, ".tmp") != 0 || owner > INT_MAX) return false;
    if (!*host || strtoul(host, NULL, 16) == host_number()) return process_has_ended((int)owner);
    FileStatus status;
    return file_status(path, &status) &&
           (double)time(NULL) - 1e-9 * (double)status.modified > SECONDS_PER_DAY;
}

static void sweep_folder(const char *path) {
    DIR *folder = opendir(*path ? path : ".");
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strncmp(entry->d_name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) != 0) continue;
        char *temporary = allocate_text(&(Error){0}, "%s%s", path, entry->d_name);
        if (temporary && is_orphan(temporary)) unlink(temporary);
        free(temporary);
    }
    closedir(folder);
}

void output_file_sweep(const char *path) {
    char *target = path_follow_links(path);
    if (!target) return;
    target[path_folder_length(target)] = '\0';
    sweep_folder(target);
    free(target);
}

bool output_file_check(const char *path, Error *error) {
    if (is_written_in_place(path) && !is_folder(path)) return true;
    OutputFile trial;
    bool writable = output_file_open(&trial, path, error);
    output_file_discard(&trial);
    return writable;
}

bool output_file_save(const char *path, const void *bytes, size_t size, Error *error) {
    OutputFile file;
    if (!output_file_open(&file, path, error)) return false;
    fwrite(bytes, 1, size, file.stream);
    return output_file_commit(&file, error);
}

bool output_file_save_gzip(const char *path, const void *bytes, size_t size, Packing packing, Error *error) {
    enum { GZIP_WRAPPER = 16, USUAL_MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = (Bytef *)bytes, .avail_in = (uInt)size};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER, USUAL_MEMORY_LEVEL,
                     packing == PACK_NOISE ? Z_HUFFMAN_ONLY : Z_DEFAULT_STRATEGY) != Z_OK)
        return FAIL(error, ERROR_SYSTEM, "out of memory");
    stream.avail_out = (uInt)deflateBound(&stream, size);
    Bytef *packed = stream.next_out = allocate(stream.avail_out, 1, error);
    bool done =
        packed &&
        (deflate(&stream, Z_FINISH) == Z_STREAM_END || FAIL(error, ERROR_SYSTEM, "cannot compress")) &&
        output_file_save(path, packed, stream.total_out, error);
    deflateEnd(&stream);
    free(packed);
    return done;
}
