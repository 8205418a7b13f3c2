#include "report/page.h"

#include <math.h>
#include <string.h>

#include "base/file_identity.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "config.h"
#include "report/embedded.h"
#include "report/evidence.h"
#include "report/picture.h"
#include "report/waterfall.h"

// An overview lists no more detections than one result can hold, besides the near misses.
enum { MOST_LISTED = MAX_SIGNALS + SIGNAL_KINDS };

static void print_source(Json *json, const Catalogue *catalogue, size_t index) {
    const Source *source = &catalogue->sources[index];
    const Header *header = &source->header;
    double low = header_lowest_hz(header);
    Range band = {low, low + header->sample_rate};
    if (catalogue->overview && origin_is_known(&header->origin))
        band = (Range){header->origin.low_hz, header->origin.high_hz};
    json_open(json, NULL, '{');
    json_text(json, "name", header->name);
    json_text(json, "recording", header->origin.recording);
    json_range(json, "band", band);
    json_number(json, "start", source_start(catalogue, index), FULL_DIGITS - 2);
    json_number(json, "duration", header_duration(header), FINE_DIGITS);
    json_number(json, "sampleRate", header->sample_rate, FULL_DIGITS);
    json_number(json, "bits", header->bits_per_sample / 2.0, ROUGH_DIGITS);
    json_number(json, "ra", source->pointing.ra_hours, FINE_DIGITS);
    json_number(json, "dec", source->pointing.dec_degrees, FINE_DIGITS);
    json_number(json, "angleRange", header->angle_range, ROUGH_DIGITS);
    json_number(json, "beam", header->beam_width, ROUGH_DIGITS);
    json_number(json, "fastestDrift", source->fastest_drift, ROUGH_DIGITS);
    json_number(json, "pairs", (double)source->pair_count, FULL_DIGITS);
    json_flag(json, "overflow", source->overflow);
    json_flag(json, "hasSamples", source->has_samples);
    json_close(json, '}');
}

// Detections are many, so they go as rows, and their fields' names go once.
static void print_detection(Json *json, const Catalogue *catalogue, size_t index, bool only_names) {
    const Detection *detection = &catalogue->detections[index];
    const Track *track = &detection->track;
    const struct {
        const char *name;
        double value;
        int digits;
    } fields[] = {
        {"id", (double)index, FULL_DIGITS},
        {"group", (double)detection->group, FULL_DIGITS},
        {"workunit", (double)detection->source, FULL_DIGITS},
        {"reported", detection->reported, 1},
        {"time", source_start(catalogue, detection->source) + track->time, FULL_DIGITS - 3},
        {"span", track->duration, ROUGH_DIGITS},
        {"freq", track->freq, FULL_DIGITS - 1},
        {"rate", track->rate, FINE_DIGITS - 1},
        {"length", detection->fft_len, FULL_DIGITS},
        {"power", detection->power, ROUGH_DIGITS + 2},
        {"period", track->period, FINE_DIGITS - 1},
        {"expected", detection->expected, ROUGH_DIGITS - 1},
    };
    json_new_line(json);
    json_open(json, NULL, '[');
    json_text(json, NULL, only_names ? "kind" : signal_kind_name(track->kind));
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (only_names)
            json_text(json, NULL, fields[i].name);
        else
            json_number(json, NULL, fields[i].value, fields[i].digits);
    }
    json_close(json, ']');
}

static void print_detections(Json *json, const Catalogue *catalogue) {
    json_number(json, "leftOut", fmax((double)catalogue->count - MOST_LISTED, 0), FULL_DIGITS);
    json_open(json, "detections", '[');
    if (catalogue->count) print_detection(json, catalogue, 0, true);
    for (size_t i = 0; i < catalogue->count; i++)
        if (catalogue->detections[i].priority < MOST_LISTED) print_detection(json, catalogue, i, false);
    json_close(json, ']');
}

// A tone goes once, with its strongest detection.
static void print_tones(Json *json, const Catalogue *catalogue) {
    json_open(json, "tones", '{');
    for (size_t i = 0; i < catalogue->count; i++) {
        const Detection *detection = &catalogue->detections[i];
        const Tone *tone = &detection->tone;
        if (!detection->leads_line || detection->priority >= MOST_LISTED) continue;
        json_open(json, number_to_text((double)i).text, '{');
        json_number(json, "time", source_start(catalogue, detection->source) + tone->time, FULL_DIGITS - 3);
        json_number(json, "span", tone->span, ROUGH_DIGITS);
        json_number(json, "freq", tone->freq, FULL_DIGITS);
        json_number(json, "freqError", tone_freq_error(tone, tone->time), ROUGH_DIGITS);
        json_number(json, "rate", tone->rate, FINE_DIGITS);
        json_number(json, "rateError", tone_rate_error(tone), ROUGH_DIGITS);
        json_close(json, '}');
    }
    json_close(json, '}');
}

static bool print_figures(Json *json, size_t id, const Observation *seen, const Detection *detection,
                          Error *error) {
    const Signal *signal = detection_signal(detection, &seen->result);
    bool printed = signal
                       ? evidence_print(json, number_to_text((double)id).text, &seen->prepared, signal, error)
                       : FAIL(error, ERROR_SYSTEM, "its result changed while the page was being made");
    return printed || FAIL_IN(error, "%s", seen->workunit.header.name);
}

// It goes workunit by workunit, so that each is read once.
static bool print_evidence(Json *json, const Page *page, Error *error) {
    const Catalogue *catalogue = page->catalogue;
    json_open(json, "evidence", '{');
    for (size_t source = 0; source < catalogue->source_count; source++) {
        const Observation *seen = NULL;
        for (size_t i = 0; i < catalogue->count && catalogue->sources[source].has_samples; i++) {
            const Detection *detection = &catalogue->detections[i];
            if (detection->source != source || detection->priority >= page->most_figures) continue;
            if (!seen) seen = page->observe(page->context, source, error);
            if (!seen || !print_figures(json, i, seen, detection, error)) return false;
        }
    }
    json_close(json, '}');
    return true;
}

static bool print_waterfall(Json *json, const Page *page, Error *error) {
    const Observation *seen = page->observe(page->context, 0, error);
    return seen && waterfall_print(json, "waterfall", &seen->prepared, error);
}

static bool print_data(Json *json, const Page *page, Error *error) {
    const Catalogue *catalogue = page->catalogue;
    json_open(json, NULL, '{');
    json_text(json, "version", PACKAGE_VERSION);
    json_flag(json, "overview", catalogue->overview);
    json_number(json, "unreadable", (double)page->unreadable, FULL_DIGITS);
    json_text(json, "start", julian_to_utc(catalogue->start_julian_date).text);
    json_open(json, "workunits", '[');
    for (size_t i = 0; i < catalogue->source_count; i++) print_source(json, catalogue, i);
    json_close(json, ']');
    print_detections(json, catalogue);
    print_tones(json, catalogue);
    bool printed = picture_print_ramp(json, "ramp", error) && print_evidence(json, page, error) &&
                   (catalogue->overview || print_waterfall(json, page, error));
    json_close(json, '}');
    return printed;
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
            text_print_markup(stream, page->title);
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
    OutputFile file;
    bool written = output_file_open(&file, page->path, error) && print_page(file.stream, page, error) &&
                   output_file_commit(&file, error);
    output_file_discard(&file);
    return written;
}
