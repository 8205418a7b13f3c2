// Passes the main thread's orders to every thread of a search.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "boinc/session.h"
#include "client/screen.h"

typedef struct {
    _Atomic Order order;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} Reins;

#define REINS_INITIALIZER                                                                                    \
    { ORDER_RUN, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER }

void reins_give(Reins *reins, Order order);
StopToken reins_stop_token(Reins *reins);
