#include "candidates/catalogue.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "candidates/lines.h"
#include "workunits/signal.h"

enum {
    MOST_FITS = 200,  // in one workunit; weaker spikes are merged as they stand
    LONGEST_GAP = 3,  // workunits, between two detections of one signal
    FINEST_TRACK = 8, // a real tone wanders: trust it to no less than this many bins of the whole workunit
};

static double power_over_mean(const Signal *signal) {
    if (signal->kind == GAUSSIAN) return 1 + signal->peak_power / signal->mean_power;
    return signal->kind == PULSE ? 1 + signal->peak_power : signal->peak_power;
}

static Track track_of(const Header *header, const Signal *signal) {
    bool whole_band = signal->kind == AUTOCORR;
    return (Track){
        .kind = signal->kind,
        .time = signal_seconds(header, signal),
        .duration = signal_time_watched(header, signal),
        .freq = whole_band ? signal->freq : wrap_into_band(header, signal->detection_freq),
        .width = header->sample_rate / (whole_band ? 1 : signal->fft_len),
        .rate = signal->chirp_rate,
        .period = whole_band ? signal->delay : signal->period,
    };
}

static bool is_drawable(const Header *header, const Detection *detection) {
    const Track *track = &detection->track;
    double duration = header_duration(header);
    return detection->fft_len >= MIN_FFT_LENGTH && fabs(track->time - duration / 2) <= duration / 2 + 1 &&
           track->period >= 0 && track->period <= duration && fabs(track->rate) < 1e12 &&
           detection->power >= 0 && detection->power < 1e30;
}

const Signal *detection_signal(const Detection *detection, const Result *result) {
    if (!detection->reported) return &result->best[detection->track.kind];
    return detection->number < result->count ? &result->signals[detection->number] : NULL;
}

static bool add_detection(Catalogue *catalogue, const Signal *signal, Detection detection, Error *error) {
    detection.source = catalogue->source_count - 1;
    const Header *header = &catalogue->sources[detection.source].header;
    detection.track = track_of(header, signal);
    detection.fft_len = signal->fft_len;
    detection.power = power_over_mean(signal);
    if (!is_drawable(header, &detection))
        return FAIL(error, ERROR_INPUT,
                    "a %s at time %.14g has a time, period, rate, length or power that no "
                    "search of this workunit gives",
                    signal_kind_name(signal->kind), signal->time);
    if (catalogue->overview && !origin_answers_for(&header->origin, detection.track.freq)) return true;
    detection.expected =
        detection.reported || signal->kind != GAUSSIAN ? odds_expected(catalogue->odds, signal) : NAN;

    Detection *all =
        reserve(catalogue->detections, &catalogue->capacity, catalogue->count + 1, sizeof *all, error);
    if (!all) return false;
    catalogue->detections = all;
    all[catalogue->count++] = detection;
    return true;
}

static bool add_reported(Catalogue *catalogue, const Result *result, const Prepared *prepared, Error *error) {
    Lines lines = {0};
    bool added = !prepared || lines_find(prepared, result, MOST_FITS, &lines, error);
    for (size_t i = 0; added && i < result->count; i++) {
        Detection detection = {.reported = true, .number = i};
        if (prepared && lines.line_of[i] != NO_LINE) {
            const Line *line = &lines.items[lines.line_of[i]];
            detection.tone = line->tone;
            detection.leads_line = line->strongest == i;
        }
        added = add_detection(catalogue, &result->signals[i], detection, error);
    }
    lines_free(&lines);
    return added;
}

static bool add_near_misses(Catalogue *catalogue, const Result *result, Error *error) {
    bool found[SIGNAL_KINDS] = {false};
    for (size_t i = 0; i < result->count; i++) found[result->signals[i].kind] = true;
    for (size_t kind = 0; kind < SIGNAL_KINDS; kind++)
        if (result->has_best[kind] && !found[kind] &&
            !add_detection(catalogue, &result->best[kind], (Detection){0}, error))
            return false;
    return true;
}

