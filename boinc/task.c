#include "boinc/task.h"

#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/output_file.h"
#include "boinc/processor.h"
#include "client/checkpoint.h"

#define CHECKPOINT_NAME "starsift.checkpoint"

enum { DEFAULT_CHECKPOINT_SECONDS = 60, LOGGED_PROGRESS_STEPS = 20 };

typedef struct {
    const Task *task;
    CheckpointKey key;
    SearchState state;
    double started_at, saved_at;
    int logged_step;
} Progress;

static void resume(Progress *progress) {
    const Task *task = progress->task;
    Error refusal;
    output_file_sweep(CHECKPOINT_NAME);
    CheckpointStatus status = checkpoint_load(CHECKPOINT_NAME, progress->key, &progress->state, &refusal);
    if (status == CHECKPOINT_LOADED)
        log_line(task->log, "resuming at %.2f%%", 100 * progress->state.progress);
    else if (status != CHECKPOINT_ABSENT)
        log_line(task->log, "warning: %s; starting again", refusal.message);
    session_report_progress(task->session, progress->state.progress);
}

static bool save(Progress *progress, const SearchState *state, Error *error) {
    if (!checkpoint_save(CHECKPOINT_NAME, progress->key, state, error)) return false;
    session_checkpoint_saved(progress->task->session);
    progress->saved_at = wall_seconds();
    return true;
}

static bool checkpoint_is_due(const Progress *progress) {
    const Session *session = progress->task->session;
    int period = progress->task->flags->checkpoint_seconds;
    if (period == NOT_GIVEN && session->attached) return session_wants_checkpoint(session);
    return wall_seconds() - progress->saved_at >= (period == NOT_GIVEN ? DEFAULT_CHECKPOINT_SECONDS : period);
}

static void log_progress(Progress *progress, double done) {
    int step = (int)(done * LOGGED_PROGRESS_STEPS);
    if (step == progress->logged_step) return;
    progress->logged_step = step;
    log_line(progress->task->log, "progress: %.2f%% after %.3f s, %.3f s of CPU", 100 * done,
             wall_seconds() - progress->started_at, cpu_seconds());
}

static bool after_stripe(void *context, const SearchState *state, Error *error) {
    Progress *progress = context;
    session_report_progress(progress->task->session, state->progress);
    if (progress->task->flags->verbosity) log_progress(progress, state->progress);
    return !checkpoint_is_due(progress) || save(progress, state, error);
}

static SearchOutcome search(Progress *progress, const Prepared *prepared, Screen *screen, Error *error) {
    SearchOptions options = {
        .stop_token = progress->task->stop_token, .after_stripe = after_stripe, .context = progress};
    SearchTally tally = {0};
    progress->started_at = progress->saved_at = wall_seconds();
    SearchOutcome outcome = search_run(prepared, screen, &options, &progress->state, &tally, error);
    if (tally.faults)
        log_line(progress->task->log, "warning: wrong numbers were caught, and stripes redone: %zu",
                 tally.faults);
    // Even a finished search is saved, since the result may not fit on the disk.
    Error lesser;
    bool saved = save(progress, &progress->state, outcome == SEARCH_FAILED ? &lesser : error);
    return saved ? outcome : SEARCH_FAILED;
}

static void log_signals(Log log, const Result *result) {
    size_t counts[SIGNAL_KINDS] = {0};
    for (size_t i = 0; i < result->count; i++) counts[result->signals[i].kind]++;
    log_line(log, "spikes: %zu, autocorrelations: %zu, Gaussians: %zu, pulses: %zu, triplets: %zu",
             counts[SPIKE], counts[AUTOCORR], counts[GAUSSIAN], counts[PULSE], counts[TRIPLET]);
    if (result->overflow) log_line(log, "result_overflow: the search stopped at %zu signals", result->count);
}

static bool deliver(const Task *task, const Header *header, const Result *result, Error *error) {
    output_file_sweep(task->session->result_path);
    if (!result_write(task->session->result_path, header, result, error)) return false;
    log_signals(task->log, result);
    // A client may yet restart the task, and clears the slot itself.
    if (!task->session->attached) unlink(CHECKPOINT_NAME);
    return true;
}

static SearchOutcome search_and_deliver(const Task *task, const Workunit *workunit, const Prepared *prepared,
                                        Screen *screen, Error *error) {
    log_line(task->log, "device: %s", screen->name);
    log_line(task->log, "angle range: %.6f degrees", workunit->header.angle_range);
    Progress progress = {.task = task, .key = checkpoint_key(workunit, &prepared->plan, 0)};
    resume(&progress);
    SearchOutcome outcome = search(&progress, prepared, screen, error);
    if (outcome == SEARCH_DONE && !deliver(task, &workunit->header, &progress.state.result, error))
        outcome = SEARCH_FAILED;
    result_free(&progress.state.result);
    return outcome;
}

typedef struct {
    const Task *task;
    Screen *screen;
    Error error;
} Opening;

static void *open_processor(void *context) {
    Opening *opening = context;
    const Task *task = opening->task;
    opening->screen = processor_open(task->session, task->flags, task->log, &opening->error);
    return NULL;
}

SearchOutcome task_run(const Task *task, Error *error) {
    // CUDA takes long to start, so the workunit is read and smoothed meanwhile.
    Opening opening = {.task = task};
    pthread_t opener;
    bool meanwhile = pthread_create(&opener, NULL, open_processor, &opening) == 0;
    Workunit workunit = {0};
    Prepared prepared = {0};
    bool ready = workunit_read(task->session->workunit_path, &workunit, error) &&
                 prepare_workunit(&workunit, &prepared, error);
    if (meanwhile)
        pthread_join(opener, NULL);
    else
        open_processor(&opening);

    SearchOutcome outcome = SEARCH_FAILED;
    if (ready && opening.screen)
        outcome = search_and_deliver(task, &workunit, &prepared, opening.screen, error);
    else if (ready)
        *error = opening.error;
    if (opening.screen) opening.screen->destroy(opening.screen);
    prepared_free(&prepared);
    workunit_free(&workunit);
    return outcome;
}
