#include "candidates/path.h"

#include "base/text.h"
#include "candidates/odds.h"

enum {
    MOST_SMEAR = 32, // bins that a signal may cross within a detection at the wrong rate
    MOST_HARMONICS = 8,
};

static const double JULIAN_J2000 = 2451545;

// Across a gap, a rate too rough to predict anything earns no more room than this, in Hz.
static const double MOST_WANDER = 2;

// The share of itself by which the drift of a straight tone may change in a second: a few times what the
// Earth's turning does.
static const double SLOW_BEND = 2e-4;

static const double PERIOD_TOLERANCE = 0.02;
static const Fit NO_FIT = {.misfit = INFINITY};

double julian_to_seconds(double julian_date) {
    return (julian_date - JULIAN_J2000) * SECONDS_PER_DAY;
}

double seconds_to_julian(double seconds) {
    return JULIAN_J2000 + seconds / SECONDS_PER_DAY;
}

static double power_over_mean(const Signal *signal) {
    if (signal->kind == GAUSSIAN) return 1 + signal->peak_power / signal->mean_power;
    return signal->kind == PULSE ? 1 + signal->peak_power : signal->peak_power;
}

Path path_of_signal(const Header *header, const Signal *signal) {
    Path path = {
        .time = julian_to_seconds(signal->time),
        .freq =
            signal->kind == TRACK ? signal->detection_freq : wrap_into_band(header, signal->detection_freq),
        .duration = (float)signal_time_watched(header, signal),
        .rate = (float)signal->chirp_rate,
        .bin = (float)(header->sample_rate / signal->fft_len),
        .width = (float)signal->width,
        .period = (float)signal->period,
        .power = (float)power_over_mean(signal),
        .kind = signal->kind,
    };
    if (signal->kind == AUTOCORR) { // which is of the whole band
        path.freq = signal->freq;
        path.bin = (float)header->sample_rate;
        path.period = (float)signal->delay;
    }
    return path;
}

static bool is_tone(const Path *path) {
    return path->kind == SPIKE || path->kind == TRACK;
}

// Negative while they overlap.
static double gap_between(const Path *a, const Path *b) {
    return fabs(a->time - b->time) - (a->duration + b->duration) / 2;
}

// An echo is told by its delay, and may fill several subbands.
static Fit fit_echoes(const Path *a, const Path *b) {
    if (a->kind != b->kind || fabsf(a->period - b->period) * a->bin >= 1.5) return NO_FIT;
    return (Fit){fabs(a->freq - b->freq) / (1.25 * a->bin), 1 / a->duration, INFINITY};
}

static bool periods_agree(const Path *a, const Path *b) {
    if (a->period == 0 || b->period == 0) return true;
    // Bursts that are close together pair up and fold in many ways, and so does a tone that passes a bin.
    if (gap_between(a, b) < fminf(a->duration, b->duration)) return true;
    double ratio = fmaxf(a->period, b->period) / fminf(a->period, b->period);
    return ratio < MOST_HARMONICS + 0.5 && fabs(ratio - rint(ratio)) < PERIOD_TOLERANCE;
}

// Any tone near something far wider would fit it. The tone is part of it only at about the same time, and if
// it shares its drift or is a short piece of its curve. A great width that goes nowhere is a tangle, not a
// curve.
static bool may_be_part(const Path *narrow, const Path *wide) {
    enum { FAR_WIDER = 16, TANGLE_BINS = 1000 };
    if (wide->width <= FAR_WIDER * (narrow->width + narrow->bin)) return true;
    if (gap_between(narrow, wide) > fminf(narrow->duration, wide->duration) / 4) return false;
    bool is_tangle = wide->width > TANGLE_BINS * wide->bin && fabsf(wide->rate) < path_rate_doubt(wide);
    return fabsf(narrow->rate - wide->rate) < 3 * path_rate_doubt(narrow) ||
           (narrow->duration < wide->duration / 2 && !is_tangle);
}

