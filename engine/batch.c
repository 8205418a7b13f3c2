#include "engine/batch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/input_file.h"
#include "base/memory.h"
#include "base/memory_file.h"
#include "base/os/process.h"
#include "base/os/threads.h"
#include "engine/screen_pool.h"

// On the CPU a thread for each workunit is fastest. But the last few share all threads, one after another,
// lest a long one be left running alone. This many for each thread outlast those that were started before.
enum { LAST_TASKS_PER_THREAD = 2 };

// What a thread is reckoned to need, with room to spare: a track search takes half of it.
static const uint64_t BYTES_PER_THREAD = 320 << 20;

typedef struct Waiting {
    struct Waiting *next;
    char *workunit_path, *result_path;
    Bytes workunit; // as a file would hold it, or empty
    bool heeds_earlier_result;
    void *context;
} Waiting;

struct BatchRunner {
    BatchOptions options;
    size_t threads; // that may compute at a time

    pthread_mutex_t start_lock; // over the next four
    Opening *opening;
    ScreenPool *pool;
    bool on_one_cpu, began;

    pthread_mutex_t lock; // over the rest
    pthread_cond_t changed;
    Waiting *first, **last;
    size_t waiting, taken;
    bool closed; // to new tasks
    pthread_t workers[MAX_THREADS];
    size_t worker_count, most_workers, idle_workers;
    BatchTally tally;
    atomic_bool stopped;
    Error error; // that stopped it
};

// One task in a worker's hands.
typedef struct {
    BatchRunner *batch;
    Task task;
    void *context; // for the watcher
    bool among_many;
    double told; // the progress that the watcher knows of
} InHand;

static void stop_locked(BatchRunner *batch, const Error *error) {
    if (!batch->stopped) batch->error = *error;
    batch->stopped = true;
    pthread_cond_broadcast(&batch->changed);
}

static TaskEnd stop(BatchRunner *batch, const Error *error) {
    pthread_mutex_lock(&batch->lock);
    stop_locked(batch, error);
    pthread_mutex_unlock(&batch->lock);
    return TASK_ABANDONED;
}

static void *work(void *context);

// Fewer threads than were wanted are only slower.
static void hire_workers(BatchRunner *batch) {
    while (batch->idle_workers < batch->waiting && batch->worker_count < batch->most_workers) {
        int cause = thread_start(&batch->workers[batch->worker_count], work, batch);
        if (cause != 0) {
            Error error;
            error_set(&error, ERROR_SYSTEM, "cannot start a thread: %s", strerror(cause));
            if (batch->worker_count == 0) stop_locked(batch, &error);
            return;
        }
        batch->worker_count++;
        batch->idle_workers++;
    }
}

static bool make_pool(BatchRunner *batch, Error *error) {
    const BatchOptions *options = &batch->options;
    Screens *screens = opening_wait(batch->opening, error);
    if (!screens) return false;
    options->watcher.began(options->watcher.context, screens);
    batch->began = true;
    batch->on_one_cpu = screens->backend == BACKEND_CPU && screens->count == 1;
    // Stages can be timed only while one search has the device to itself.
    batch->pool = screen_pool_create(screens, &options->screens, !options->task.profile, error);
    if (!batch->pool) return false;

    pthread_mutex_lock(&batch->lock);
    size_t searches = screen_pool_size(batch->pool);
    if (searches > batch->most_workers) batch->most_workers = searches;
    hire_workers(batch);
    pthread_mutex_unlock(&batch->lock);
    return true;
}

bool batch_await_screens(BatchRunner *batch) {
    Error error;
    pthread_mutex_lock(&batch->start_lock);
    if (!batch->pool && !batch->stopped && !make_pool(batch, &error)) stop(batch, &error);
    pthread_mutex_unlock(&batch->start_lock);
    return !batch->stopped;
}

static bool may_go_on(void *context) {
    const BatchRunner *batch = context;
    return !batch->stopped && may_proceed(batch->options.task.stop_token);
}

static bool tell_progress(void *context, Task *task, Error *error) {
    (void)error;
    InHand *hand = context;
    const BatchWatcher *watcher = &hand->batch->options.watcher;
    watcher->advanced(hand->context, task->state.progress - hand->told);
    hand->told = task->state.progress;
    return true;
}

static SearchOutcome search_on(InHand *hand, Screen *screen, Error *error) {
    const BatchWatcher *watcher = &hand->batch->options.watcher;
    if (!hand->task.screen_name[0]) watcher->searching(hand->context, &hand->task, screen);
    return task_search(&hand->task, screen, error);
}

static SearchOutcome search_on_this_thread(InHand *hand, Error *error) {
    ScreenChoice choice = hand->batch->options.screens;
    choice.threads = 1;
    Screen *screen = BACKENDS[BACKEND_CPU].open(0, &choice, error);
    if (!screen) return SEARCH_FAILED;
    SearchOutcome outcome = search_on(hand, screen, error);
    screen->destroy(screen);
    return outcome;
}

