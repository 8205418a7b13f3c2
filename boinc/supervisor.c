#include "boinc/supervisor.h"

#include <string.h>

#include "base/clock.h"
#include "base/os/process.h"
#include "base/os/threads.h"

static const double POLL_SECONDS = 0.05, GRACE_SECONDS = 1.2;

static void give_order(Supervisor *supervisor, Order order) {
    if (supervisor->order == order) return;
    pthread_mutex_lock(&supervisor->lock);
    supervisor->order = order;
    pthread_cond_broadcast(&supervisor->changed);
    pthread_mutex_unlock(&supervisor->lock);
}

// Every thread of the search asks this.
static bool obey(void *context) {
    Supervisor *supervisor = context;
    if (supervisor->order == ORDER_RUN) return true;
    pthread_mutex_lock(&supervisor->lock);
    while (supervisor->order == ORDER_SUSPEND) pthread_cond_wait(&supervisor->changed, &supervisor->lock);
    bool running = supervisor->order == ORDER_RUN;
    pthread_mutex_unlock(&supervisor->lock);
    return running;
}

static void *work(void *context) {
    Supervisor *supervisor = context;
    supervisor->outcome = attempt_run(&supervisor->attempt, &supervisor->error);
    pthread_mutex_lock(&supervisor->lock);
    supervisor->ended = true;
    pthread_cond_broadcast(&supervisor->changed);
    pthread_mutex_unlock(&supervisor->lock);
    return NULL;
}

static bool ends_within(Supervisor *supervisor, double seconds) {
    double deadline = wall_seconds() + seconds;
    pthread_mutex_lock(&supervisor->lock);
    while (!supervisor->ended && seconds > 0) {
        condition_wait_for(&supervisor->changed, &supervisor->lock, seconds);
        seconds = deadline - wall_seconds();
    }
    bool ended = supervisor->ended;
    pthread_mutex_unlock(&supervisor->lock);
    return ended;
}

Order supervisor_run(Supervisor *supervisor) {
    pthread_mutex_init(&supervisor->lock, NULL);
    condition_init(&supervisor->changed);
    supervisor->attempt.stop_token = (StopToken){obey, supervisor};
    pthread_t worker;
    int failure = thread_start(&worker, work, supervisor);
    if (failure) {
        error_set(&supervisor->error, ERROR_SYSTEM, "cannot start a thread: %s", strerror(failure));
        supervisor->outcome = SEARCH_FAILED;
        return ORDER_RUN;
    }
    for (;;) {
        Order order = interrupt_has_come() ? ORDER_QUIT : session_order(supervisor->attempt.session);
        give_order(supervisor, order);
        bool stopping = order == ORDER_QUIT || order == ORDER_ABORT;
        if (ends_within(supervisor, stopping ? GRACE_SECONDS : POLL_SECONDS)) {
            pthread_join(worker, NULL);
            return order;
        }
        supervisor->stuck = stopping;
        if (stopping) return order;
    }
}
