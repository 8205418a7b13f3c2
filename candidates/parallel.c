#include "candidates/parallel.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/threads.h"
#include "base/workers.h"

// Each holds a workunit or a result, and the disk cannot feed many more.
enum { MOST_THREADS = 8 };

typedef struct {
    Loop loop;
    char *items; // one for each thread
    pthread_mutex_t lock;
    pthread_cond_t turned;
    size_t finished;
} Turns;

// Workers begin their tasks in order, so the one that is waited for is always under way.
static bool take_turn(void *context, size_t index, size_t worker, Error *error) {
    Turns *turns = context;
    const Loop *loop = &turns->loop;
    void *item = memset(turns->items + worker * loop->item_size, 0, loop->item_size);
    loop->work(loop->context, index, item);
    pthread_mutex_lock(&turns->lock);
    while (turns->finished < index) pthread_cond_wait(&turns->turned, &turns->lock);
    bool done = loop->finish(loop->context, index, item, error);
    turns->finished++;
    pthread_cond_broadcast(&turns->turned);
    pthread_mutex_unlock(&turns->lock);
    return done;
}

bool loop_in_parallel(Loop loop, Error *error) {
    if (loop.count == 0) return true;
    size_t threads = (size_t)core_count();
    if (threads > MOST_THREADS) threads = MOST_THREADS;
    if (threads > loop.count) threads = loop.count;
    Turns turns = {loop, allocate(threads, loop.item_size, error), PTHREAD_MUTEX_INITIALIZER,
                   PTHREAD_COND_INITIALIZER, 0};
    Workers *workers = turns.items ? workers_start(threads, error) : NULL;
    bool done = workers && workers_run(workers, loop.count, take_turn, &turns, error);
    workers_stop(workers);
    free(turns.items);
    return done;
}