static SearchOutcome give_up(BatchRunner *batch, Error *error) {
    error_set(error, ERROR_DEVICE,
              "giving up, as the device keeps failing; try another --device or --backend");
    stop(batch, error);
    return SEARCH_STOPPED;
}

static SearchOutcome search_on_borrowed_screen(InHand *hand, Error *error) {
    ScreenPool *pool = hand->batch->pool;
    for (Screen *screen; (screen = screen_pool_borrow(pool));) {
        SearchOutcome outcome = hand->batch->stopped ? SEARCH_STOPPED : search_on(hand, screen, error);
        bool device_failed = outcome == SEARCH_FAILED && error->kind == ERROR_DEVICE;
        if (!screen_pool_return(pool, screen, device_failed)) return outcome;
    }
    return give_up(hand->batch, error);
}

static SearchOutcome search(InHand *hand, Error *error) {
    BatchRunner *batch = hand->batch;
    if (batch->on_one_cpu && hand->among_many) return search_on_this_thread(hand, error);
    if (hand->task.prepared.plan.pair_count > 0) return search_on_borrowed_screen(hand, error);
    TrackScreen stand_in = screen_pool_track_screen(batch->pool);
    SearchOutcome outcome = search_on(hand, &stand_in.screen, error);
    return stand_in.found_none ? give_up(batch, error) : outcome;
}

// Whatever ended the task early, what it has verified is worth keeping.
static void save_unfinished(Task *task, Error *error) {
    const char *checkpoint = task->options.checkpoint;
    Error trouble;
    if (!task_save(task, &trouble) && strcmp(trouble.message, error->message) != 0)
        error_advise(error, "%s", trouble.message);
    else if (checkpoint)
        error_advise(error, "%.1f%% is saved in %s, and the same command goes on from there",
                     100 * task->state.progress, checkpoint);
    error_prefix(error, "%s", input_file_name(task->workunit_path));
}

static TaskEnd search_and_write(InHand *hand, Error *error) {
    BatchRunner *batch = hand->batch;
    Task *task = &hand->task;
    double started = wall_seconds();
    if (!batch_await_screens(batch)) return TASK_ABANDONED;
    task->seconds.wait = wall_seconds() - started;
    hand->told = task->state.progress;

    SearchOutcome outcome = search(hand, error);
    tell_progress(hand, task, error);
    if (outcome == SEARCH_DONE && task_write(task, error)) {
        task_drop_checkpoint(task);
        return TASK_SEARCHED;
    }
    if (outcome == SEARCH_STOPPED && batch->stopped) return TASK_ABANDONED;
    if (outcome == SEARCH_STOPPED) error_set(error, ERROR_SYSTEM, "interrupted");
    save_unfinished(task, error);
    // The place could be opened before the search, so the disk is full or gone, and would lose the others
    // too.
    return outcome == SEARCH_DONE ? stop(batch, error) : TASK_FAILED;
}

static TaskEnd carry_out(InHand *hand, const Waiting *item, Error *error) {
    Task *task = &hand->task;
    Bytes given = item->workunit;
    if (!(given.data ? workunit_parse(given.data, given.size, &task->workunit, error)
                     : task_read(task, error)))
        return TASK_FAILED;
    EarlierResult earlier = item->heeds_earlier_result ? task_take_up_result(task) : EARLIER_NONE;
    if (earlier == EARLIER_HOLDS) return TASK_ALREADY_DONE;
    if (earlier == EARLIER_FOREIGN) {
        error_set(error, ERROR_INPUT,
                  "%s: %s is the result of another workunit; remove it, or choose another folder with -o",
                  task->workunit_path, task->result_path);
        return TASK_FAILED;
    }
    return task_prepare(task, error) ? search_and_write(hand, error) : TASK_FAILED;
}

static TaskEnd take_task(BatchRunner *batch, const Waiting *next, bool among_many) {
    InHand hand = {
        .batch = batch,
        .task = {next->workunit_path, next->result_path, .options = batch->options.task},
        .context = next->context,
        .among_many = among_many,
    };
    hand.task.options.stop_token = (StopToken){may_go_on, batch};
    hand.task.options.watch = tell_progress;
    hand.task.options.context = &hand;
    Error error = {0};
    TaskEnd end = carry_out(&hand, next, &error);
    batch->options.watcher.ended(next->context, &hand.task, end, &error);
    task_close(&hand.task);
    return end;
}

static void waiting_free(Waiting *waiting) {
    if (!waiting) return;
    free(waiting->workunit_path);
    free(waiting->result_path);
    free(waiting->workunit.data);
    free(waiting);
}

static Waiting *dequeue(BatchRunner *batch) {
    Waiting *next = batch->first;
    batch->first = next->next;
    if (!batch->first) batch->last = &batch->first;
    batch->waiting--;
    batch->taken++;
    pthread_cond_broadcast(&batch->changed);
    return next;
}

