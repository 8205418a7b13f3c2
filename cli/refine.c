// starsift refine: a result's spikes, between the grid's points and merged.
#include "base/text.h"
#include "candidates/lines.h"
#include "candidates/observation.h"
#include "cli/command.h"
#include "cli/records.h"

typedef struct {
    int format; // a RecordFormat
} RefineOptions;

static double freq_at_start(const Header *header, const Tone *tone) {
    return wrap_into_band(header, tone_freq_at(tone, 0));
}

static void record_line(Records *records, const Header *header, const Line *line) {
    const Tone *tone = &line->tone;
    record_text(records, "workunit", header->name);
    record_number(records, "freq_hz", freq_at_start(header, tone));
    record_number(records, "freq_error_hz", tone_freq_error(tone, 0));
    record_number(records, "chirp_rate_hz_per_s", tone->rate);
    record_number(records, "chirp_rate_error_hz_per_s", tone_rate_error(tone));
    record_number(records, "peak_power", tone->power);
    record_text(records, "time_utc",
                julian_to_utc(header->start_julian_date + tone->time / SECONDS_PER_DAY).text);
    record_number(records, "middle_s", tone->time);
    record_number(records, "span_s", tone->span);
    record_number(records, "detection_freq_hz", tone->freq);
    record_number(records, "detection_freq_error_hz", tone_freq_error(tone, tone->time));
    record_number(records, "detections", (double)line->detections);
    record_number(records, "shortest_fft_len", line->shortest_length);
    record_number(records, "longest_fft_len", line->longest_length);
    record_end(records);
}

static void print_records(const Header *header, const Lines *lines, RecordFormat format) {
    Records records = {.stream = stdout, .format = format};
    if (format == RECORDS_CSV)
        record_line(&(Records){.stream = stdout, .format = RECORDS_CSV_HEADING}, header, &(Line){0});
    for (size_t i = 0; i < lines->count; i++) record_line(&records, header, &lines->items[i]);
    records_end(&records);
}

static void print_table(const Header *header, const Lines *lines) {
    size_t spikes = 0;
    for (size_t i = 0; i < lines->count; i++) spikes += lines->items[i].detections;
    text_print(stdout, header->name);
    printf(": %zu spike%s in %zu line%s\n", spikes, plural(spikes), lines->count, plural(lines->count));
    if (lines->count)
        printf("%17s %8s %12s %8s %9s %8s %8s %6s  %s\n", "Hz at the start", "+-", "drift, Hz/s", "+-",
               "power", "from, s", "to, s", "spikes", "FFT lengths");
    for (const Line *line = lines->items; line < lines->items + lines->count; line++) {
        const Tone *tone = &line->tone;
        printf("%17.4f %8.2g %+12.6f %8.2g %9.1f %8.2f %8.2f %6zu  %u", freq_at_start(header, tone),
               tone_freq_error(tone, 0), tone->rate, tone_rate_error(tone), tone->power,
               tone->first / header->sample_rate, (tone->first + tone->length) / header->sample_rate,
               line->detections, line->shortest_length);
        if (line->longest_length > line->shortest_length) printf(" to %u", line->longest_length);
        putchar('\n');
    }
}

static ExitStatus refine(const void *given, TextList operands, Error *error) {
    const RefineOptions *options = given;
    Observation seen;
    Lines lines = {0};
    bool done = observation_read(operands.items[0], operands.items[1], &seen, error) &&
                lines_find(&seen.prepared, &seen.result, SIZE_MAX, &lines, error);
    if (done && options->format == RECORDS_TEXT) print_table(seen.prepared.header, &lines);
    if (done && options->format != RECORDS_TEXT)
        print_records(seen.prepared.header, &lines, (RecordFormat)options->format);
    lines_free(&lines);
    observation_free(&seen);
    return done ? EXIT_YES : EXIT_TROUBLE;
}

static const Option OPTIONS[] = {
    {"format", 0, OPTION_CHOICE, offsetof(RefineOptions, format), "text|json|csv",
     .help = "text is rounded for reading; json and csv have every field in full"},
    {0},
};

static const RefineOptions DEFAULTS = {RECORDS_TEXT};

const Command refine_command = {
    .name = "refine",
    .operands = "WORKUNIT RESULT",
    .fewest_operands = 2,
    .most_operands = 2,
    .summary = "find spikes' frequency and drift between the grid's points",
    .description =
        "Finds the frequency and drift rate at which each spike's coherent power is highest, over as much "
        "of the workunit as the tone lasts, with their standard errors. The detections of one tone at "
        "neighbouring rates, lengths and times become one line. Other kinds of signal are left out.",
    .example = "starsift refine observation.wu observation.sah --format csv",
    .options = OPTIONS,
    .defaults = &DEFAULTS,
    .size = sizeof DEFAULTS,
    .run = refine,
};
