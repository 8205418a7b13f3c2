#include "cli/run/handoff.h"

static void announce_and_unlock(Handoff *handoff) {
    pthread_cond_broadcast(&handoff->changed);
    pthread_mutex_unlock(&handoff->lock);
}

void handoff_count_takers(Handoff *handoff, int change) {
    pthread_mutex_lock(&handoff->lock);
    handoff->takers += change;
    announce_and_unlock(handoff);
}

bool handoff_give(Handoff *handoff, void *item) {
    pthread_mutex_lock(&handoff->lock);
    handoff->item = item;
    pthread_cond_broadcast(&handoff->changed);
    while (handoff->item && handoff->takers > 0) pthread_cond_wait(&handoff->changed, &handoff->lock);
    bool taken = !handoff->item;
    handoff->item = NULL;
    pthread_mutex_unlock(&handoff->lock);
    return taken;
}

void *handoff_take(Handoff *handoff) {
    pthread_mutex_lock(&handoff->lock);
    while (!handoff->item && !handoff->closed) pthread_cond_wait(&handoff->changed, &handoff->lock);
    void *item = handoff->item;
    handoff->item = NULL;
    announce_and_unlock(handoff);
    return item;
}

void handoff_close(Handoff *handoff) {
    pthread_mutex_lock(&handoff->lock);
    handoff->closed = true;
    announce_and_unlock(handoff);
}
