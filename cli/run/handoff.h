// Passes items from one thread to whichever of several is free. Nothing queues, so one item at most is made
// ahead of need.
#pragma once

#include <pthread.h>
#include <stdbool.h>

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    void *item;
    int takers;
    bool closed;
} Handoff;

#define HANDOFF_INITIALIZER                                                                                  \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER }

// Counts takers in (+1) and out (-1).
void handoff_count_takers(Handoff *handoff, int change);

// Sleeps until the item is taken. False if no taker is left: the item is still the caller's.
bool handoff_give(Handoff *handoff, void *item);

// Sleeps until there is an item. NULL once the handoff is closed.
void *handoff_take(Handoff *handoff);

void handoff_close(Handoff *handoff);
