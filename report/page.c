#include "report/page.h"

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

static void print_source(FILE *stream, const Catalogue *catalogue, size_t index) {
    const Source *source = &catalogue->sources[index];
    const Header *header = &source->header;
    double low = header_lowest_hz(header);
    Range band = {low, low + header->sample_rate};
    if (catalogue->overview && origin_is_known(&header->origin))
        band = (Range){header->origin.low_hz, header->origin.high_hz};
    const JsonField fields[] = {
        {"start", source_start(catalogue, index), FULL_DIGITS - 2},
        {"duration", header_duration(header), FINE_DIGITS},
        {"sampleRate", header->sample_rate, FULL_DIGITS},
        {"bits", header->bits_per_sample / 2.0, ROUGH_DIGITS},
        {"ra", source->pointing.ra_hours, FINE_DIGITS},
        {"dec", source->pointing.dec_degrees, FINE_DIGITS},
        {"angleRange", header->angle_range, ROUGH_DIGITS},
        {"beam", header->beam_width, ROUGH_DIGITS},
        {"fastestDrift", source->fastest_drift, ROUGH_DIGITS},
        {"pairs", (double)source->pair_count, FULL_DIGITS},
        {"overflow", source->overflow, 1},
        {"hasSamples", source->has_samples, 1},
    };
    fputs(index ? ",\n{\"name\":" : "\n{\"name\":", stream);
    json_print_text(stream, header->name);
    fputs(",\"recording\":", stream);
    json_print_text(stream, header->origin.recording);
    fputc(',', stream);
    json_print_range(stream, "band", band);
    fputc(',', stream);
    json_print_fields(stream, fields, COUNT_OF(fields));
    fputc('}', stream);
}

// Detections are many, so they go as rows, and their fields' names go once.
static void print_detection(FILE *stream, const Catalogue *catalogue, size_t index, bool only_names) {
    const Detection *detection = &catalogue->detections[index];
    const Track *track = &detection->track;
    const JsonField fields[] = {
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
    fprintf(stream, "[\"%s\"", only_names ? "kind" : signal_kind_name(track->kind));
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        fputc(',', stream);
        if (only_names)
            json_print_text(stream, fields[i].name);
        else
            json_print_number(stream, fields[i].value, fields[i].digits);
    }
    fputc(']', stream);
}

static void print_detections(FILE *stream, const Catalogue *catalogue) {
    fprintf(stream, ",\n\"leftOut\":%zu,\"detections\":[",
            catalogue->count > MOST_LISTED ? catalogue->count - MOST_LISTED : 0);
    if (catalogue->count) print_detection(stream, catalogue, 0, true);
    for (size_t i = 0; i < catalogue->count; i++) {
        if (catalogue->detections[i].priority >= MOST_LISTED) continue;
        fputs(",\n", stream);
        print_detection(stream, catalogue, i, false);
    }
    fputc(']', stream);
}

static void print_tone(FILE *stream, const Tone *tone, double start) {
    const JsonField fields[] = {
        {"time", start + tone->time, FULL_DIGITS - 3},
        {"span", tone->span, ROUGH_DIGITS},
        {"freq", tone->freq, FULL_DIGITS},
        {"freqError", tone_freq_error(tone, tone->time), ROUGH_DIGITS},
        {"rate", tone->rate, FINE_DIGITS},
        {"rateError", tone_rate_error(tone), ROUGH_DIGITS},
    };
    fputc('{', stream);
    json_print_fields(stream, fields, COUNT_OF(fields));
    fputc('}', stream);
}

// A tone goes once, with its strongest detection.
static void print_tones(FILE *stream, const Catalogue *catalogue) {
    const char *comma = "";
    fputs(",\n\"tones\":{", stream);
    for (size_t i = 0; i < catalogue->count; i++) {
        const Detection *detection = &catalogue->detections[i];
        if (!detection->leads_line || detection->priority >= MOST_LISTED) continue;
        fprintf(stream, "%s\n\"%zu\":", comma, i);
        print_tone(stream, &detection->tone, source_start(catalogue, detection->source));
        comma = ",";
    }
    fputc('}', stream);
}

static bool print_figures(FILE *stream, const Observation *seen, const Detection *detection, Error *error) {
    const Signal *signal = detection_signal(detection, &seen->result);
    bool printed = signal ? evidence_print(stream, &seen->prepared, signal, error)
                          : FAIL(error, ERROR_SYSTEM, "its result changed while the page was being made");
    return printed || FAIL_IN(error, "%s", seen->workunit.header.name);
}

// It goes workunit by workunit, so that each is read once.
static bool print_evidence(FILE *stream, const Page *page, Error *error) {
    const Catalogue *catalogue = page->catalogue;
    const char *comma = "";
    fputs(",\n\"evidence\":{", stream);
    for (size_t source = 0; source < catalogue->source_count; source++) {
        const Observation *seen = NULL;
        for (size_t i = 0; i < catalogue->count && catalogue->sources[source].has_samples; i++) {
            const Detection *detection = &catalogue->detections[i];
            if (detection->source != source || detection->priority >= page->most_figures) continue;
            if (!seen) seen = page->observe(page->context, source, error);
            fprintf(stream, "%s\n\"%zu\":", comma, i);
            if (!seen || !print_figures(stream, seen, detection, error)) return false;
            comma = ",";
        }
    }
    fputc('}', stream);
    return true;
}

static bool print_waterfall(FILE *stream, const Page *page, Error *error) {
    const Observation *seen = page->observe(page->context, 0, error);
    fputs(",\n\"waterfall\":", stream);
    return seen && waterfall_print(stream, &seen->prepared, error);
}

static bool print_data(FILE *stream, const Page *page, Error *error) {
    const Catalogue *catalogue = page->catalogue;
    fprintf(stream, "{\"version\":\"%s\",\"overview\":%d,\"unreadable\":%zu,\"start\":\"%s\",\"workunits\":[",
            PACKAGE_VERSION, catalogue->overview, page->unreadable,
            julian_to_utc(catalogue->start_julian_date).text);
    for (size_t i = 0; i < catalogue->source_count; i++) print_source(stream, catalogue, i);
    fputc(']', stream);
    print_detections(stream, catalogue);
    print_tones(stream, catalogue);
    fputs(",\n\"ramp\":", stream);
    bool printed = picture_print_ramp(stream, error) && print_evidence(stream, page, error) &&
                   (catalogue->overview || print_waterfall(stream, page, error));
    fputc('}', stream);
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
            printed = print_data(stream, page, error);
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