static bool add_source(Catalogue *catalogue, const Header *header, Source source, Error *error) {
    Source *all = reserve(catalogue->sources, &catalogue->source_capacity, catalogue->source_count + 1,
                          sizeof *all, error);
    if (!all) return false;
    source.header = *header;
    source.header.pointings = NULL, source.header.settings.chirps = NULL, source.header.text = NULL;
    if (header->pointing_count) source.pointing = header->pointings[0];
    for (size_t i = 0; i < header->settings.chirp_count; i++)
        source.fastest_drift = fmax(source.fastest_drift, header->settings.chirps[i].chirp_limit);

    catalogue->sources = all;
    all[catalogue->source_count++] = source;
    return true;
}

bool catalogue_add(Catalogue *catalogue, const Header *header, const Result *result, const Prepared *prepared,
                   Error *error) {
    size_t sources = catalogue->source_count, detections = catalogue->count;
    bool added = (catalogue->odds = odds_cache_find(&catalogue->odds_cache, header, error)) &&
                 add_source(catalogue, header,
                            (Source){.overflow = result->overflow, .has_samples = prepared != NULL}, error) &&
                 add_reported(catalogue, result, prepared, error) &&
                 (catalogue->overview || add_near_misses(catalogue, result, error));
    if (!added) catalogue->source_count = sources, catalogue->count = detections;
    if (added && (sources == 0 || header->start_julian_date < catalogue->start_julian_date))
        catalogue->start_julian_date = header->start_julian_date;
    return added;
}

double source_start(const Catalogue *catalogue, size_t source) {
    return (catalogue->sources[source].header.start_julian_date - catalogue->start_julian_date) *
           SECONDS_PER_DAY;
}

// Odds this long are all one to a reader, and the estimates mean nothing there: the stronger comes first.
static int by_surprise(const void *first, const void *second) {
    static const double rarest = 1e-30;
    const Detection *a = first, *b = second;
    if (a->reported != b->reported) return a->reported ? -1 : 1;
    double a_expected = fmax(a->expected, rarest), b_expected = fmax(b->expected, rarest);
    if (!a->reported) return (a->track.kind > b->track.kind) - (a->track.kind < b->track.kind);
    if (a_expected != b_expected) return a_expected < b_expected ? -1 : 1;
    if (a->power != b->power) return a->power > b->power ? -1 : 1;
    if (a->source != b->source) return a->source < b->source ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static Track best_known_track(const Catalogue *catalogue, const Detection *detection) {
    const Tone *tone = &detection->tone;
    Track track = detection->track;
    if (tone->length) {
        double finest = FINEST_TRACK / header_duration(&catalogue->sources[detection->source].header);
        track =
            (Track){SPIKE, tone->time, tone->span, tone->freq, fmax(1 / tone->span, finest), tone->rate, 0};
    }
    track.time += source_start(catalogue, detection->source);
    return track;
}

static bool gather_signals(Catalogue *catalogue, Error *error) {
    Track *tracks = allocate(catalogue->count, sizeof *tracks, error);
    size_t *groups = allocate(catalogue->count, sizeof *groups, error);
    for (size_t i = 0; tracks && i < catalogue->count; i++)
        tracks[i] = best_known_track(catalogue, &catalogue->detections[i]);
    double longest_gap = LONGEST_GAP * header_duration(&catalogue->sources[0].header);
    bool gathered = tracks && groups && tracks_group(tracks, catalogue->count, longest_gap, groups, error);
    for (size_t i = 0; gathered && i < catalogue->count; i++) catalogue->detections[i].group = groups[i];
    free(tracks);
    free(groups);
    return gathered;
}

bool catalogue_sort(Catalogue *catalogue, Error *error) {
    if (catalogue->count == 0) return true;
    Detection *all = catalogue->detections;
    qsort(all, catalogue->count, sizeof *all, by_surprise);
    if (!gather_signals(catalogue, error)) return false;
    size_t turn = 0;
    for (size_t i = 0; i < catalogue->count; i++)
        if (!all[i].reported) all[i].priority = turn++;
    for (size_t i = 0; i < catalogue->count; i++)
        if (all[i].reported && all[i].group == i) all[i].priority = turn++;
    for (size_t i = 0; i < catalogue->count; i++)
        if (all[i].group != i) all[i].priority = turn++;
    return true;
}

void catalogue_free(Catalogue *catalogue) {
    odds_cache_free(&catalogue->odds_cache);
    free(catalogue->sources);
    free(catalogue->detections);
    *catalogue = (Catalogue){0};
}
