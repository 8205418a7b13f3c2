#include "cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

enum { BAR_WIDTH = 24 };
static const double seconds_between_bars = 0.2, seconds_between_lines = 10;

Progress progress_for(size_t workunits) {
    const char *terminal = getenv("TERM");
    return (Progress){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .on_terminal = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0),
        .workunits = workunits,
    };
}

// Lines go to logs, so they come ever more seldom.
static void schedule(Progress *progress, double now) {
    double line_interval = fmax(seconds_between_lines, (now - progress->started) / 10);
    progress->next_showing = now + (progress->on_terminal ? seconds_between_bars : line_interval);
}

void progress_start(Progress *progress) {
    progress->started = wall_seconds();
    schedule(progress, progress->started);
}

static void print_bar(double fraction) {
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i < lround(fraction * BAR_WIDTH) ? '#' : '-';
    fprintf(stderr, "\r[%s] ", bar);
}

// Lines and bars come no more often than `schedule` says.
static void show(Progress *progress, double fraction, double seconds_left) {
    double now = wall_seconds();
    if (now < progress->next_showing) return;
    if (progress->on_terminal) print_bar(fraction);
    fprintf(stderr, "%3.0f%%, ", floor(100 * fraction));
    if (progress->workunits > 1) fprintf(stderr, "%zu of %zu done, ", progress->ended, progress->workunits);
    fprintf(stderr, "%s left%s", duration_to_text(ceil(seconds_left)).text,
            progress->on_terminal ? "\033[K" : "\n");
    progress->bar_is_showing = progress->on_terminal;
    schedule(progress, now);
}

void progress_show(Progress *progress, double fraction, double seconds_left) {
    pthread_mutex_lock(&progress->lock);
    show(progress, fraction, seconds_left);
    pthread_mutex_unlock(&progress->lock);
}

void progress_advance(Progress *progress, double share) {
    pthread_mutex_lock(&progress->lock);
    progress->done += share;
    double workunits = (double)progress->workunits;
    double done = fmin(progress->done + progress->done_before, workunits);
    if (progress->done > 0)
        show(progress, done / workunits,
             (wall_seconds() - progress->started) * (workunits - done) / progress->done);
    pthread_mutex_unlock(&progress->lock);
}

void progress_resume(Progress *progress, double share) {
    pthread_mutex_lock(&progress->lock);
    progress->done_before += share;
    pthread_mutex_unlock(&progress->lock);
}

void progress_drop(Progress *progress) {
    pthread_mutex_lock(&progress->lock);
    progress->workunits--;
    pthread_mutex_unlock(&progress->lock);
}

void progress_end_workunit(Progress *progress, double share_left) {
    pthread_mutex_lock(&progress->lock);
    progress->ended++;
    progress->done += share_left;
    pthread_mutex_unlock(&progress->lock);
}

void progress_hide(Progress *progress) {
    pthread_mutex_lock(&progress->lock);
    if (progress->bar_is_showing) fputs("\r\033[K", stderr);
    progress->bar_is_showing = false;
}

void progress_unhide(Progress *progress) {
    fflush(stdout);
    pthread_mutex_unlock(&progress->lock);
}
