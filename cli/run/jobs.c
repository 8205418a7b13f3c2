#include "cli/run/jobs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file_identity.h"
#include "base/folder.h"
#include "base/input_file.h"
#include "base/memory.h"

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

typedef enum { AS_INPUT, AS_RESULT, AS_CHECKPOINT } Role;

typedef struct {
    FileIdentity file;
    Role role;
    const char *path;
    const Job *job;
} Use;

static int compare_uses(const void *first, const void *second) {
    const Use *a = first, *b = second;
    int order = file_identity_compare(a->file, b->file);
    if (order != 0) return order;
    if (a->role != b->role) return a->role < b->role ? -1 : 1;
    return (a->job > b->job) - (a->job < b->job);
}

// `later` is the same file as `earlier`, and sorts after it.
static bool check_sharing(const Use *earlier, const Use *later, Error *error) {
    if (later->role == AS_INPUT) return true;
    if (later->role == AS_CHECKPOINT)
        error_set(error, ERROR_INPUT, "this is the %s too; give --checkpoint another file",
                  earlier->role == AS_INPUT ? "workunit" : "result");
    else if (earlier->role == AS_INPUT)
        error_set(error, ERROR_INPUT, "a result would overwrite this input; choose another place with -o");
    else
        error_set(error, ERROR_INPUT, "both %s and %s would be written here; rename one, or run them apart",
                  input_file_name(earlier->job->input), input_file_name(later->job->input));
    return FAIL_IN(error, "%s", later->path);
}

// Fails if a file that would be written is an input too, or would be written for two reasons.
static bool refuse_clashes(const Jobs *jobs, const char *checkpoint, Error *error) {
    Use *uses = allocate(2 * jobs->count + 1, sizeof *uses, error);
    if (!uses) return false;
    size_t count = 0;
    for (const Job *job = jobs->items; job < jobs->items + jobs->count; job++) {
        uses[count++] = (Use){file_identity(job->input, STDIN_FILENO), AS_INPUT, job->input, job};
        if (strcmp(job->output, "-") != 0)
            uses[count++] = (Use){file_identity(job->output, STDOUT_FILENO), AS_RESULT, job->output, job};
    }
    if (checkpoint)
        uses[count++] = (Use){file_identity(checkpoint, STDOUT_FILENO), AS_CHECKPOINT, checkpoint, NULL};
    qsort(uses, count, sizeof *uses, compare_uses);

    bool apart = true;
    for (size_t i = 1; apart && i < count; i++)
        if (file_identity_compare(uses[i - 1].file, uses[i].file) == 0)
            apart = check_sharing(&uses[i - 1], &uses[i], error);
    free(uses);
    return apart;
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

static void job_free(const Job *job) {
    free(job->input);
    free(job->output);
}

void jobs_free(Jobs *jobs) {
    for (size_t i = 0; i < jobs->count; i++) job_free(&jobs->items[i]);
    free(jobs->items);
    *jobs = (Jobs){0};
}

void jobs_keep_shard(Jobs *jobs, Shard shard) {
    size_t kept = 0;
    for (size_t i = 0; i < jobs->count; i++)
        if (shard_holds(shard, i))
            jobs->items[kept++] = jobs->items[i];
        else
            job_free(&jobs->items[i]);
    jobs->count = kept;
}
