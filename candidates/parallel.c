#include "candidates/parallel.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/threads.h"

// Each holds a workunit or a result, and the disk cannot feed many more.
enum { MOST_THREADS = 8 };

typedef struct {
    Loop loop;
    pthread_mutex_t lock;
    pthread_cond_t turned;
    size_t begun, finished, threads;
    char *items;
    bool failed;
    Error *error;
} Shared;

static void *take_turns(void *context) {
    Shared *shared = context;
    const Loop *loop = &shared->loop;
    pthread_mutex_lock(&shared->lock);
    void *item = shared->items + shared->threads++ * loop->item_size;
    while (shared->begun < loop->count && !shared->failed) {
        size_t index = shared->begun++;
        pthread_mutex_unlock(&shared->lock);
        loop->work(loop->context, index, memset(item, 0, loop->item_size));
        pthread_mutex_lock(&shared->lock);
        while (shared->finished < index) pthread_cond_wait(&shared->turned, &shared->lock);
        Error later;
        shared->failed |= !loop->finish(loop->context, index, item, shared->failed ? &later : shared->error);
        shared->finished++;
        pthread_cond_broadcast(&shared->turned);
    }
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}

bool loop_in_parallel(Loop loop, Error *error) {
    Shared shared = {loop, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                     .items = allocate(MOST_THREADS, loop.item_size, error), .error = error};
    if (!shared.items) return false;
    pthread_t helpers[MOST_THREADS];
    size_t started = 0, cores = (size_t)core_count();
    while (started + 1 < MOST_THREADS && started + 1 < cores && started + 1 < loop.count &&
           thread_start(&helpers[started], take_turns, &shared) == 0)
        started++;
    take_turns(&shared);
    while (started) pthread_join(helpers[--started], NULL);
    free(shared.items);
    return !shared.failed;
}
