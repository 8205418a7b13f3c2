// All that comes before a workunit's search, including whatever could refuse it.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/input_file.h"
#include "base/output_file.h"
#include "cli/complain.h"
#include "cli/run/task.h"

// An earlier search under another --max-signals may have stopped at another place.
static bool stopped_in_the_same_place(const Task *task, const Result *earlier) {
    size_t limit = header_signal_cap(&task->workunit.header, (uint32_t)task->options->max_signals);
    return earlier->overflow ? earlier->count == limit : earlier->count < limit;
}

// Two workunits can share a header and differ in their samples, as when a recording is split again.
static bool is_older_than_workunit(const Job *job) {
    struct stat input, output;
    if (stat(job->input, &input) != 0 || stat(job->output, &output) != 0) return true;
    if (output.st_mtim.tv_sec != input.st_mtim.tv_sec) return output.st_mtim.tv_sec < input.st_mtim.tv_sec;
    return output.st_mtim.tv_nsec < input.st_mtim.tv_nsec;
}

// A result that is missing or cannot be read is made again.
static Readiness check_earlier_result(const Task *task, Error *error) {
    Header header = {0};
    Result earlier = {0};
    if (!result_read(task->job->output, &header, &earlier, error)) return TASK_READY;
    bool holds = stopped_in_the_same_place(task, &earlier) && !is_older_than_workunit(task->job);
    Readiness readiness = holds ? TASK_ALREADY_DONE : TASK_READY;
    if (strcmp(header.text, task->workunit.header.text) != 0) {
        error_set(error, ERROR_INPUT,
                  "%s is the result of another workunit; remove it, or choose another folder with -o",
                  task->job->output);
        error_prefix(error, "%s", task->job->input);
        readiness = TASK_REFUSED;
    }
    header_free(&header);
    result_free(&earlier);
    return readiness;
}

// Finds out now, and not after an hour's search. Pipes and devices are left alone, as opening one has
// effects.
static bool check_writable(const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) return true;
    OutputFile trial;
    bool writable = output_file_open(&trial, path, error);
    output_file_discard(&trial);
    return writable;
}

static bool take_up_checkpoint(Task *task, Error *error) {
    const char *path = task->options->checkpoint;
    task->key = checkpoint_key(&task->workunit, &task->prepared.plan, (uint32_t)task->options->max_signals);
    switch (checkpoint_load(path, task->key, &task->state, error)) {
    case CHECKPOINT_LOADED:
        fprintf(stderr, "Resuming from the checkpoint at %.1f%%\n", 100 * task->state.progress);
        break;
    case CHECKPOINT_ABSENT: break;
    case CHECKPOINT_UNUSABLE:
        error_advise(error, "starting again");
        complain(error);
        break;
    case CHECKPOINT_UNKNOWN:
        error_advise(error, "remove it, or give --checkpoint another file");
        return false;
    }
    return check_writable(path, error);
}

static bool make_ready(Task *task, Error *error) {
    if (!prepare_workunit(&task->workunit, &task->prepared, error))
        return FAIL_IN(error, "%s", input_file_name(task->job->input));
    if (task->options->checkpoint && !take_up_checkpoint(task, error)) return false;
    return check_writable(task->job->output, error);
}

Readiness task_prepare(Task *task, Error *error) {
    double started = wall_seconds();
    if (!workunit_read(task->job->input, &task->workunit, error)) return TASK_REFUSED;
    task->seconds.read = wall_seconds() - started;

    Readiness readiness = task->job->from_folder ? check_earlier_result(task, error) : TASK_READY;
    if (readiness == TASK_READY && !make_ready(task, error)) readiness = TASK_REFUSED;
    task->seconds.prepare = wall_seconds() - started - task->seconds.read;
    return readiness;
}

void task_destroy(Task *task) {
    result_free(&task->state.result);
    prepared_free(&task->prepared);
    workunit_free(&task->workunit);
    free(task);
}
