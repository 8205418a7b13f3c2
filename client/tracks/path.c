#include "client/tracks/path.h"

#include <math.h>

#include "dsp/statistics.h"

static const double STRAIGHT_BINS = 1.25;

static double stray(const PathPoint *point, TrackLine line) {
    return fabs(point->bin - line_at(line, point->time));
}

// By least squares, of the points that are no further than `within` from the line before.
static TrackLine fit_line(const Path *path, TrackLine before, double within) {
    double count = 0, time = 0, bin = 0, square = 0, product = 0;
    const PathPoint *origin = &path->points[path->count / 2];
    for (const PathPoint *point = path->points; point < path->points + path->count; point++) {
        if (stray(point, before) > within) continue;
        double x = (double)point->time - origin->time, y = (double)point->bin - origin->bin;
        count++, time += x, bin += y, square += x * x, product += x * y;
    }
    double variance = square - time * time / count;
    double slope = variance > 0 ? (product - time * bin / count) / variance : 0;
    return (TrackLine){origin->bin + bin / count - slope * (origin->time + time / count), slope};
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
    // A tone's own sweep smears it over each frame, and makes its middle less sure.
    return usual_stray(path, *line, share) <= STRAIGHT_BINS + 0.2 * fabs(line->slope);
}

double path_describe(const Path *path, TrackLine *line, double *time) {
    bool straight = path_is_straight(path, 0.9, line);
    *time = (path->points[0].time + path->points[path->count - 1].time) / 2.0;
    for (size_t i = 0; i < path->count; i++) path->scratch[i] = path->points[i].spread;
    double spread = quantile(path, 0.5) - 0.5 * fabs(line->slope); // less what its sweep explains
    double width = spread > STRAIGHT_BINS ? spread : 0;
    if (straight) return width;

    const PathPoint *middle = &path->points[path->count / 2];
    line->start += middle->bin - line_at(*line, middle->time);
    *time = middle->time;
    double furthest = 0;
    for (size_t i = 0; i < path->count; i++) furthest = fmax(furthest, stray(&path->points[i], *line));
    return width + furthest;
}
