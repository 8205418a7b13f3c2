#include "cli/run/clashes.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file_identity.h"
#include "base/input_file.h"
#include "base/memory.h"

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

bool refuse_clashes(const Jobs *jobs, const char *checkpoint, Error *error) {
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
