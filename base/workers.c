#include "base/workers.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os/threads.h"

struct Workers {
    pthread_mutex_t lock;
    pthread_cond_t has_tasks, has_ended;
    bool is_stopping;
    WorkerTask *task;
    void *context;
    size_t count, next, running;
    size_t failed; // the index of the task, or SIZE_MAX
    Error error;
    size_t started, numbered;
    pthread_t threads[];
};

// Called with the lock, which it has again on return.
static void take_tasks(Workers *workers, size_t worker) {
    while (workers->next < workers->count) {
        size_t index = workers->next++;
        workers->running++;
        pthread_mutex_unlock(&workers->lock);
        Error error;
        bool ok = workers->task(workers->context, index, worker, &error);
        pthread_mutex_lock(&workers->lock);
        workers->running--;
        if (ok || index > workers->failed) continue;
        workers->failed = index;
        workers->error = error;
        workers->next = workers->count;
    }
    if (workers->running == 0) pthread_cond_signal(&workers->has_ended);
}

static void *work(void *context) {
    Workers *workers = context;
    pthread_mutex_lock(&workers->lock);
    size_t worker = ++workers->numbered;
    while (!workers->is_stopping) {
        take_tasks(workers, worker);
        if (!workers->is_stopping) pthread_cond_wait(&workers->has_tasks, &workers->lock);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

Workers *workers_start(size_t count, Error *error) {
    Workers *workers = allocate(1, sizeof *workers + count * sizeof(pthread_t), error);
    if (!workers) return NULL;
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->has_tasks, NULL);
    pthread_cond_init(&workers->has_ended, NULL);
    while (workers->started + 1 < count &&
           thread_start(&workers->threads[workers->started], work, workers) == 0)
        workers->started++;
    return workers;
}

void workers_stop(Workers *workers) {
    if (!workers) return;
    pthread_mutex_lock(&workers->lock);
    workers->is_stopping = true;
    pthread_cond_broadcast(&workers->has_tasks);
    pthread_mutex_unlock(&workers->lock);
    for (size_t i = 0; i < workers->started; i++) pthread_join(workers->threads[i], NULL);
    pthread_cond_destroy(&workers->has_tasks);
    pthread_cond_destroy(&workers->has_ended);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}

bool workers_run(Workers *workers, size_t count, WorkerTask *task, void *context, Error *error) {
    pthread_mutex_lock(&workers->lock);
    workers->task = task;
    workers->context = context;
    workers->count = count;
    workers->next = 0;
    workers->failed = SIZE_MAX;
    if (count > 1) pthread_cond_broadcast(&workers->has_tasks);
    take_tasks(workers, 0);
    while (workers->running > 0) pthread_cond_wait(&workers->has_ended, &workers->lock);
    bool ok = workers->failed == SIZE_MAX;
    if (!ok) *error = workers->error;
    pthread_mutex_unlock(&workers->lock);
    return ok;
}
