#include "cli/scan/pace.h"

#include <math.h>

#include "base/clock.h"

// The forecast counts for as much as this long a measurement.
static const double FORECAST_SECONDS = 0.5;

void pace_init(Pace *pace) {
    *pace = (Pace){.progress = progress_for(1), .is_known = true};
    pthread_mutex_init(&pace->lock, NULL);
}

void pace_start(Pace *pace) {
    progress_start(&pace->progress);
    pace_resume_split(pace);
}

static double work_left(Workload load) {
    return fmax(load.total - load.done - load.spared, 0);
}

static double seconds_left(Workload load, double seconds_spent) {
    double trust = seconds_spent / (seconds_spent + FORECAST_SECONDS);
    double slowness = load.done > 0 ? 1 + trust * (seconds_spent / load.done - 1) : 1;
    return work_left(load) * slowness;
}

double pace_seconds_left(const Pace *pace, double elapsed) {
    return seconds_left(pace->split, pace->split_seconds) +
           seconds_left(pace->search, fmax(elapsed - pace->split_seconds, 0));
}

static void show_and_unlock(Pace *pace) {
    double left =
        (work_left(pace->split) + work_left(pace->search)) / (pace->split.total + pace->search.total);
    if (pace->is_known)
        progress_show(&pace->progress, 1 - left,
                      pace_seconds_left(pace, wall_seconds() - pace->progress.started));
    pthread_mutex_unlock(&pace->lock);
}

void pace_split(Pace *pace, double work) {
    pthread_mutex_lock(&pace->lock);
    double now = wall_seconds();
    pace->split.done += work;
    pace->split_seconds += now - pace->splitting_since;
    pace->splitting_since = now;
    show_and_unlock(pace);
}

void pace_resume_split(Pace *pace) {
    pthread_mutex_lock(&pace->lock);
    pace->splitting_since = wall_seconds();
    pthread_mutex_unlock(&pace->lock);
}

void pace_search(Pace *pace, double work) {
    pthread_mutex_lock(&pace->lock);
    pace->search.done += work;
    show_and_unlock(pace);
}

void pace_spare(Pace *pace, double split_work, double search_work) {
    pthread_mutex_lock(&pace->lock);
    pace->split.spared += split_work;
    pace->search.spared += search_work;
    show_and_unlock(pace);
}
