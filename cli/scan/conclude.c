// The end of a scan. It first brings the folder to a state that depends only on the recordings and the flags,
// however many shards and restarts filled it.
#include <stdlib.h>

#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/candidates.h"
#include "cli/complain.h"
#include "cli/scan/scan.h"
#include "report/page.h"

static bool is_result_of(const ScanInput *input, const char *path) {
    Header header = {0};
    Result result = {0};
    if (!result_read(path, &header, &result, &(Error){0})) return false;
    bool same = strcmp(header.origin.recording, input->recording) == 0;
    header_free(&header);
    result_free(&result);
    return same;
}

// Other flags may have cut a recording into workunits that these do not make. Other recordings' results stay.
static bool is_superseded(const ScanRun *run, const char *name, const char *path) {
    if (path_list_holds(&run->inventory.workunits, name)) return false;
    for (const ScanInput *input = run->inputs; input < run->inputs + run->input_count; input++)
        if (input_may_have_made(input, name) && !path_list_holds(&run->inventory.failures, input->stem) &&
            is_result_of(input, path))
            return true;
    return false;
}

static bool remove_superseded(const ScanRun *run, Error *error) {
    PathList results;
    bool listed = folder_list(run->folder.results, ".sah", &results, error);
    size_t removed = 0;
    for (size_t i = 0; listed && i < results.count; i++) {
        const char *file_name = path_name(results.paths[i]);
        char name[sizeof((Header *)0)->name];
        snprintf(name, sizeof name, "%.*s", (int)name_stem_length(file_name, ".sah"), file_name);
        if (!is_superseded(run, name, results.paths[i])) continue;
        for (ScanFile file = 0; file < SCAN_FILES; file++) scan_folder_remove(&run->folder, file, name);
        removed++;
    }
    if (removed)
        fprintf(stderr, "Removed %zu result%s of a scan with other flags\n", removed, plural(removed));
    path_list_free(&results);
    return listed;
}

static bool sift(const ScanRun *run, void (*complaint)(const Error *), Survey *survey, Error *error) {
    *survey = (Survey){.complain = complaint};
    return (!run->options.zones || zones_read(run->options.zones, &survey->zones, error)) &&
           survey_read(survey, &run->folder.root, 1, error) && survey_sift(survey, error);
}

typedef struct {
    const ScanFolder *folder;
    PathList names;
} Wishes;

static bool is_wished(void *context, const char *name) {
    return path_list_holds(&((Wishes *)context)->names, name);
}

static bool store(void *context, const Workunit *workunit, Error *error) {
    return scan_folder_store(((Wishes *)context)->folder, workunit, error);
}

static bool may_grant(const ScanInput *input, const Wishes *wishes) {
    for (size_t i = 0; !input->pipe && i < wishes->names.count; i++)
        if (input_may_have_made(input, wishes->names.paths[i])) return true;
    return false;
}

// Which workunits of the scans that point elsewhere matter is known only once all are searched.
static void cut_again(ScanRun *run, Wishes *wishes) {
    SplitFlags flags = run->options.split;
    flags.shard = (Shard){0, 1};
    SplitSink sink = {store, is_wished, .context = wishes, .takes_in_parallel = true};
    for (const ScanInput *input = run->inputs; input < run->inputs + run->input_count; input++) {
        if (!may_grant(input, wishes)) continue;
        fputs("Cutting evidence from ", stderr);
        text_print(stderr, input->recording);
        fputc('\n', stderr);
        SplitTask task;
        Error error;
        bool cut = split_task_open(&flags, input->source, &task, &error) &&
                   split_task_run(&task, run->folder.root, sink, &error);
        if (!cut && !path_list_holds(&run->inventory.failures, input->stem)) scan_complain(run, &error);
        split_task_free(&task);
    }
}

static void ignore(const Error *error) {
    (void)error;
}

// Leaves just those of this scan's workunits that the evidence needs.
static bool gather_evidence(ScanRun *run, Error *error) {
    Survey survey;
    Wishes wishes = {.folder = &run->folder};
    bool gathered = sift(run, ignore, &survey, error);
    for (size_t i = 0; gathered && i < survey.workunit_count; i++) {
        const Coverage *one = &survey.workunits[i];
        if (!one->has_result || !path_list_holds(&run->inventory.workunits, one->name)) continue;
        if (one->wanted && !one->workunit_path) gathered = path_list_add(&wishes.names, one->name, error);
        if (!one->wanted && one->workunit_path) scan_folder_remove(&run->folder, WORKUNIT_FILE, one->name);
    }
    survey_free(&survey);
    path_list_sort(&wishes.names);
    if (gathered) cut_again(run, &wishes);
    path_list_free(&wishes.names);
    return gathered;
}

static bool write_csv(const char *path, const Survey *survey, Error *error) {
    OutputFile file;
    if (!output_file_open(&file, path, error)) return false;
    candidates_print(file.stream, survey, CANDIDATES_CSV);
    return output_file_commit(&file, error);
}

static bool publish(ScanRun *run, Error *error) {
    const ScanFolder *folder = &run->folder;
    Survey survey;
    bool written =
        sift(run, complain, &survey, error) && write_csv(folder->candidates, &survey, error) &&
        page_write(&(Page){folder->report, .survey = &survey, .most_figures = USUAL_FIGURES}, error);
    if (written) {
        putchar('\n');
        candidates_print(stdout, &survey, CANDIDATES_TEXT);
        fputs("\nWrote ", stdout);
        text_print(stdout, folder->candidates);
        fputs(" and ", stdout);
        text_print(stdout, folder->report);
        putchar('\n');
    }
    if (survey.unreadable) run->had_trouble = true;
    survey_free(&survey);
    return written;
}

bool scan_conclude(ScanRun *run, Error *error) {
    return remove_superseded(run, error) && (run->options.keep_workunits || gather_evidence(run, error)) &&
           publish(run, error);
}
