#include "boinc/reins.h"

void reins_give(Reins *reins, Order order) {
    if (reins->order == order) return;
    pthread_mutex_lock(&reins->mutex);
    reins->order = order;
    pthread_cond_broadcast(&reins->changed);
    pthread_mutex_unlock(&reins->mutex);
}

static bool proceed(void *context) {
    Reins *reins = context;
    if (reins->order == ORDER_RUN) return true;
    pthread_mutex_lock(&reins->mutex);
    while (reins->order == ORDER_SUSPEND) pthread_cond_wait(&reins->changed, &reins->mutex);
    bool running = reins->order == ORDER_RUN;
    pthread_mutex_unlock(&reins->mutex);
    return running;
}

StopToken reins_stop_token(Reins *reins) {
    return (StopToken){proceed, reins};
}
