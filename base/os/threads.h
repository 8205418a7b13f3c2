// What pthreads leave to the system.
#pragma once

#include <pthread.h>

// The cores that this process may use.
int core_count(void);

// As pthread_create, but signals (interrupts, and the BOINC library's timer) are left to the main thread.
int thread_start(pthread_t *thread, void *(*work)(void *), void *context);

// Setting the time of day disturbs none of these. condition_wait_for needs a condition from condition_init,
// and may wake early, as any wait may.
void sleep_seconds(double seconds);
void condition_init(pthread_cond_t *condition);
void condition_wait_for(pthread_cond_t *condition, pthread_mutex_t *lock, double seconds);
