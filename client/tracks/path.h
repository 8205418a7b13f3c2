// A path through time and frequency, and the straight line that describes it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Times are in spectra from the first sample, and frequencies in bins from base_hz.
typedef struct {
    double start, slope;
} TrackLine;

static inline double line_at(TrackLine line, double time) {
    return line.start + line.slope * time;
}

typedef struct {
    float time, bin;
    float spread; // the source's own half-width
    float extent; // how far each way it stands out of the noise
} PathPoint;

typedef struct {
    PathPoint *points; // in order of time
    size_t count;
    double *scratch; // one for each point
} Path;

// For a fit by least squares. All zeros is empty. Times and bins count from the first point, to keep their
// digits.
typedef struct {
    double first_time, first_bin, count, time, bin, square, product;
} LineSums;

void line_sums_add(LineSums *sums, double time, double bin);
TrackLine line_sums_fit(const LineSums *sums);

// The bins by which a plain tone may seem to be off its line in one frame.
double plain_tone_stray(double slope);

// Fits a line, and says whether so large a `share` of the points lie on it as well as a plain tone's do.
bool path_is_straight(const Path *path, double share, TrackLine *line);

// A line that is on the path at `time`, near its middle. Returns the most bins by which the source strays
// from it or spreads, or 0 for a plain tone.
double path_describe(const Path *path, TrackLine *line, double *time);
