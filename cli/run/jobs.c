#include "cli/run/jobs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file_identity.h"
#include "base/folder.h"
#include "base/memory.h"
#include "cli/run/clashes.h"

static bool add_job(Jobs *jobs, const char *input, bool from_folder, Error *error) {
    Job *items = reserve(jobs->items, &jobs->capacity, jobs->count + 1, sizeof *items, error);
    if (!items) return false;
    jobs->items = items;
    Job *job = &items[jobs->count++];
    *job = (Job){.input = allocate_text(error, "%s", input), .from_folder = from_folder};
    return job->input != NULL;
}

static bool add_folder(Jobs *jobs, const char *folder, Error *error) {
    PathList list;
    bool added = folder_list(folder, ".wu", &list, error);
    if (added && list.count == 0)
        added = FAIL(error, ERROR_INPUT, "%s: this folder holds no .wu or .wu.gz files; name the workunits",
                     folder);
    for (size_t i = 0; added && i < list.count; i++) added = add_job(jobs, list.paths[i], true, error);
    path_list_free(&list);
    return added;
}

static bool add_operand(Jobs *jobs, const char *operand, Error *error) {
    if (strcmp(operand, "-") != 0 && is_folder(operand)) return add_folder(jobs, operand, error);
    return add_job(jobs, operand, false, error);
}

static bool name_in_folder(Job *job, const char *folder, Error *error) {
    const char *name = strcmp(job->input, "-") == 0 ? "result" : path_name(job->input);
    job->output = allocate_text(error, "%s%s%.*s.sah", folder, folder_separator(folder),
                                (int)name_stem_length(name, ".wu"), name);
    return job->output != NULL;
}

static bool name_outputs(Jobs *jobs, const char *output, Error *error) {
    bool single = jobs->count == 1 && !jobs->items[0].from_folder;
    bool is_stdout = output && strcmp(output, "-") == 0;
    bool folder = !output || (!is_stdout && (is_folder(output) || !*path_name(output)));
    if (single && !folder) return (jobs->items[0].output = allocate_text(error, "%s", output)) != NULL;

    if (!folder && (is_stdout || name_stem_length(output, ".sah") < strlen(output)))
        return FAIL(error, ERROR_INPUT, "-o %s names one result: give a folder for several workunits",
                    output);
    if (output && !folder_create(output, error)) return false;
    for (size_t i = 0; i < jobs->count; i++)
        if (!name_in_folder(&jobs->items[i], output ? output : "", error)) return false;
    return true;
}

bool jobs_list(TextList operands, const char *output, const char *checkpoint, Jobs *jobs, Error *error) {
    *jobs = (Jobs){0};
    for (size_t i = 0; i < operands.count; i++)
        if (!add_operand(jobs, operands.items[i], error)) return false;
    if (checkpoint && jobs->count > 1)
        return FAIL(error, ERROR_INPUT,
                    "--checkpoint holds one workunit's search; a batch run on a folder goes on "
                    "by itself from the last one finished");
    if (checkpoint && strcmp(checkpoint, "-") == 0)
        return FAIL(error, ERROR_INPUT, "--checkpoint needs a file, not -");
    if (!name_outputs(jobs, output, error) || !refuse_clashes(jobs, checkpoint, error)) return false;
    jobs->fills_stdout = jobs->count == 1 && is_open_as(jobs->items[0].output, STDOUT_FILENO);
    return true;
}

void jobs_free(Jobs *jobs) {
    for (size_t i = 0; i < jobs->count; i++) {
        free(jobs->items[i].input);
        free(jobs->items[i].output);
    }
    free(jobs->items);
    *jobs = (Jobs){0};
}
