#include "candidates/survey.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "candidates/barycentre.h"
#include "candidates/coverage.h"
#include "candidates/gaps.h"
#include "candidates/merge.h"
#include "candidates/recheck.h"
#include "candidates/verdicts.h"

// A real tone wanders: trust a fit to no less than this many bins of the whole workunit.
enum { FINEST_TONE = 8 };

// Odds longer than exp(-700) are 0 in a double.
static const double PAST_ALL_ODDS = 700;

// Release 1.0.0 did not say that a recording had no date, but began it with the year 2000.
static const double MADE_UP_DATE = 2451544.5;

// `split` writes 0, 0 where it is told nothing, and release 1.0.0 did not say when it had been told.
static SkyPlace sky_place(const Header *header, double ra, double dec) {
    bool is_made_up = !header->origin.has_pointing && ra == 0 && dec == 0;
    return is_made_up ? (SkyPlace){NAN, NAN} : (SkyPlace){(float)ra, (float)dec};
}

static bool points_nowhere(const Header *header) {
    const Pointing *first = header->pointings;
    return first && isnan(sky_place(header, first->ra_hours, first->dec_degrees).ra);
}

Detection detection_of_signal(const Header *header, const Signal *signal, Odds *odds) {
    Path path = path_of_signal(header, signal);
    double significance = signal->kind == TRACK ? signal->significance : -log(odds_expected(odds, signal));
    if (signal->kind != TRACK && !(significance < PAST_ALL_ODDS))
        significance = PAST_ALL_ODDS + log1pf(path.power);
    return (Detection){
        .path = path,
        .significance = (float)significance,
        .place = points_nowhere(header) ? (SkyPlace){NAN, NAN} : sky_place(header, signal->ra, signal->decl),
        .velocity = NAN,
        .tone = NO_INDEX,
    };
}

static bool makes_sense(const Coverage *workunit, const Detection *detection) {
    const Path *path = &detection->path;
    double middle = workunit->start + workunit->duration / 2, most = 1e30;
    return fabs(path->time - middle) <= workunit->duration / 2 + 1 && path->duration > 0 &&
           path->duration <= 3 * workunit->duration + 1 && path->period >= 0 &&
           path->period <= workunit->duration && fabs(path->freq) <= HIGHEST_HZ && fabsf(path->rate) < 1e12 &&
           path->width >= 0 && path->width < HIGHEST_HZ && path->power >= 0 && path->power < most &&
           fabsf(detection->significance) < most;
}

// What lies wholly in the margin of a subband is its neighbour's to report, or an alias.
static bool is_in_margin(const Coverage *workunit, const Path *path) {
    double reach = path->kind == TRACK ? fabsf(path->rate) * path->duration / 2 + path->width : 0;
    return *workunit->recording && path->kind != AUTOCORR &&
           (path->freq + reach < workunit->band.low_hz || path->freq - reach >= workunit->band.high_hz);
}

// A tone in the margin raises autocorrelations as any other does, so it is kept to answer for them.
static size_t cause_of_echoes(const Header *header, const Result *result) {
    const Signal *all = result->signals, *tone = NULL, *echo = NULL;
    for (const Signal *one = all; one < all + result->count; one++) {
        if (one->kind == AUTOCORR && (!echo || one->peak_power < echo->peak_power)) echo = one;
        if (one->kind == SPIKE && (!tone || one->peak_power > tone->peak_power)) tone = one;
    }
    if (!tone || !echo) return SIZE_MAX;
    Path tone_path = path_of_signal(header, tone), echo_path = path_of_signal(header, echo);
    return tone_raises_echo(&tone_path, &echo_path) ? (size_t)(tone - all) : SIZE_MAX;
}

static bool add_detections(Survey *survey, const Header *header, const Result *result, Coverage *workunit,
                           Error *error) {
    size_t needed = survey->detection_count + result->count;
    if (needed >= NO_INDEX) return FAIL(error, ERROR_INPUT, "a survey is limited to 2^32 detections");
    Detection *all = reserve(survey->detections, &survey->detection_capacity, needed, sizeof *all, error);
    if (!all) return false;
    survey->detections = all;
    if (!survey->odds && !(survey->odds = allocate(1, sizeof *survey->odds, error))) return false;
    Odds *odds = odds_cache_find(survey->odds, header, error);
    if (!odds) return false;

    size_t cause = cause_of_echoes(header, result);
    for (size_t i = 0; i < result->count; i++) {
        const Signal *signal = &result->signals[i];
        Detection detection = detection_of_signal(header, signal, odds);
        if (!makes_sense(workunit, &detection))
            return FAIL(error, ERROR_INPUT,
                        "a %s at time %.14g has a time, period, rate, length or power that no search of this "
                        "workunit gives",
                        signal_kind_name(signal->kind), signal->time);
        detection.number = (uint32_t)i;
        if (signal->kind != TRACK)
            workunit->drift_reached = fmaxf(workunit->drift_reached, fabsf(detection.path.rate));
        if (survey->alone || i == cause || !is_in_margin(workunit, &detection.path))
            all[workunit->first + workunit->count++] = detection;
    }
    return true;
}

