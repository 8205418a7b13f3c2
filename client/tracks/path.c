#include "client/tracks/path.h"

#include <math.h>

#include "dsp/statistics.h"

static const double STRAIGHT_BINS = 1.25;

static double stray(const PathPoint *point, TrackLine line) {
    return fabs(point->bin - line_at(line, point->time));
}

void line_sums_add(LineSums *sums, double time, double bin) {
    if (sums->count++ == 0) sums->first_time = time, sums->first_bin = bin;
    time -= sums->first_time, bin -= sums->first_bin;
    sums->time += time, sums->bin += bin, sums->square += time * time, sums->product += time * bin;
}

TrackLine line_sums_fit(const LineSums *sums) {
    double time = sums->time / sums->count, bin = sums->bin / sums->count,
           variance = sums->square - sums->time * time;
    double slope = variance > 1e-6 ? (sums->product - sums->time * bin) / variance : 0;
    return (TrackLine){sums->first_bin + bin - slope * (sums->first_time + time), slope};
}

// Its own sweep smears it, and makes its middle less sure.
double plain_tone_stray(double slope) {
    return STRAIGHT_BINS + fmin(0.2 * fabs(slope), 2 * sqrt(fabs(slope)));
}

// Of the points that are no further than `within` from the line before.
static TrackLine fit_line(const Path *path, TrackLine before, double within) {
    LineSums sums = {0};
    for (const PathPoint *point = path->points; point < path->points + path->count; point++)
        if (stray(point, before) <= within) line_sums_add(&sums, point->time, point->bin);
    return line_sums_fit(&sums);
}

static double quantile(const Path *path, double share) {
    sort_ascending(path->scratch, path->count);
    return path->scratch[(size_t)(share * (double)(path->count - 1) + 0.5)];
}

static double usual_stray(const Path *path, TrackLine line, double share) {
    for (size_t i = 0; i < path->count; i++) path->scratch[i] = stray(&path->points[i], line);
    return quantile(path, share);
}

// Some points may be off where something crossed, or the samples broke off, so the second fit leaves them
// out.
bool path_is_straight(const Path *path, double share, TrackLine *line) {
    *line = fit_line(path, (TrackLine){0}, INFINITY);
    *line = fit_line(path, *line, usual_stray(path, *line, share));
    return usual_stray(path, *line, share) <= plain_tone_stray(line->slope);
}

double path_describe(const Path *path, TrackLine *line, double *time) {
    bool straight = path_is_straight(path, 0.9, line);
    *time = (path->points[0].time + path->points[path->count - 1].time) / 2.0;
    for (size_t i = 0; i < path->count; i++) path->scratch[i] = path->points[i].spread;
    double spread = quantile(path, 0.5) - 0.5 * fabs(line->slope); // less what its sweep explains
    double width = spread > STRAIGHT_BINS ? spread : 0;
    if (straight) return width;

    const PathPoint *middle = path->points;
    for (const PathPoint *point = path->points; point < path->points + path->count; point++)
        if (fabs(point->time - *time) < fabs(middle->time - *time)) middle = point;
    line->start += middle->bin - line_at(*line, middle->time);
    *time = middle->time;
    double furthest = 0;
    for (size_t i = 0; i < path->count; i++) furthest = fmax(furthest, stray(&path->points[i], *line));
    return width + furthest;
}
