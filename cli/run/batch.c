#include "cli/run/batch.h"

#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/complain.h"
#include "cli/run/findings.h"
#include "cli/run/handoff.h"
#include "cli/run/interrupt.h"
#include "cli/run/opening.h"

// One workunit may be too big for a card. So many in a row mean that the card is lost.
enum { DEVICE_FAILURES_TO_GIVE_UP = 3 };

typedef struct Batch Batch;

typedef struct {
    Batch *batch;
    Screen *screen;
    pthread_t thread;
    size_t finished;
} Worker;

struct Batch {
    const Jobs *jobs;
    const RunOptions *options;
    Opening *opening;
    Handoff handoff;
    Progress progress;
    Worker workers[MAX_SCREENS];
    size_t worker_count, skipped;
};

static void print_trouble(Batch *batch, const Error *error) {
    progress_hide(&batch->progress);
    complain(error);
    progress_unhide(&batch->progress);
}

static void print_success(Batch *batch, const Task *task, const Screen *screen) {
    FILE *stream = batch->jobs->fills_stdout ? stderr : stdout;
    progress_hide(&batch->progress);
    print_findings(stream, task);
    if (batch->options->profile) print_profile(stream, task, screen);
    if (batch->jobs->count > 1) fputc('\n', stream);
    fflush(stream);
    print_warnings(task, screen);
    progress_unhide(&batch->progress);
}

static void *work(void *context) {
    Worker *worker = context;
    Batch *batch = worker->batch;
    int device_failures = 0;
    for (Task *task;
         device_failures < DEVICE_FAILURES_TO_GIVE_UP && (task = handoff_take(&batch->handoff));) {
        Error error;
        bool finished = task_search(task, worker->screen, &batch->progress, &error);
        if (finished)
            print_success(batch, task, worker->screen);
        else
            print_trouble(batch, &error);
        worker->finished += finished;
        device_failures = !finished && error.kind == ERROR_DEVICE ? device_failures + 1 : 0;
        task_destroy(task);
    }
    handoff_count_takers(&batch->handoff, -1);
    return NULL;
}

static bool start_worker(Batch *batch, Screen *screen, Error *error) {
    Worker *worker = &batch->workers[batch->worker_count];
    *worker = (Worker){.batch = batch, .screen = screen};
    int cause = pthread_create(&worker->thread, NULL, work, worker);
    if (cause != 0) return FAIL(error, ERROR_SYSTEM, "cannot start a thread: %s", strerror(cause));
    handoff_count_takers(&batch->handoff, +1);
    batch->worker_count++;
    return true;
}

static bool start_workers(Batch *batch, Task *first, Error *error) {
    double started = wall_seconds();
    const Screens *screens = opening_wait(batch->opening, error);
    if (!screens) return false;
    first->seconds.start = wall_seconds() - started;

    // Up to here there was nothing to save, and an interrupt simply ended the process.
    if (batch->options->checkpoint) interrupts_hold();
    progress_start(&batch->progress);
    for (size_t i = 0; i < screens->count; i++) {
        fprintf(stderr, "Searching on %s", screens->items[i]->name);
        if (screens->fell_back) fprintf(stderr, "; no GPU, as %s", screens->why_no_gpu.message);
        fputc('\n', stderr);
        if (!start_worker(batch, screens->items[i], error)) return false;
    }
    return true;
}

static bool hand_over(Batch *batch, Task *task, Error *error) {
    if (batch->worker_count == 0 && !start_workers(batch, task, error)) return false;
    if (handoff_give(&batch->handoff, task)) return true;
    return FAIL(error, ERROR_DEVICE,
                "giving up, as the device keeps failing; try another --device or --backend");
}

// False if the batch cannot go on.
static bool feed(Batch *batch, const Job *job, Error *error) {
    Task *task = allocate(1, sizeof *task, error);
    if (!task) return false;
    task->job = job;
    task->options = batch->options;

    Error refusal;
    Readiness readiness = task_prepare(task, &refusal);
    if (readiness == TASK_READY && hand_over(batch, task, error)) return true;
    task_destroy(task);
    progress_drop(&batch->progress);
    if (readiness == TASK_REFUSED) print_trouble(batch, &refusal);
    batch->skipped += readiness == TASK_ALREADY_DONE;
    return readiness != TASK_READY;
}

// Returns how many workunits they finished.
static size_t join_workers(Batch *batch) {
    handoff_close(&batch->handoff);
    size_t finished = 0;
    for (size_t i = 0; i < batch->worker_count; i++) {
        pthread_join(batch->workers[i].thread, NULL);
        finished += batch->workers[i].finished;
    }
    return finished;
}

bool batch_run(const Jobs *jobs, const RunOptions *options, Error *error) {
    double started = wall_seconds();
    Batch batch = {
        .jobs = jobs,
        .options = options,
        .opening = opening_start(&options->screens, jobs->count, error),
        .handoff = HANDOFF_INITIALIZER,
        .progress = progress_for(jobs->count),
    };
    if (!batch.opening) return false;

    bool going = true;
    for (size_t i = 0; going && i < jobs->count; i++) going = feed(&batch, &jobs->items[i], error);
    size_t finished = join_workers(&batch);
    opening_end(batch.opening);

    size_t failed = jobs->count - finished - batch.skipped;
    if ((jobs->count > 1 || batch.skipped > 0) && (going || batch.worker_count > 0))
        fprintf(stderr, "%zu searched, %zu already done, %zu failed, in %s\n", finished, batch.skipped,
                failed, duration_to_text(wall_seconds() - started).text);
    if (going) error->message[0] = '\0';
    return failed == 0;
}
