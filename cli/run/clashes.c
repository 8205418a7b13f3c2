#include "cli/run/clashes.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/input_file.h"
#include "base/memory.h"

// A file that exists is its inode, with no name. One that does not is a name in its folder's inode.
typedef struct {
    dev_t device;
    ino_t inode;
    const char *name;
} Place;

typedef enum { AS_INPUT, AS_RESULT, AS_CHECKPOINT } Role;

typedef struct {
    Place place;
    Role role;
    const char *path;
    const Job *job;
} Use;

// "-" stands for the descriptor `standard`.
static Place place_of(const char *path, int standard) {
    struct stat status;
    if ((strcmp(path, "-") == 0 ? fstat(standard, &status) : stat(path, &status)) == 0)
        return (Place){status.st_dev, status.st_ino, ""};
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(path_name(path) - path), path);
    if (stat(folder, &status) == 0) return (Place){status.st_dev, status.st_ino, path_name(path)};
    return (Place){.name = path};
}

static int compare_places(Place a, Place b) {
    if (a.device != b.device) return a.device < b.device ? -1 : 1;
    if (a.inode != b.inode) return a.inode < b.inode ? -1 : 1;
    return strcmp(a.name, b.name);
}

static int compare_uses(const void *first, const void *second) {
    const Use *a = first, *b = second;
    int order = compare_places(a->place, b->place);
    if (order != 0) return order;
    if (a->role != b->role) return a->role < b->role ? -1 : 1;
    return (a->job > b->job) - (a->job < b->job);
}

// `later` is in the same place as `earlier`, and sorts after it.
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
        uses[count++] = (Use){place_of(job->input, STDIN_FILENO), AS_INPUT, job->input, job};
        if (strcmp(job->output, "-") != 0)
            uses[count++] = (Use){place_of(job->output, STDOUT_FILENO), AS_RESULT, job->output, job};
    }
    if (checkpoint)
        uses[count++] = (Use){place_of(checkpoint, STDOUT_FILENO), AS_CHECKPOINT, checkpoint, NULL};
    qsort(uses, count, sizeof *uses, compare_uses);

    bool apart = true;
    for (size_t i = 1; apart && i < count; i++)
        if (compare_places(uses[i - 1].place, uses[i].place) == 0)
            apart = check_sharing(&uses[i - 1], &uses[i], error);
    free(uses);
    return apart;
}

bool is_standard_output(const char *path) {
    return compare_places(place_of(path, STDOUT_FILENO), place_of("-", STDOUT_FILENO)) == 0;
}

bool would_overwrite(const char *output, const char *input) {
    return strcmp(output, "-") != 0 &&
           compare_places(place_of(output, STDOUT_FILENO), place_of(input, STDIN_FILENO)) == 0;
}
