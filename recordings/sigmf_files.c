#include "recordings/sigmf_files.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/folder.h"
#include "base/memory.h"
#include "recordings/byte_stream.h"
#include "recordings/sigmf_meta.h"

// The dataset lies beside the metadata, and shares its stem unless it is named.
static char *dataset_path(const char *meta_path, const char *name, Error *error) {
    const char *meta_name = path_name(meta_path);
    const char *cut = name ? meta_name : strcasestr(meta_name, SIGMF_META);
    return allocate_text(error, "%.*s%s", (int)(cut - meta_path), meta_path, name ? name : SIGMF_DATA);
}

static bool find_beside(void *meta_path, const char *name, Recording *recording, uint64_t *size,
                        Error *error) {
    recording->path = dataset_path(meta_path, name, error);
    if (!recording->path) return false;
    struct stat status;
    bool exists = stat(recording->path, &status) == 0;
    if (!exists || !S_ISREG(status.st_mode))
        return FAIL(error, ERROR_INPUT, "its samples should be beside it, in %s: %s",
                    path_name(recording->path), exists ? "Not a plain file" : strerror(errno));
    *size = (uint64_t)status.st_size;
    return true;
}

bool sigmf_open_pair(const char *meta_path, Recording *recording, Error *error) {
    Bytes text;
    if (!input_file_read_text(meta_path, MAX_METADATA_BYTES, &text, error)) return false;
    bool ok = sigmf_parse(text, (DatasetFinder){find_beside, (void *)meta_path}, recording, error);
    free(text.data);
    return ok || FAIL_IN(error, "%s", meta_path);
}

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
    if (lookup->wanted ? strcmp(name, lookup->wanted) != 0 : !is_metadata) return true;
    lookup->found++;
    lookup->size = size;
    snprintf(lookup->name, sizeof lookup->name, "%s", name);
    return !lookup->wanted;
}

static bool find_inside(void *meta_name, const char *name, Recording *recording, uint64_t *size,
                        Error *error) {
    recording->member = dataset_path(meta_name, name, error);
    Lookup data = {.wanted = recording->member};
    if (!recording->member || !archive_visit_members(recording->path, look_at_member, &data, error))
        return false;
    *size = data.size;
    return data.found || FAIL(error, ERROR_INPUT, "the archive lacks its samples, %s", recording->member);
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

static bool open_archive(const char *path, Recording *recording, Error *error) {
    Lookup meta = {0};
    recording->path = allocate_text(error, "%s", path);
    if (!recording->path || !archive_visit_members(path, look_at_member, &meta, error)) return false;
    if (meta.found == 0) return FAIL(error, ERROR_INPUT, "the archive holds no " SIGMF_META " file");
    if (meta.found > 1)
        return FAIL(error, ERROR_INPUT,
                    "the archive holds %zu recordings: unpack it, and split them one at a time", meta.found);
    Bytes text = {0};
    bool ok = read_metadata(path, &meta, &text, error) &&
              sigmf_parse(text, (DatasetFinder){find_inside, meta.name}, recording, error);
    free(text.data);
    return ok || FAIL_IN(error, "%s", meta.name);
}

bool sigmf_open_archive(const char *path, Recording *recording, Error *error) {
    return open_archive(path, recording, error) || FAIL_IN(error, "%s", path);
}
