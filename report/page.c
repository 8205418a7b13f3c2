#include "report/page.h"

#include <string.h>

#include "base/file_identity.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "candidates/barycentre.h"
#include "candidates/recheck.h"
#include "candidates/verdicts.h"
#include "config.h"
#include "report/cards.h"
#include "report/embedded.h"
#include "report/panels.h"
#include "report/picture.h"
#include "report/waterfall.h"

// A page lists no more detections than one result can hold. Its times count from the survey's start.
enum { MOST_LISTED = MAX_SIGNALS + MAX_TRACKS, TIME_DIGITS = 12 };

static void print_workunit(Json *json, const Survey *survey, uint32_t index) {
    const Coverage *workunit = &survey->workunits[index];
    json_new_line(json);
    json_open(json, NULL, '{');
    json_text(json, "name", workunit->name);
    json_text(json, "recording", workunit->recording);
    json_text(json, "target", workunit->target);
    json_range(json, "band", (Range){workunit->band.low_hz, workunit->band.high_hz});
    json_number(json, "start", workunit->start - survey->start, TIME_DIGITS);
    json_number(json, "duration", workunit->duration, FINE_DIGITS);
    json_number(json, "scan", workunit->scan, FULL_DIGITS);
    json_number(json, "sampleRate", workunit->sample_rate, FULL_DIGITS);
    json_number(json, "ra", workunit->place.ra, FINE_DIGITS - 2);
    json_number(json, "dec", workunit->place.dec, FINE_DIGITS - 2);
    json_number(json, "angleRange", workunit->sweep, ROUGH_DIGITS);
    json_number(json, "trackDrift", workunit->track_drift < 0 ? NAN : workunit->track_drift, ROUGH_DIGITS);
    bool states_drift = workunit->has_settings && workunit->classic_drift >= 0;
    json_number(json, "fastestDrift", states_drift ? workunit->classic_drift : NAN, ROUGH_DIGITS);
    json_number(json, "driftReached", workunit->overflow ? workunit->drift_reached : NAN, ROUGH_DIGITS);
    json_flag(json, "overflow", workunit->overflow);
    json_flag(json, "hasResult", workunit->has_result);
    json_flag(json, "hasSamples", has_samples(survey, index));
    json_flag(json, "undated", workunit->is_undated);
    json_close(json, '}');
}

static void print_gap(Json *json, const Survey *survey, const Gap *gap) {
    static const char *const kinds[GAP_KINDS] = {"missing", "overflow", "crowded", "notch"};
    json_open(json, NULL, '{');
    json_text(json, "kind", kinds[gap->kind]);
    json_range(json, "band", (Range){gap->band.low_hz, gap->band.high_hz});
    json_number(json, "start", gap->start - survey->start, TIME_DIGITS);
    json_number(json, "duration", gap->duration, FINE_DIGITS);
    json_close(json, '}');
}

// Detections are many, so they go as rows, and their fields' names go once.
static void print_detection(Json *json, const Survey *survey, size_t id, const Detection *detection,
                            bool only_names) {
    const Path *path = &detection->path;
    bool is_reported = id < survey->detection_count;
    // A Gaussian's odds are known only past the thresholds.
    double expected =
        is_reported || path->kind != GAUSSIAN ? exp(-detection_standing(survey, detection)) : NAN;
    const struct {
        const char *name;
        double value;
        int digits;
    } fields[] = {
        {"id", (double)id, FULL_DIGITS},
        {"group", is_reported ? detection->best : (double)id, FULL_DIGITS},
        {"workunit", detection->workunit, FULL_DIGITS},
        {"reported", is_reported, 1},
        {"time", path->time - survey->start, TIME_DIGITS - 1},
        {"span", path->duration, ROUGH_DIGITS},
        {"freq", path->freq, FULL_DIGITS - 1},
        {"rate", path->rate, FINE_DIGITS - 1},
        {"length", round(survey->workunits[detection->workunit].sample_rate / path->bin), FULL_DIGITS},
        {"power", path->power, ROUGH_DIGITS + 2},
        {"period", path->period, FINE_DIGITS - 1},
        {"expected", expected, ROUGH_DIGITS - 1},
        {"width", path->width, ROUGH_DIGITS - 1},
    };
    json_new_line(json);
    json_open(json, NULL, '[');
    json_text(json, NULL, only_names ? "kind" : signal_kind_name(path->kind));
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (only_names)
            json_text(json, NULL, fields[i].name);
        else
            json_number(json, NULL, fields[i].value, fields[i].digits);
    }
    json_close(json, ']');
}

