#include "boinc/supervisor.h"

#include <signal.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"

#define GRACE_SECONDS 1.2

enum { POLL_NANOSECONDS = 50000000, NANOSECONDS = 1000000000 };

static sigset_t stop_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

void supervisor_claim_signals(void) {
    sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static Order next_order(const Session *session) {
    sigset_t signals = stop_signals();
    return sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0 ? ORDER_QUIT : session_order(session);
}

static void *work(void *context) {
    // The BOINC library's timer signal is for the main thread. Threads started from here inherit the mask.
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL);

    Supervisor *supervisor = context;
    supervisor->outcome = task_run(&supervisor->task, &supervisor->error);
    return NULL;
}

static bool ends_shortly(pthread_t worker) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += POLL_NANOSECONDS;
    deadline.tv_sec += deadline.tv_nsec / NANOSECONDS;
    deadline.tv_nsec %= NANOSECONDS;
    return pthread_timedjoin_np(worker, NULL, &deadline) == 0;
}

static bool ends_within_grace(pthread_t worker) {
    double deadline = wall_seconds() + GRACE_SECONDS;
    while (wall_seconds() < deadline)
        if (ends_shortly(worker)) return true;
    return false;
}

Order supervisor_run(Supervisor *supervisor) {
    supervisor->task.stop_token = reins_stop_token(&supervisor->reins);
    pthread_t worker;
    int failure = pthread_create(&worker, NULL, work, supervisor);
    if (failure) {
        error_set(&supervisor->error, ERROR_SYSTEM, "cannot start a thread: %s", strerror(failure));
        supervisor->outcome = SEARCH_FAILED;
        return ORDER_RUN;
    }
    for (;;) {
        Order order = next_order(supervisor->task.session);
        reins_give(&supervisor->reins, order);
        if (order == ORDER_QUIT || order == ORDER_ABORT) {
            supervisor->stuck = !ends_within_grace(worker);
            return order;
        }
        if (ends_shortly(worker)) return order;
    }
}
