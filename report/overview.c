#include "report/overview.h"

#include <stdlib.h>
#include <string.h>

#include "base/folder.h"
#include "base/memory.h"

typedef struct {
    const char *result, *workunit; // the second may be NULL
} Paths;

typedef struct {
    PathList results, workunits;
    Paths *sources; // beside the catalogue's
    Catalogue catalogue;
    Observation lent;
} Overview;

static const char *workunit_for(const PathList *workunits, const char *result_path) {
    const char *wanted = path_name(result_path);
    size_t length = name_stem_length(wanted, ".sah");
    for (size_t i = 0; i < workunits->count; i++) {
        const char *name = path_name(workunits->paths[i]);
        if (strncmp(name, wanted, length) == 0 && name_stem_length(name, ".wu") == length)
            return workunits->paths[i];
    }
    return NULL;
}

static const Observation *lend(void *context, size_t source, Error *error) {
    Overview *overview = context;
    Paths paths = overview->sources[source];
    observation_free(&overview->lent);
    return observation_read(paths.workunit, paths.result, &overview->lent, error) ? &overview->lent : NULL;
}

static bool add_result(Overview *overview, Paths paths, Error *error) {
    Catalogue *catalogue = &overview->catalogue;
    overview->sources[catalogue->source_count] = paths;
    if (paths.workunit) {
        const Observation *seen = lend(overview, catalogue->source_count, error);
        if (!seen) return false;
        return catalogue_add(catalogue, seen->prepared.header, &seen->result, &seen->prepared, error) ||
               FAIL_IN(error, "%s", paths.result);
    }
    Header header;
    Result result;
    if (!result_read(paths.result, &header, &result, error)) return false;
    bool added = catalogue_add(catalogue, &header, &result, NULL, error);
    header_free(&header);
    result_free(&result);
    return added || FAIL_IN(error, "%s", paths.result);
}

static bool add_results(Overview *overview, void (*complain)(const Error *), Error *error) {
    overview->sources = allocate(overview->results.count, sizeof(Paths), error);
    if (!overview->sources) return false;
    for (size_t i = 0; i < overview->results.count; i++) {
        const char *path = overview->results.paths[i];
        if (!add_result(overview, (Paths){path, workunit_for(&overview->workunits, path)}, error))
            complain(error);
    }
    *error = (Error){0};
    return overview->catalogue.source_count > 0;
}

static bool list_inputs(const char *folder, const char *suffix, bool needed, const Page *page, PathList *list,
                        Error *error) {
    if (!folder_list(folder, suffix, list, error)) return false;
    for (size_t i = 0; i < list->count; i++)
        if (!page_spares(page, list->paths[i], error)) return false;
    return list->count > 0 || !needed ||
           FAIL(error, ERROR_INPUT, "%s: there are no %s files in it", folder, suffix);
}

// The recording that all were cut from, or failing that the folder: not its path, as pages get passed around.
static const char *title_of(const Catalogue *catalogue, const char *path) {
    const char *folder = path;
    for (const char *at = path; *at; at++)
        if (at[0] == '/' && at[1] && at[1] != '/') folder = at + 1;
    const char *recording = catalogue->sources[0].header.origin.recording;
    for (size_t i = 1; i < catalogue->source_count; i++)
        if (strcmp(catalogue->sources[i].header.origin.recording, recording) != 0) return folder;
    return *recording ? recording : folder;
}

bool overview_write(const char *workunit_folder, const char *result_folder, Page page,
                    void (*complain)(const Error *), Error *error) {
    Overview overview = {.catalogue.overview = true};
    bool done = list_inputs(result_folder, ".sah", true, &page, &overview.results, error) &&
                list_inputs(workunit_folder ? workunit_folder : result_folder, ".wu", workunit_folder != NULL,
                            &page, &overview.workunits, error) &&
                add_results(&overview, complain, error) && catalogue_sort(&overview.catalogue, error);
    if (done) {
        page.title = title_of(&overview.catalogue, result_folder);
        page.catalogue = &overview.catalogue;
        page.unreadable = overview.results.count - overview.catalogue.source_count;
        page.observe = lend;
        page.context = &overview;
        done = page_write(&page, error) && page.unreadable == 0;
    }
    observation_free(&overview.lent);
    catalogue_free(&overview.catalogue);
    free(overview.sources);
    path_list_free(&overview.results);
    path_list_free(&overview.workunits);
    return done;
}