static bool print_near_misses(Json *json, Survey *survey, Error *error) {
    const Header *header = &survey->alone->workunit.header;
    Odds *odds = odds_cache_find(survey->odds, header, error);
    for (SignalKind kind = 0; odds && kind < SIGNAL_KINDS; kind++) {
        if (!is_near_miss(&survey->alone->result, kind)) continue;
        Detection miss = detection_of_signal(header, &survey->alone->result.best[kind], odds);
        print_detection(json, survey, miss_id(survey, kind), &miss, false);
    }
    return odds != NULL;
}

static size_t sources_listed(const Survey *survey) {
    return survey->source_count < MOST_LISTED ? survey->source_count : MOST_LISTED;
}

// Each source's best comes first, in order of rank, and then the others while there is room.
static bool print_detections(Json *json, Survey *survey, Error *error) {
    size_t room = MOST_LISTED - sources_listed(survey), left_out = 0;
    json_open(json, "detections", '[');
    print_detection(json, survey, 0, &(Detection){.path.bin = 1}, true);
    for (size_t i = 0; i < sources_listed(survey); i++)
        print_detection(json, survey, survey->sources[i].best, source_best(survey, &survey->sources[i]),
                        false);
    for (size_t i = 0; i < survey->source_count; i++) {
        left_out += survey->sources[i].count - (i < MOST_LISTED);
        const Detection *other = source_best(survey, &survey->sources[i]);
        for (; room > 0 && (other = detection_next(survey, other)); room--, left_out--)
            print_detection(json, survey, (size_t)(other - survey->detections), other, false);
    }
    bool printed = !survey->alone || print_near_misses(json, survey, error);
    json_close(json, ']');
    json_number(json, "leftOut", (double)left_out, FULL_DIGITS);
    return printed;
}

