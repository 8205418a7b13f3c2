#include "cli/scan/inventory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/input_file.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"

// The file has a name a line, after one of these.
enum { WORKUNIT_MARK = '+', FAILURE_MARK = '!' };
enum { MOST_BYTES = 1 << 30 };

void inventory_free(Inventory *inventory) {
    path_list_free(&inventory->workunits);
    path_list_free(&inventory->failures);
}

static ShortText suffix_of(ShardPlace place) {
    ShortText suffix;
    snprintf(suffix.text, sizeof suffix.text, ".%08" PRIx32 ".shard", place.digest);
    return suffix;
}

static char *path_of(ShardPlace place, uint64_t index, Error *error) {
    return allocate_text(error, "%s%s%" PRIu64 "-of-%" PRIu64 "%s", place.folder,
                         folder_separator(place.folder), index, place.shard.count, suffix_of(place).text);
}

// Does something to one shard's file, and says whether that went well.
static bool file_allows(int (*act)(const char *path), ShardPlace place, uint64_t index) {
    char *path = path_of(place, index, &(Error){0});
    bool allowed = path && act(path) == 0;
    free(path);
    return allowed;
}

static int look_for(const char *path) {
    return access(path, R_OK);
}

void inventory_withdraw(ShardPlace place) {
    file_allows(unlink, place, place.shard.index);
}

static void print_names(FILE *stream, char mark, const PathList *names) {
    for (size_t i = 0; i < names->count; i++) fprintf(stream, "%c%s\n", mark, names->paths[i]);
}

static bool leave(const Inventory *inventory, ShardPlace place, Error *error) {
    char *path = path_of(place, place.shard.index, error);
    OutputFile file;
    bool opened = path && output_file_open(&file, path, error);
    free(path);
    if (!opened) return false;
    print_names(file.stream, WORKUNIT_MARK, &inventory->workunits);
    print_names(file.stream, FAILURE_MARK, &inventory->failures);
    return output_file_commit(&file, error);
}

static bool take_in(Inventory *inventory, ShardPlace place, uint64_t index, Error *error) {
    char *path = path_of(place, index, error);
    Bytes text = {0};
    bool taken = path && input_file_read(path, MOST_BYTES, &text, error);
    for (char *rest = text.data, *line; taken && (line = strsep(&rest, "\n")) && *line;)
        taken = path_list_add(*line == FAILURE_MARK ? &inventory->failures : &inventory->workunits, line + 1,
                              error);
    free(text.data);
    free(path);
    return taken;
}

// Two may finish together and each see all the files. Whoever deletes the first has won.
static bool gather_shards(Inventory *inventory, ShardPlace place, bool *is_whole, Error *error) {
    Shard shard = place.shard;
    if (!leave(inventory, place, error)) return false;
    for (uint64_t i = 0; i < shard.count; i++)
        if (!file_allows(look_for, place, i)) return true;
    for (uint64_t i = 0; i < shard.count; i++)
        if (i != shard.index && !take_in(inventory, place, i, error)) return !file_allows(look_for, place, 0);
    *is_whole = file_allows(unlink, place, 0);
    return true;
}

// Those too that an unfinished start with another count of shards left.
static void remove_all(ShardPlace place) {
    PathList files;
    folder_list(place.folder, suffix_of(place).text, &files, &(Error){0});
    for (size_t i = 0; i < files.count; i++) unlink(files.paths[i]);
    path_list_free(&files);
}

bool inventory_gather(Inventory *inventory, ShardPlace place, bool *is_whole, Error *error) {
    *is_whole = place.shard.count == 1;
    if (!*is_whole && !gather_shards(inventory, place, is_whole, error)) return false;
    if (*is_whole) remove_all(place);
    path_list_sort(&inventory->workunits);
    path_list_sort(&inventory->failures);
    return true;
}
