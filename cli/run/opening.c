#include "cli/run/opening.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/quick_exit.h"
#include "cli/run/interrupt.h"

// It owns all that its thread touches, since the thread may outlive the command.
struct Opening {
    ScreenChoice choice;
    size_t most;
    pthread_t thread;
    bool joined, opened;
    Screens screens;
    Error error;
};

static void *open_screens(void *context) {
    Opening *opening = context;
    opening->opened = screens_open(&opening->choice, opening->most, &opening->screens, &opening->error);
    return NULL;
}

Opening *opening_start(const ScreenChoice *choice, size_t most, Error *error) {
    Opening *opening = allocate(1, sizeof *opening, error);
    if (!opening) return NULL;
    opening->choice = *choice;
    opening->most = most;

    // The screens' own threads inherit this mask, which leaves interrupts to the caller's thread.
    sigset_t before = interrupts_hold();
    int cause = pthread_create(&opening->thread, NULL, open_screens, opening);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause == 0) return opening;
    error_set(error, ERROR_SYSTEM, "cannot start a thread: %s", strerror(cause));
    free(opening);
    return NULL;
}

const Screens *opening_wait(Opening *opening, Error *error) {
    pthread_join(opening->thread, NULL);
    opening->joined = true;
    if (!opening->opened) *error = opening->error;
    return opening->opened ? &opening->screens : NULL;
}

void opening_end(Opening *opening) {
    if (exit_is_quick()) return;
    if (!opening->joined) pthread_join(opening->thread, NULL);
    screens_close(&opening->screens);
    free(opening);
}
