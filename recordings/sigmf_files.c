#include "recordings/sigmf_files.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/memory.h"
#include "recordings/byte_stream.h"
#include "recordings/sigmf_meta.h"

#define SIGMF_META ".sigmf-meta"
#define SIGMF_DATA ".sigmf-data"

enum { TAR_MARK_AT = 257 };

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

// The path is `stem` bytes of `like` and then the ending, in whichever case a file has it, or else as given.
static char *path_with_ending(const char *like, size_t stem, const char *ending, Error *error) {
    char *path = allocate_text(error, "%.*s%s", (int)stem, like, ending), *folder = NULL;
    PathList others = {0};
    Error ignored;
    if (path && !exists(path)) folder = allocate_text(&ignored, "%.*s.", path_folder_length(path), path);
    if (folder) folder_list(folder, ending, &others, &ignored);
    for (size_t i = 0; i < others.count; i++) {
        const char *other = path_name(others.paths[i]);
        size_t before = (size_t)path_folder_length(path);
        if (strcasecmp(other, path + before) == 0 && strncmp(other, path + before, stem - before) == 0)
            memcpy(path + before, other, strlen(other) + 1);
    }
    path_list_free(&others);
    free(folder);
    return path;
}

char *sigmf_metadata_for(const char *path) {
    const char *data = strcasestr(path_name(path), SIGMF_DATA);
    if (strcmp(path, "-") == 0 || (!data && exists(path))) return NULL;
    Error ignored;
    char *metadata =
        path_with_ending(path, data ? (size_t)(data - path) : strlen(path), SIGMF_META, &ignored);
    if (metadata && exists(metadata)) return metadata;
    free(metadata);
    return NULL;
}

// The dataset lies beside the metadata, and shares its stem unless it is named.
static bool find_beside(void *context, const char *name, Recording *recording, uint64_t *size, Error *error) {
    const char *meta_path = context, *meta_name = path_name(meta_path);
    char *path = name ? allocate_text(error, "%.*s%s", path_folder_length(meta_path), meta_path, name)
                      : path_with_ending(meta_path, (size_t)(strcasestr(meta_name, SIGMF_META) - meta_path),
                                         SIGMF_DATA, error);
    if (!path) return false;
    free(recording->files.paths[0]);
    recording->files.paths[0] = path;
    snprintf(recording->name, sizeof recording->name, "%s", path_name(path));
    Peek peek;
    if (!exists(path))
        return FAIL(error, ERROR_INPUT, "its samples should be beside it, in %s: %s", path_name(path),
                    strerror(errno));
    if (!peek_at(path, &peek, error)) return false;
    *size = peek.size;
    if (peek.size == UNTIL_THE_END)
        return FAIL(error, ERROR_INPUT, "%s is not a plain file", path_name(path));
    return !compression_of(&peek) || FAIL(error, ERROR_INPUT, "%s is compressed: unpack it", path_name(path));
}

static bool is_pair(const Peek *peek) {
    return strcasestr(path_name(peek->path), SIGMF_META) ||
           strcasestr(path_name(peek->path), ".sigmf-collection");
}

static bool read_pair(Reading *reading, Error *error) {
    const char *path = reading->peek->path;
    if (!strcasestr(path_name(path), SIGMF_META))
        return FAIL(error, ERROR_INPUT,
                    "it is a SigMF collection, which only lists recordings: give their " SIGMF_META " files");
    Bytes text;
    if (!input_file_read_text(path, MAX_METADATA_BYTES, &text, error)) return false;
    bool ok = sigmf_parse(text, (DatasetFinder){find_beside, (void *)path}, reading, error);
    free(text.data);
    return ok;
}

const Reader SIGMF_PAIR_READER = {"SigMF", is_pair, read_pair, NULL, false};

// One look through an archive.
typedef struct {
    const char *wanted; // a member's whole name, or NULL for any metadata
    size_t found;
    char name[PATH_MAX]; // of the last one found
    uint64_t size;
} Lookup;

static bool look_at_member(void *context, const char *name, uint64_t size) {
    Lookup *lookup = context;
    const char *last = path_name(name), *suffix = strcasestr(last, SIGMF_META);
    // macOS packs a hidden twin with each file.
    bool is_metadata = suffix && !suffix[strlen(SIGMF_META)] && strncmp(last, "._", 2) != 0;
    if (lookup->wanted ? strcasecmp(name, lookup->wanted) != 0 : !is_metadata) return true;
    lookup->found++;
    lookup->size = size;
    snprintf(lookup->name, sizeof lookup->name, "%s", name);
    return !lookup->wanted;
}

static bool find_inside(void *context, const char *name, Recording *recording, uint64_t *size, Error *error) {
    const char *meta_path = context, *meta_name = path_name(meta_path);
    const char *cut = name ? meta_name : strcasestr(meta_name, SIGMF_META);
    char *wanted =
        allocate_text(error, "%.*s%s", (int)(cut - meta_path), meta_path, name ? name : SIGMF_DATA);
    Lookup data = {.wanted = wanted};
    bool ok = wanted && archive_visit_members(recording->files.paths[0], look_at_member, &data, error) &&
              (data.found || FAIL(error, ERROR_INPUT, "the archive lacks its samples, %s", wanted)) &&
              (recording->member = allocate_text(error, "%s", data.name));
    *size = data.size;
    free(wanted);
    return ok;
}

static bool read_metadata(const char *path, const Lookup *meta, Bytes *text, Error *error) {
    if (meta->size > MAX_METADATA_BYTES)
        return FAIL(error, ERROR_INPUT, "it is larger than the limit of %d MiB", MAX_METADATA_BYTES >> 20);
    ByteStream stream;
    text->data = allocate(meta->size + 1, 1, error);
    if (!text->data || !byte_stream_open(&stream, path, meta->name, error)) return false;
    bool ok = byte_stream_read(&stream, text->data, meta->size, &text->size, error);
    byte_stream_close(&stream);
    return ok && bytes_to_text(text, error);
}

static bool is_archive(const Peek *peek) {
    const char *name = path_name(peek->path);
    bool named_so = (strcasestr(name, ".sigmf") && !strcasestr(name, SIGMF_DATA)) ||
                    strcasestr(name, ".tar") || strcasestr(name, ".tgz") || strcasestr(name, ".zip");
    return memcmp(peek->start + TAR_MARK_AT, "ustar", 5) == 0 || (compression_of(peek) && named_so);
}

static bool read_archive(Reading *reading, Error *error) {
    const char *path = reading->peek->path;
    Lookup meta = {0};
    if (compression_of(reading->peek) && !archive_check(path, error)) return false;
    if (!archive_visit_members(path, look_at_member, &meta, error)) return false;
    if (meta.found == 0) return FAIL(error, ERROR_INPUT, "the archive holds no " SIGMF_META " file");
    if (meta.found > 1)
        return FAIL(error, ERROR_INPUT,
                    "the archive holds %zu recordings: unpack it, and give their " SIGMF_META " files",
                    meta.found);
    Bytes text = {0};
    bool ok = read_metadata(path, &meta, &text, error) &&
              sigmf_parse(text, (DatasetFinder){find_inside, meta.name}, reading, error);
    free(text.data);
    return ok || FAIL_IN(error, "%s", meta.name);
}

const Reader SIGMF_ARCHIVE_READER = {"a SigMF archive", is_archive, read_archive, NULL, false};
