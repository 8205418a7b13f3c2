// A batch's progress and time left on standard error: a bar on a terminal, or else a line now and then.
// Any thread may call these.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    pthread_mutex_t lock;
    bool on_terminal, bar_is_showing;
    size_t workunits, ended;
    double done, done_before; // in workunits: by this process, and before a checkpoint
    double started, next_showing;
} Progress;

Progress progress_for(size_t workunits);

// Starts the clock.
void progress_start(Progress *progress);

// Adds a share of one workunit that was searched just now, or that a checkpoint holds.
void progress_advance(Progress *progress, double share);
void progress_resume(Progress *progress, double share);

// For a caller that keeps its own count.
void progress_show(Progress *progress, double fraction, double seconds_left);

// Takes a workunit that will not be searched out of the count.
void progress_drop(Progress *progress);

// Counts a search as ended, with `share_left` of it not yet added.
void progress_end_workunit(Progress *progress, double share_left);

// Between these two the caller alone prints, and the bar is out of the way.
void progress_hide(Progress *progress);
void progress_unhide(Progress *progress);