static Coverage coverage_of(const Survey *survey, const Header *header) {
    const Origin *origin = &header->origin;
    const Settings *settings = &header->settings;
    bool is_cut = origin_is_known(origin), has_tracks = settings_ask_for_tracks(settings);
    Coverage workunit = {
        .start = julian_to_seconds(header->start_julian_date),
        .duration = searched_samples(header) / header->sample_rate,
        .band = survey->alone ? whole_band(header) : answered_band(header),
        .sample_rate = header->sample_rate,
        .extent = origin->scan,
        .place = {NAN, NAN},
        .beam = (float)(is_cut || !header->text ? origin->beam_degrees : header_beam(header)),
        .sweep = (float)header->angle_range,
        .track_drift = has_tracks ? (float)settings->tracks.drift_limit : -1,
        .classic_drift = -1,
        .first = (uint32_t)survey->detection_count,
        .has_settings = header->text != NULL,
        .is_undated = origin->is_undated || (is_cut && origin->scan.high_hz == 0 &&
                                             floor(header->start_julian_date - MADE_UP_DATE) == 0),
    };
    if (header->pointings)
        workunit.place = sky_place(header, header->pointings->ra_hours, header->pointings->dec_degrees);
    for (uint32_t length = MIN_FFT_LENGTH; length <= header->sample_count; length *= 2)
        workunit.classic_drift = fmaxf(workunit.classic_drift, (float)settings_drift_limit(settings, length));
    workunit.has_site = header_site(header, &workunit.site, &workunit.points_of_date);
    return workunit;
}

static bool copy_text(char **copy, const char *text, Error *error) {
    return !text || (*copy = allocate_text(error, "%s", text));
}

static bool copy_notches(Coverage *workunit, const Origin *origin, Error *error) {
    if (!origin->notch_count) return true;
    workunit->notches = allocate(origin->notch_count, sizeof(Band), error);
    if (!workunit->notches) return false;
    memcpy(workunit->notches, origin->notches, origin->notch_count * sizeof(Band));
    workunit->notch_count = origin->notch_count;
    return true;
}

bool survey_add(Survey *survey, const Header *header, const Result *result, const char *result_path,
                const char *workunit_path, Error *error) {
    Coverage *all = reserve(survey->workunits, &survey->workunit_capacity, survey->workunit_count + 1,
                            sizeof *all, error);
    if (!all) return false;
    survey->workunits = all;
    const Origin *origin = &header->origin;
    Coverage workunit = coverage_of(survey, header);
    if (!copy_text(&workunit.name, header->name, error) ||
        !copy_text(&workunit.recording, origin->recording, error) ||
        !copy_text(&workunit.target, origin->target, error) ||
        !copy_text(&workunit.polarisation, origin->polarisation, error) ||
        !copy_text(&workunit.result_path, result_path, error) ||
        !copy_text(&workunit.workunit_path, workunit_path, error) ||
        !copy_notches(&workunit, origin, error) ||
        (result && !add_detections(survey, header, result, &workunit, error))) {
        coverage_free(&workunit);
        return false;
    }
    if (result) {
        workunit.has_result = true;
        workunit.overflow = result->overflow;
        workunit.tracks_left_out = result->tracks_left_out;
    }
    if (!header->pointings && workunit.count) workunit.place = survey->detections[workunit.first].place;
    survey->detection_count += workunit.count;
    all[survey->workunit_count++] = workunit;
    return true;
}

void survey_leave_out(Survey *survey, const Error *error) {
    survey->unreadable++;
    if (survey->complain) survey->complain(error);
}

bool survey_sift(Survey *survey, Error *error) {
    return coverage_arrange(survey, error) && gaps_find(survey, error) && recheck_spikes(survey, error) &&
           merge_detections(survey, error) && verdicts_give(survey, error) && recheck_scans(survey, error);
}

void survey_free(Survey *survey) {
    for (size_t i = 0; i < survey->workunit_count; i++) coverage_free(&survey->workunits[i]);
    if (survey->odds) odds_cache_free(survey->odds);
    zones_free(&survey->zones);
    free(survey->odds);
    free(survey->workunits);
    free(survey->detections);
    free(survey->tones);
    free(survey->sources);
    free(survey->scans);
    free(survey->gaps);
    *survey = (Survey){0};
}

// The five kinds' thresholds let noise pass a few times in a workunit, so their odds are needed here too.
double result_worth(const Header *header, const Result *result) {
    Error error;
    OddsCache cache = {0};
    Odds *odds = result->count ? odds_cache_find(&cache, header, &error) : NULL;
    double worth = 0, searches = fmax(header->origin.scan.workunits, 1);
    for (size_t i = 0; odds && i < result->count; i++) {
        Detection detection = detection_of_signal(header, &result->signals[i], odds);
        double standing = detection.significance - log(searches);
        bool drifts = fabsf(detection.path.rate) > path_rate_doubt(&detection.path);
        if (stands_clear(standing)) worth = fmax(worth, drifts ? 1 + standing : 1 - 1 / standing);
    }
    odds_cache_free(&cache);
    return worth;
}

Path detection_path(const Survey *survey, const Detection *detection) {
    if (detection->tone == NO_INDEX) return detection->path;
    const Tone *tone = &survey->tones[detection->tone];
    const Coverage *workunit = &survey->workunits[detection->workunit];
    double bin = fmax(1 / tone->span, FINEST_TONE / workunit->duration);
    return (Path){workunit->start + tone->time,
                  tone->freq,
                  (float)tone->span,
                  (float)tone->rate,
                  (float)bin,
                  .power = (float)(tone->power / tone->span / bin),
                  .kind = SPIKE};
}

double detection_standing(const Survey *survey, const Detection *detection) {
    size_t searches = detection->path.kind == TRACK ? survey->track_searches : survey->classic_searches;
    return detection->significance - log(fmax((double)searches, 1));
}

Path source_path(const Survey *survey, const Source *source) {
    Path path = detection_path(survey, source_best(survey, source));
    path.rate = source->rate;
    return path;
}
