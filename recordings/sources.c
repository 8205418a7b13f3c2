#include "recordings/sources.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/memory_file.h"
#include "recordings/readers.h"
#include "recordings/sigmf_files.h"

// A name that is too long, or that is given `more` to tell it from another, ends in a checksum.
static void set_name(RecordingSource *source, const char *name, size_t length, const char *more) {
    const size_t room = MAX_SOURCE_NAME - strlen("-01234567");
    uLong checksum = crc32_z(crc32_z(0, (const Bytef *)name, length), (const Bytef *)more, strlen(more));
    char whole[sizeof source->name];
    if (length <= MAX_SOURCE_NAME && !*more)
        snprintf(whole, sizeof whole, "%.*s", (int)length, name);
    else
        snprintf(whole, sizeof whole, "%.*s-%08x", (int)(length < room ? length : room), name,
                 (unsigned)checksum);
    text_sanitize(whole);
    if (whole[0] == '.') whole[0] = '_'; // which would hide the workunits
    memcpy(source->name, whole, sizeof whole);
}

// The first file of a GUPPI scan stands for them all.
static size_t stem_length(const char *file_name) {
    const char *extension = *file_name ? strrchr(file_name + 1, '.') : NULL;
    size_t length = extension ? (size_t)(extension - file_name) : strlen(file_name);
    return length > 5 && strcasecmp(file_name + length - 5, ".0000.raw") == 0 ? length - 5 : length;
}

void recording_source_rename(RecordingSource *source, const char *file_name) {
    set_name(source, file_name, stem_length(file_name), "");
}

static bool name_after_file(RecordingSource *source, const char *prefix, Error *error) {
    const char *first = source->paths[0];
    for (size_t i = 1; i < source->count; i++)
        if (strcmp(source->paths[i], first) < 0) first = source->paths[i];
    const char *file_name = strcmp(first, "-") == 0 ? "stdin" : path_name(first);
    char *name = allocate_text(error, "%s%s%.*s", prefix ? prefix : "", prefix ? "_" : "",
                               (int)stem_length(file_name), file_name);
    if (name) set_name(source, name, strlen(name), "");
    free(name);
    return name != NULL;
}

static int by_name(const void *one, const void *other) {
    return strcasecmp((*(RecordingSource *const *)one)->name, (*(RecordingSource *const *)other)->name);
}

// Some file systems ignore case.
static bool tell_namesakes_apart(RecordingSources *sources, Error *error) {
    RecordingSource **sorted = allocate(sources->count, sizeof(RecordingSource *), error);
    if (!sorted) return false;
    for (size_t i = 0; i < sources->count; i++) sorted[i] = &sources->items[i];
    qsort(sorted, sources->count, sizeof(RecordingSource *), by_name);
    for (size_t first = 0, end = 0; first < sources->count; first = end) {
        while (end < sources->count && by_name(&sorted[first], &sorted[end]) == 0) end++;
        for (size_t i = first; i < end && end - first > 1; i++)
            set_name(sorted[i], sorted[i]->name, strlen(sorted[i]->name), sorted[i]->series);
    }
    free(sorted);
    return true;
}

static char *series_of(const char *path, Error *error) {
    Peek peek;
    Error ignored;
    const Reader *reader = peek_at(path, &peek, &ignored) ? reader_for(&peek) : NULL;
    if (!reader || !reader->print_series) return allocate_text(error, "%s", path);
    MemoryFile text;
    if (!memory_file_open(&text, error)) return NULL;
    reader->print_series(&peek, text.stream);
    return memory_file_close(&text, error) ? text.data : NULL;
}

// Takes over what `found` holds.
static bool add_path(RecordingSources *sources, RecordingSource found, const char *path, Error *error) {
    RecordingSource *source = NULL;
    for (size_t i = sources->count; !source && i-- > 0;)
        if (strcmp(sources->items[i].series, found.series) == 0) source = &sources->items[i];
    if (!source) {
        RecordingSource *items =
            reserve(sources->items, &sources->capacity, sources->count + 1, sizeof found, error);
        if (items) {
            sources->items = items;
            *(source = &items[sources->count++]) = found;
            found = (RecordingSource){0};
        }
    }
    bool is_new = source != NULL;
    for (size_t i = 0; source && i < source->count; i++) is_new &= strcmp(source->paths[i], path) != 0;
    free(found.series);
    free(found.metadata);
    if (!is_new) return source != NULL;
    const char **paths = reserve(source->paths, &source->capacity, source->count + 1, sizeof *paths, error);
    if (!paths) return false;
    source->paths = paths;
    paths[source->count++] = path;
    return true;
}

bool recording_sources_list(const char *const *paths, size_t count, const char *name,
                            RecordingSources *sources, Error *error) {
    *sources = (RecordingSources){0};
    if (name && (!*name || path_name(name) != name))
        return FAIL(error, ERROR_INPUT, "--name must be the beginning of a file's name, with no slash");
    for (size_t i = 0; i < count; i++) {
        RecordingSource found = {.metadata = sigmf_metadata_for(paths[i])};
        const char *path = found.metadata ? found.metadata : paths[i];
        found.series = series_of(path, error);
        if (!found.series) free(found.metadata);
        if (!found.series || !add_path(sources, found, path, error)) return false;
    }
    for (size_t i = 0; i < sources->count; i++) {
        sources->items[i].may_be_renamed = !name && sources->count == 1;
        if (name && sources->count == 1)
            set_name(sources->items, name, strlen(name), "");
        else if (!name_after_file(&sources->items[i], name, error))
            return false;
    }
    return tell_namesakes_apart(sources, error);
}

void recording_sources_free(RecordingSources *sources) {
    for (size_t i = 0; i < sources->count; i++) {
        free(sources->items[i].paths);
        free(sources->items[i].series);
        free(sources->items[i].metadata);
    }
    free(sources->items);
    *sources = (RecordingSources){0};
}
