#include "engine/task.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/input_file.h"
#include "base/output_file.h"
#include "base/text.h"
#include "client/tracks/track_search.h"

// A production workunit takes under an hour on one slow core.
static const double LONG_SEARCH_SECONDS = 6 * 3600;

bool task_read(Task *task, Error *error) {
    double started = wall_seconds();
    bool read = workunit_read(task->workunit_path, &task->workunit, error);
    task->seconds.read = wall_seconds() - started;
    return read;
}

// An earlier search under another cap may have stopped at another place.
static bool stopped_in_the_same_place(const Task *task, const Result *earlier) {
    size_t cap = header_signal_cap(&task->workunit.header, task->options.max_signals);
    return earlier->overflow ? result_classic_count(earlier) == cap : result_classic_count(earlier) < cap;
}

// Other flags cut a recording into other windows, so where its start is stated that counts.
static bool began_together(const Header *a, const Header *b) {
    if (a->origin.is_undated || b->origin.is_undated) return true;
    double first = a->origin.scan.start_julian_date, second = b->origin.scan.start_julian_date;
    double days_apart = first && second ? first - second : a->start_julian_date - b->start_julian_date;
    return fabs(days_apart) * SECONDS_PER_DAY < fmax(header_duration(a), header_duration(b));
}

// Not so when a recording was split a second time, with other flags. Only what we make has a checksum.
static bool is_foreign(const Header *stated, const Header *header) {
    bool remade = header->has_checksum && strcmp(header->name, stated->name) == 0 &&
                  strcmp(header->origin.recording, stated->origin.recording) == 0 &&
                  began_together(header, stated);
    return !remade && strcmp(stated->text, header->text) != 0;
}

bool result_is_foreign(const char *path, const Header *header) {
    Header stated = {0};
    Result result = {0};
    Error ignored;
    if (!result_read(path, &stated, &result, &ignored)) return false;
    bool foreign = is_foreign(&stated, header);
    header_free(&stated);
    result_free(&result);
    return foreign;
}

EarlierResult task_take_up_result(Task *task) {
    const Header *header = &task->workunit.header;
    Header stated = {0};
    Result result = {0};
    Error ignored;
    if (!result_read(task->result_path, &stated, &result, &ignored)) return EARLIER_NONE;
    bool holds = strcmp(stated.text, header->text) == 0 && stopped_in_the_same_place(task, &result);
    bool foreign = is_foreign(&stated, header);
    header_free(&stated);
    if (holds)
        task->state.result = result;
    else
        result_free(&result);
    return holds ? EARLIER_HOLDS : foreign ? EARLIER_FOREIGN : EARLIER_NONE;
}

static bool resume(Task *task, Error *error) {
    const TaskOptions *options = &task->options;
    task->key = checkpoint_key(&task->workunit, &task->prepared.plan, options->max_signals);
    output_file_sweep(options->checkpoint);
    task->resumption = checkpoint_load(options->checkpoint, task->key, &task->state, &task->checkpoint_fault);
    if (task->resumption == CHECKPOINT_UNKNOWN && options->owns_checkpoint)
        task->resumption = CHECKPOINT_UNUSABLE;
    if (task->resumption != CHECKPOINT_UNKNOWN) return output_file_check(options->checkpoint, error);
    *error = task->checkpoint_fault;
    error_advise(error, "remove it, or give --checkpoint another file");
    return false;
}

bool task_prepare(Task *task, Error *error) {
    double started = wall_seconds();
    task->resumption = CHECKPOINT_ABSENT;
    if (!prepare_workunit(&task->workunit, &task->prepared, error))
        return FAIL_IN(error, "%s", input_file_name(task->workunit_path));
    bool ready =
        (!task->options.checkpoint || resume(task, error)) && output_file_check(task->result_path, error);
    task->seconds.prepare = wall_seconds() - started;
    return ready;
}

bool task_is_long(const Task *task, const Screen *screen, Error *warning) {
    const Plan *plan = &task->prepared.plan;
    double seconds = (1 - task->state.progress) *
                     (track_search_seconds(&plan->tracks, screen->on_gpu) + search_seconds(plan, screen));
    if (seconds < LONG_SEARCH_SECONDS) return false;
    error_set(warning, ERROR_INPUT, "warning: this workunit asks for about %s of work on %s",
              duration_to_text(seconds).text, screen->name);
    return true;
}

bool task_save(Task *task, Error *error) {
    const char *path = task->options.checkpoint;
    if (path && !checkpoint_save(path, task->key, &task->state, error)) return false;
    task->saved_at = wall_seconds();
    if (task->options.saved) task->options.saved(task->options.context);
    return true;
}

static bool after_stripe(void *context, const SearchState *state, Error *error) {
    (void)state; // it is the task's
    Task *task = context;
    const TaskOptions *options = &task->options;
    if (options->watch && !options->watch(options->context, task, error)) return false;
    return wall_seconds() - task->saved_at < options->checkpoint_seconds || task_save(task, error);
}

SearchOutcome task_search(Task *task, Screen *screen, Error *error) {
    SearchOptions options = {
        .max_signals = task->options.max_signals,
        .stop_token = task->options.stop_token,
        .after_stripe = after_stripe,
        .context = task,
    };
    memcpy(task->screen_name, screen->name, sizeof task->screen_name);
    screen->profiling = task->options.profile;
    screen->seconds = (ByStage){0};
    double started = task->saved_at = wall_seconds();
    SearchOutcome outcome = search_run(&task->prepared, screen, &options, &task->state, &task->tally, error);
    task->seconds.search += wall_seconds() - started;
    task->seconds.screen = screen->seconds;
    return outcome;
}

bool task_write(Task *task, Error *error) {
    double started = wall_seconds();
    bool written = result_write(task->result_path, &task->workunit.header, &task->state.result, error);
    task->seconds.write = wall_seconds() - started;
    return written;
}

void task_drop_checkpoint(const Task *task) {
    if (task->options.checkpoint) remove(task->options.checkpoint);
}

void task_close(Task *task) {
    result_free(&task->state.result);
    prepared_free(&task->prepared);
    workunit_free(&task->workunit);
}