// A track holds its source all along its span, to within its width. So two of one source keep together
// wherever both last, and otherwise the end of the first leads to the start of the second.
static Fit fit_tracks(const Path *first, const Path *second) {
    double first_doubt = path_rate_doubt(first), second_doubt = path_rate_doubt(second);
    double bend = SLOW_BEND * fabsf(first->rate) * (second->time - first->time);
    Fit fit = {.hz_room = 2.5 * (first->bin + second->bin) + 1.25 * (first->width + second->width),
               .rate_room = 3 * (first_doubt + second_doubt) + bend};
    const Path *wide = first->width > second->width ? first : second,
               *narrow = wide == first ? second : first;
    if (fabsf(first->rate - second->rate) > fit.rate_room || !may_be_part(narrow, wide)) return NO_FIT;

    double from = fmax(first->time - first->duration / 2, second->time - second->duration / 2);
    double to = fmin(first->time + first->duration / 2, second->time + second->duration / 2);
    double miss = fabs(path_freq_at(first, from) - path_freq_at(second, from));
    if (from <= to) {
        miss = fmax(miss, fabs(path_freq_at(first, to) - path_freq_at(second, to)));
    } else {
        double mean_rate = (first->rate + second->rate) / 2; // which is exact for an even curve
        miss = fabs(path_freq_at(first, to) + mean_rate * (from - to) - path_freq_at(second, from));
        fit.hz_room += (first_doubt + second_doubt) / 2 * (from - to);
    }
    fit.misfit = miss / fit.hz_room;
    return fit;
}

// One of the five kinds may be found at quite the wrong rate, so only its middle is held to the other's line.
static Fit fit_point(const Path *line, const Path *point) {
    // A bright tone still passes the threshold when it is smeared over as many bins as its power.
    double smear_hz = fmaxf(MOST_SMEAR * point->bin, is_tone(line) ? line->power * line->bin : 0);
    Fit fit = {.rate_room = smear_hz / point->duration + 6 * line->width / line->duration};
    double off_rate = fabsf(line->rate - point->rate);
    if (off_rate > fit.rate_room || !periods_agree(line, point)) return NO_FIT;

    double gap = gap_between(line, point), wander = path_rate_doubt(line) * fabs(point->time - line->time);
    if (line->kind == TRACK)
        wander = 2 * line->bin + path_rate_doubt(line) * fmax(gap, 0);
    else if (gap > 2 * line->duration)
        wander = fmin(wander, MOST_WANDER);
    fit.hz_room = path_freq_doubt(line) + path_freq_doubt(point) + off_rate * point->duration / 2 + wander;
    fit.misfit = fabs(path_freq_at(line, point->time) - point->freq) / fit.hz_room;
    return fit;
}

Fit paths_fit(const Path *a, const Path *b) {
    if (a->kind == AUTOCORR || b->kind == AUTOCORR) return fit_echoes(a, b);
    if (a->kind == TRACK && b->kind == TRACK) return a->time <= b->time ? fit_tracks(a, b) : fit_tracks(b, a);
    bool a_is_line = a->kind == TRACK || (b->kind != TRACK && a->bin <= b->bin);
    return a_is_line ? fit_point(a, b) : fit_point(b, a);
}

bool are_sidebands(const Path *carrier, const Path *a, const Path *b) {
    double doubt = path_rate_doubt(a) + path_rate_doubt(b), weaker = fminf(a->power, b->power) - 1;
    double stronger = fmaxf(a->power, b->power) - 1;
    return fabsf(a->rate - carrier->rate) < doubt && fabsf(b->rate - carrier->rate) < doubt &&
           stronger < 3 * weaker && 2 * stronger < carrier->power - 1 &&
           fabs(path_freq_at(a, carrier->time) + path_freq_at(b, carrier->time) - 2 * carrier->freq) <
               2 * carrier->bin;
}

double path_leeway(const Path *path, double time) {
    double away = fabs(time - path->time) + path->duration;
    double smear = fmax(MOST_SMEAR, is_tone(path) ? path->power : 0) * path->bin / path->duration;
    return 2 * path_freq_doubt(path) +
           (smear + 3 * path_rate_doubt(path) + SLOW_BEND * fabsf(path->rate) * away) * away;
}

// An autocorrelation is a sum over the spectrum's bins. A line adds its whole power to that at any delay, and
// a few lines may act together. Noise alone reaches about six deviations somewhere in a search.
bool tone_raises_echo(const Path *tone, const Path *echo) {
    static const double lines_together = 1.5, noise_deviations = 6;
    if (!is_tone(tone) || echo->kind != AUTOCORR) return false;
    double bins = echo->bin * echo->duration,
           lift = tone->power * tone->bin * echo->duration / sqrt(bins / 2);
    return lift > 0.5 && sqrt(echo->power / AUTOCORR_SCALE) < noise_deviations + lines_together * lift;
}
