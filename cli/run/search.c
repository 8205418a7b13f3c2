// A prepared workunit's search, from its checkpoint to its result file.
#include "client/search.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/input_file.h"
#include "cli/run/interrupt.h"
#include "cli/run/task.h"

typedef struct {
    const Task *task;
    Progress *progress;
    double shown; // the share of this workunit that `progress` has been told of
    double saved_at;
} Watch;

static bool after_stripe(void *context, const SearchState *state, Error *error) {
    Watch *watch = context;
    progress_advance(watch->progress, state->progress - watch->shown);
    watch->shown = state->progress;

    const RunOptions *options = watch->task->options;
    if (!options->checkpoint || wall_seconds() - watch->saved_at < options->checkpoint_every) return true;
    bool saved = checkpoint_save(options->checkpoint, watch->task->key, state, error);
    watch->saved_at = wall_seconds();
    return saved;
}

static bool until_interrupted(void *context) {
    (void)context;
    return !interrupt_is_pending();
}

static SearchOutcome search(Task *task, Screen *screen, Progress *progress, Error *error) {
    double started = wall_seconds();
    Watch watch = {.task = task, .progress = progress, .shown = task->state.progress, .saved_at = started};
    SearchOptions options = {
        .max_signals = (uint32_t)task->options->max_signals,
        .stop_token.proceed = task->options->checkpoint ? until_interrupted : NULL,
        .after_stripe = after_stripe,
        .context = &watch,
    };
    screen->profiling = task->options->profile;
    screen->seconds = (ByStage){0};

    progress_resume(progress, watch.shown);
    SearchOutcome outcome = search_run(&task->prepared, screen, &options, &task->state, &task->tally, error);
    progress_end_workunit(progress, 1 - watch.shown);

    task->seconds.screen = screen->seconds;
    task->seconds.search = wall_seconds() - started;
    return outcome;
}

// Whatever ended the search early, what it has verified is worth keeping.
static void save_unfinished(const Task *task, Error *error) {
    const char *checkpoint = task->options->checkpoint;
    Error trouble;
    if (!checkpoint) return;
    if (checkpoint_save(checkpoint, task->key, &task->state, &trouble))
        error_advise(error, "%.1f%% is saved in %s, and the same command goes on from there",
                     100 * task->state.progress, checkpoint);
    else if (strcmp(trouble.message, error->message) != 0)
        error_advise(error, "%s", trouble.message);
}

static bool write_result(Task *task, Error *error) {
    double started = wall_seconds();
    bool written = result_write(task->job->output, &task->workunit.header, &task->state.result, error);
    task->seconds.write = wall_seconds() - started;
    return written;
}

bool task_search(Task *task, Screen *screen, Progress *progress, Error *error) {
    SearchOutcome outcome = search(task, screen, progress, error);
    if (outcome == SEARCH_DONE && write_result(task, error)) {
        if (task->options->checkpoint) remove(task->options->checkpoint);
        return true;
    }
    if (outcome == SEARCH_STOPPED) error_set(error, ERROR_SYSTEM, "interrupted");
    save_unfinished(task, error);
    return FAIL_IN(error, "%s", input_file_name(task->job->input));
}