static void *work(void *context) {
    BatchRunner *batch = context;
    pthread_mutex_lock(&batch->lock);
    for (;;) {
        while (!batch->first && !batch->closed && !batch->stopped)
            pthread_cond_wait(&batch->changed, &batch->lock);
        if (!batch->first || batch->stopped) break;
        Waiting *next = dequeue(batch);
        bool among_many = batch->taken + LAST_TASKS_PER_THREAD * batch->threads <= batch->options.expected;
        batch->idle_workers--;
        pthread_mutex_unlock(&batch->lock);

        TaskEnd end = take_task(batch, next, among_many);
        waiting_free(next);

        pthread_mutex_lock(&batch->lock);
        batch->idle_workers++;
        batch->tally.searched += end == TASK_SEARCHED;
        batch->tally.already_done += end == TASK_ALREADY_DONE;
        batch->tally.failed += end == TASK_FAILED;
    }
    pthread_mutex_unlock(&batch->lock);
    return NULL;
}

static size_t count_threads(const ScreenChoice *choice) {
    if (choice->threads) return (size_t)choice->threads;
    uint64_t fitting = MAX(usable_memory() / BYTES_PER_THREAD, 1);
    return MIN(MIN((uint64_t)core_count(), fitting), MAX_THREADS);
}

BatchRunner *batch_start(const BatchOptions *options, Error *error) {
    BatchRunner *batch = allocate(1, sizeof *batch, error);
    if (!batch) return NULL;
    batch->opening = opening_start(&options->screens, options->expected ? options->expected : 1, error);
    if (!batch->opening) {
        free(batch);
        return NULL;
    }
    batch->options = *options;
    batch->most_workers = batch->threads = count_threads(&options->screens);
    batch->last = &batch->first;
    pthread_mutex_init(&batch->start_lock, NULL);
    pthread_mutex_init(&batch->lock, NULL);
    pthread_cond_init(&batch->changed, NULL);
    return batch;
}

size_t batch_threads(const BatchRunner *batch) {
    return batch->threads;
}

// Printing rounds a header's numbers, and the search must see them as it would in a file.
static bool copy_workunit(const Workunit *workunit, Bytes *copy, Error *error) {
    MemoryFile file;
    if (!memory_file_open(&file, error)) return false;
    workunit_print(file.stream, workunit, true);
    if (!memory_file_close(&file, error)) return false;
    *copy = (Bytes){file.data, file.size};
    return true;
}

static Waiting *waiting_create(BatchItem item, Error *error) {
    Waiting *waiting = allocate(1, sizeof *waiting, error);
    if (!waiting) return NULL;
    waiting->workunit_path = allocate_text(error, "%s", item.workunit_path);
    waiting->result_path = allocate_text(error, "%s", item.result_path);
    waiting->context = item.context;
    waiting->heeds_earlier_result = item.heeds_earlier_result;
    if (waiting->workunit_path && waiting->result_path &&
        (!item.workunit || copy_workunit(item.workunit, &waiting->workunit, error)))
        return waiting;
    waiting_free(waiting);
    return NULL;
}

bool batch_add(BatchRunner *batch, BatchItem item) {
    Error error;
    Waiting *waiting = waiting_create(item, &error);
    if (!waiting) {
        stop(batch, &error);
        return false;
    }
    pthread_mutex_lock(&batch->lock);
    while (batch->waiting > batch->most_workers && !batch->stopped)
        pthread_cond_wait(&batch->changed, &batch->lock);
    *batch->last = waiting;
    batch->last = &waiting->next;
    batch->waiting++;
    hire_workers(batch);
    pthread_cond_broadcast(&batch->changed);
    pthread_mutex_unlock(&batch->lock);
    return !batch->stopped;
}

bool batch_finish(BatchRunner *batch, BatchTally *tally, Error *error) {
    pthread_mutex_lock(&batch->lock);
    batch->closed = true;
    pthread_cond_broadcast(&batch->changed);
    for (size_t i = 0; i < batch->worker_count; i++) { // a worker may yet hire others
        pthread_mutex_unlock(&batch->lock);
        pthread_join(batch->workers[i], NULL);
        pthread_mutex_lock(&batch->lock);
    }
    while (batch->first) waiting_free(dequeue(batch));
    pthread_mutex_unlock(&batch->lock);

    *tally = batch->tally;
    tally->began = batch->began;
    if (batch->stopped) *error = batch->error;
    return !batch->stopped;
}

void batch_destroy(BatchRunner *batch) {
    screen_pool_destroy(batch->pool);
    opening_end(batch->opening);
    pthread_cond_destroy(&batch->changed);
    pthread_mutex_destroy(&batch->lock);
    pthread_mutex_destroy(&batch->start_lock);
    free(batch);
}
