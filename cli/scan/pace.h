// A scan's progress and time left. Splitting may wait on a disk and searching run on a GPU, so each is timed
// apart. Work is in seconds as they were forecast. Any thread may call these.
#pragma once

#include "cli/progress.h"

typedef struct {
    double total, done;
    double spared; // by results that were already there
} Workload;

typedef struct {
    pthread_mutex_t lock;
    Progress progress;
    bool is_known; // else nothing is shown, as for a pipe
    Workload split, search;
    double split_seconds, splitting_since;
} Pace;

// Then add to the totals.
void pace_init(Pace *pace);
void pace_start(Pace *pace);

// The splitter has done this much since it last called one of these two.
void pace_split(Pace *pace, double work);
// It goes on, after waiting for the search.
void pace_resume_split(Pace *pace);

void pace_search(Pace *pace, double work);
void pace_spare(Pace *pace, double split_work, double search_work);

double pace_seconds_left(const Pace *pace, double elapsed);