// A source that is not here is noise.
static void print_verdicts(Json *json, const Survey *survey) {
    json_open(json, "verdicts", '{');
    for (size_t i = 0; i < sources_listed(survey) && survey->sources[i].reason != LIKE_NOISE; i++) {
        const Source *source = &survey->sources[i];
        double barycentric =
            barycentric_freq(source_path(survey, source).freq, source_best(survey, source)->velocity);
        json_new_line(json);
        json_open(json, number_to_text(source->best).text, '{');
        json_text(json, "verdict", verdict_name(source_verdict(source)));
        json_text(json, "reason", reason_in_words(survey, source).text);
        json_number(json, "odds", exp(-(double)source->significance), ROUGH_DIGITS - 1);
        json_number(json, "rate", source->rate, FINE_DIGITS - 1);
        json_number(json, "barycentric", barycentric, FULL_DIGITS - 1);
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void print_tones(Json *json, const Survey *survey) {
    json_open(json, "tones", '{');
    for (size_t i = 0; i < sources_listed(survey); i++) {
        const Detection *best = source_best(survey, &survey->sources[i]);
        if (best->tone == NO_INDEX) continue;
        const Tone *tone = &survey->tones[best->tone];
        json_open(json, number_to_text(survey->sources[i].best).text, '{');
        json_number(json, "time", detection_path(survey, best).time - survey->start, TIME_DIGITS - 1);
        json_number(json, "span", tone->span, ROUGH_DIGITS);
        json_number(json, "freq", tone->freq, FULL_DIGITS);
        json_number(json, "freqError", tone_freq_error(tone, tone->time), ROUGH_DIGITS);
        json_number(json, "rate", tone->rate, FINE_DIGITS);
        json_number(json, "rateError", tone_rate_error(tone), ROUGH_DIGITS);
        json_close(json, '}');
    }
    json_close(json, '}');
}

// What reads workunits comes before what tells which of them could be read.
static bool print_data(Json *json, const Page *page, Error *error) {
    Survey *survey = page->survey;
    json_open(json, NULL, '{');
    json_text(json, "version", PACKAGE_VERSION);
    json_flag(json, "overview", !survey->alone);
    json_text(json, "start", julian_to_utc(seconds_to_julian(survey->start)).text);
    if (!picture_print_ramp(json, "ramp", error) ||
        !(survey->alone ? waterfall_print(json, "waterfall", &survey->alone->prepared, error)
                        : panels_print(json, "panels", survey, error)) ||
        !cards_print(json, survey, page->most_figures, error) || !print_detections(json, survey, error))
        return false;
    print_verdicts(json, survey);
    print_tones(json, survey);
    json_open(json, "workunits", '[');
    for (uint32_t i = 0; i < survey->workunit_count; i++) print_workunit(json, survey, i);
    json_close(json, ']');
    json_open(json, "gaps", '[');
    for (size_t i = 0; i < survey->gap_count; i++) print_gap(json, survey, &survey->gaps[i]);
    json_close(json, ']');
    json_number(json, "missing", (double)survey->missing, FULL_DIGITS);
    json_number(json, "unreadable", (double)survey->unreadable, FULL_DIGITS);
    json_close(json, '}');
    return true;
}

static const char *title_of(const Page *page) {
    const Survey *survey = page->survey;
    if (survey->alone) return survey->workunits->name;
    const char *recording = survey->workunits->recording;
    for (size_t i = 1; i < survey->workunit_count; i++)
        if (strcmp(survey->workunits[i].recording, recording) != 0) recording = "";
    if (*recording) return recording;
    return page->title ? page->title : "Several recordings";
}

static bool skip(const char **text, const char *marker) {
    bool found = strncmp(*text, marker, strlen(marker)) == 0;
    if (found) *text += strlen(marker);
    return found;
}

static bool print_page(FILE *stream, const Page *page, Error *error) {
    bool printed = true;
    for (const char *at = page_template; printed && *at;) {
        if (skip(&at, "@TITLE@"))
            text_print_markup(stream, title_of(page));
        else if (skip(&at, "@STYLE@"))
            fputs(page_style, stream);
        else if (skip(&at, "@SCRIPT@"))
            fputs(page_script, stream);
        else if (skip(&at, "@DATA@"))
            printed = print_data(&(Json){.stream = stream}, page, error);
        else
            fputc(*at++, stream);
    }
    return printed;
}

bool page_spares(const Page *page, const char *input, Error *error) {
    return !would_overwrite(page->path, input) ||
           FAIL(error, ERROR_INPUT, "%s: the page would overwrite this input; choose another place with -o",
                page->path);
}

bool page_write(const Page *page, Error *error) {
    const Survey *survey = page->survey;
    if (survey->workunit_count == 0) return FAIL(error, ERROR_INPUT, "there is no result to make a page of");
    for (const Coverage *one = survey->workunits; one < survey->workunits + survey->workunit_count; one++)
        if ((one->result_path && !page_spares(page, one->result_path, error)) ||
            (one->workunit_path && !page_spares(page, one->workunit_path, error)))
            return false;
    OutputFile file;
    bool written = output_file_open(&file, page->path, error) && print_page(file.stream, page, error) &&
                   output_file_commit(&file, error);
    output_file_discard(&file);
    return written;
}
