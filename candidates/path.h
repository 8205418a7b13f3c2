// Where a detection lies in time and frequency, and whether two detections can be of one source.
#pragma once

#include <math.h>

#include "workunits/signal.h"

typedef struct {
    double time, freq; // its middle, in seconds from J2000, and Hz at that time
    float duration;    // seconds
    float rate;        // Hz/s
    float bin;         // Hz: the resolution that it was seen with
    float width;       // Hz: how far it strays from its line, or spreads
    float period;      // seconds: of a pulse or triplet, or an autocorrelation's delay
    float power;       // over the mean, in such a bin
    SignalKind kind;
} Path;

double julian_to_seconds(double julian_date);
double seconds_to_julian(double seconds);

// A workunit for tracks may be filled out with samples that are not searched.
static inline uint32_t searched_samples(const Header *header) {
    const Settings *settings = &header->settings;
    return settings_ask_for_tracks(settings) && settings->tracks.samples ? settings->tracks.samples
                                                                         : header->sample_count;
}

static inline Band whole_band(const Header *header) {
    return (Band){header_lowest_hz(header), header_lowest_hz(header) + header->sample_rate};
}

// Without the margins that it shares with its neighbours.
static inline Band answered_band(const Header *header) {
    const Origin *origin = &header->origin;
    bool has_margins = origin_is_known(origin) && origin->high_hz > origin->low_hz;
    return has_margins ? (Band){origin->low_hz, origin->high_hz} : whole_band(header);
}

Path path_of_signal(const Header *header, const Signal *signal);

static inline double path_freq_at(const Path *path, double time) {
    return path->freq + path->rate * (time - path->time);
}

// How far the source may be from the path's line: in frequency while it lasts, and in drift.
static inline double path_freq_doubt(const Path *path) {
    return 0.75 * path->bin + path->width;
}

static inline double path_rate_doubt(const Path *path) {
    return 2.0 * (path->bin + path->width) / path->duration;
}

// The same in frequency at any time.
static inline double path_doubt_at(const Path *path, double time) {
    return path_freq_doubt(path) + path_rate_doubt(path) * fabs(time - path->time);
}

// Far wider than a tone: it curves, wanders or is modulated.
static inline bool path_is_wide(const Path *path) {
    return path->width > 16 * path->bin;
}

typedef struct {
    double misfit;             // up to 1, the two can be one source
    double hz_room, rate_room; // how far apart they might have been, and still fit
} Fit;

Fit paths_fit(const Path *a, const Path *b);

// Whether two tracks are alike, and mirror each other about a stronger one, as modulation makes them.
bool are_sidebands(const Path *carrier, const Path *a, const Path *b);

// A quick test for paths_fit: two paths that fit are, at any time, no further apart than their leeways added.
double path_leeway(const Path *path, double time);

// Whether a tone is bright enough to have raised an autocorrelation of its workunit out of the noise.
bool tone_raises_echo(const Path *tone, const Path *echo);
