// starsift candidates: many results as one ranked list of sources.
#include "cli/candidates.h"

#include <stdlib.h>

#include "base/memory_file.h"
#include "base/text.h"
#include "candidates/barycentre.h"
#include "candidates/gaps.h"
#include "candidates/parallel.h"
#include "candidates/verdicts.h"
#include "cli/complain.h"
#include "cli/records.h"

// Of the text, which is for reading.
enum { MOST_ROWS = 100, MOST_GAP_LINES = 12 };

enum { BATCH_ROWS = 4096 };

// All that a float holds.
enum { FLOAT_DIGITS = 7, FREQUENCY_DIGITS = 13 };

typedef struct {
    int format; // a CandidatesFormat
    const char *zones;
} CandidatesOptions;

static ShortText time_of(const Coverage *workunit, double time) {
    return workunit->is_undated ? (ShortText){""} : julian_to_utc(seconds_to_julian(time));
}

static void record_source(Records *records, const Survey *survey, const Source *source, size_t rank) {
    const Detection *best = source_best(survey, source);
    const Coverage *workunit = &survey->workunits[best->workunit];
    Path path = source_path(survey, source);
    bool was_followed = source->reason != LIKE_NOISE;
    record_rounded(records, "rank", (double)rank, FULL_DIGITS);
    record_text(records, "verdict", verdict_name(source_verdict(source)));
    record_text(records, "reason", reason_in_words(survey, source).text);
    record_text(records, "kind", signal_kind_name(path.kind));
    record_text(records, "target", workunit->target);
    record_text(records, "time_utc", time_of(workunit, path.time).text);
    record_rounded(records, "detection_freq_hz", path.freq, FULL_DIGITS);
    record_rounded(records, "chirp_rate_hz_per_s", path.rate, FLOAT_DIGITS);
    record_rounded(records, "odds", exp(-(double)source->significance), ROUGH_DIGITS);
    record_rounded(records, "barycentric_freq_hz", barycentric_freq(path.freq, best->velocity),
                   FREQUENCY_DIGITS);
    record_rounded(records, "seconds_into_scan",
                   round(1000 * (path.time - survey->scans[workunit->scan].start)) / 1000, FULL_DIGITS);
    record_rounded(records, "duration_s", path.duration, ROUGH_DIGITS);
    record_rounded(records, "width_hz", path.width, ROUGH_DIGITS);
    record_rounded(records, "period_s", path.period > 0 ? path.period : NAN, FLOAT_DIGITS);
    record_rounded(records, "power", best->path.power, ROUGH_DIGITS);
    record_rounded(records, "ra_hours", best->place.ra, FLOAT_DIGITS);
    record_rounded(records, "dec_degrees", best->place.dec, FLOAT_DIGITS);
    record_rounded(records, "detections", source->count, FULL_DIGITS);
    record_rounded(records, "scans_seen", was_followed ? (double)source->scans_seen : NAN, FULL_DIGITS);
    record_rounded(records, "scans_on", was_followed ? (double)source->scans_on : NAN, FULL_DIGITS);
    record_rounded(records, "scans_off", was_followed ? (double)source->scans_off : NAN, FULL_DIGITS);
    record_rounded(records, "days", source->days, FULL_DIGITS);
    record_text(records, "workunit", workunit->name);
    record_end(records);
}

// The heading is printed from a row of nothing.
static void print_heading(FILE *stream) {
    Survey blank = {.workunits = &(Coverage){.name = "", .target = ""},
                    .detections = &(Detection){.tone = NO_INDEX},
                    .scans = &(Scan){0}};
    record_source(&(Records){.stream = stream, .format = RECORDS_CSV_HEADING}, &blank, &(Source){0}, 0);
}

// Printing ten million rows takes as long as finding them, so they are made a batch at a time on every core.
typedef struct {
    const Survey *survey;
    Records records;
} Listing;

typedef struct {
    MemoryFile file;
    Error error;
} Rows;

static void record_batch(const Listing *listing, FILE *stream, size_t batch) {
    Records records = {stream, listing->records.format, .records = batch * BATCH_ROWS};
    while (records.records < (batch + 1) * BATCH_ROWS && records.records < listing->survey->source_count)
        record_source(&records, listing->survey, &listing->survey->sources[records.records],
                      records.records + 1);
}

static void make_rows(void *listing, size_t batch, void *item) {
    Rows *rows = item;
    if (!memory_file_open(&rows->file, &rows->error)) return;
    record_batch(listing, rows->file.stream, batch);
    if (!memory_file_close(&rows->file, &rows->error)) rows->file.data = NULL;
}

static bool print_rows(void *context, size_t batch, void *item, Error *error) {
    (void)error;
    const Listing *listing = context;
    Rows *rows = item;
    if (rows->file.data)
        fwrite(rows->file.data, 1, rows->file.size, listing->records.stream);
    else
        record_batch(listing, listing->records.stream, batch);
    free(rows->file.data);
    return !ferror(listing->records.stream);
}

// A failure to write is left in the stream.
static void print_records(FILE *stream, const Survey *survey, RecordFormat format) {
    Listing listing = {survey, {stream, format, .records = survey->source_count}};
    if (format == RECORDS_CSV) print_heading(stream);
    size_t batches = (survey->source_count + BATCH_ROWS - 1) / BATCH_ROWS;
    loop_in_parallel((Loop){batches, &listing, sizeof(Rows), make_rows, print_rows}, &(Error){0});
    records_end(&listing.records);
}

static void print_row(FILE *stream, const Survey *survey, size_t index) {
    const Source *source = &survey->sources[index];
    const Coverage *workunit = &survey->workunits[source_best(survey, source)->workunit];
    Path path = source_path(survey, source);
    ShortText time = time_of(workunit, path.time),
              odds = number_in_digits(exp(-(double)source->significance), 2);
    if (!*time.text)
        snprintf(time.text, sizeof time.text, "%.0f s into its scan",
                 path.time - survey->scans[workunit->scan].start);
    fprintf(stream, "%4zu  %-12s  %-8s %16.2f %+9.3f  %-19.19s %8s  ", index + 1,
            verdict_name(source_verdict(source)), signal_kind_name(path.kind), path.freq, path.rate,
            time.text, source->significance > 99 * M_LN10 ? "<1e-99" : odds.text);
    text_print(stream, workunit->target);
    fputs("\n      ", stream);
    text_print(stream, reason_in_words(survey, source).text);
    fputc('\n', stream);
}

static void print_text(FILE *stream, const Survey *survey) {
    size_t counts[NOISE + 1] = {0};
    for (size_t i = 0; i < survey->source_count; i++) counts[source_verdict(&survey->sources[i])]++;
    size_t listed = counts[CANDIDATE] + counts[INTERFERENCE];
    fprintf(stream, "%zu candidate%s, %zu interference and %zu like noise, from %zu result%s in %zu scan%s\n",
            counts[CANDIDATE], plural(counts[CANDIDATE]), counts[INTERFERENCE], counts[NOISE],
            survey->result_count, plural(survey->result_count), survey->scan_count,
            plural(survey->scan_count));
    if (listed)
        fprintf(stream, "\n%4s  %-12s  %-8s %16s %9s  %-19s %8s  %s\n", "rank", "verdict", "kind", "Hz",
                "Hz/s", "UTC", "odds", "target");
    for (size_t i = 0; i < listed && i < MOST_ROWS; i++) print_row(stream, survey, i);
    if (listed > MOST_ROWS)
        fprintf(stream, "and %zu more, which the CSV and JSON have\n", listed - MOST_ROWS);
    if (survey->gap_count || survey->missing || survey->unreadable) fputc('\n', stream);
    gaps_print(stream, survey, MOST_GAP_LINES);
}

static void print_wanted(FILE *stream, const Survey *survey) {
    for (const Coverage *one = survey->workunits; one < survey->workunits + survey->workunit_count; one++)
        if (one->wanted && one->workunit_path) fprintf(stream, "%s\n", one->workunit_path);
}

void candidates_print(FILE *stream, const Survey *survey, CandidatesFormat format) {
    switch (format) {
    case CANDIDATES_TEXT: print_text(stream, survey); break;
    case CANDIDATES_CSV: print_records(stream, survey, RECORDS_CSV); break;
    case CANDIDATES_JSON: print_records(stream, survey, RECORDS_JSON); break;
    case CANDIDATES_DAT: candidates_print_dat(stream, survey); break;
    case CANDIDATES_WORKUNITS: print_wanted(stream, survey); break;
    }
}

ExitStatus survey_end(Survey *survey, bool done, Error *error) {
    if (done && survey->unreadable) *error = (Error){0}, done = false;
    survey_free(survey);
    return done ? EXIT_YES : EXIT_TROUBLE;
}

// A zone in MHz with no unit would otherwise do nothing, in silence.
static bool zones_miss_everything(const Survey *survey) {
    for (size_t i = 0; i < survey->zones.count; i++)
        for (size_t k = 0; k < survey->scan_count; k++)
            if (survey->zones.items[i].band.low_hz <= survey->scans[k].band.high_hz &&
                survey->zones.items[i].band.high_hz >= survey->scans[k].band.low_hz)
                return false;
    return survey->zones.count > 0;
}

static ExitStatus list_candidates(const void *given, TextList operands, Error *error) {
    const CandidatesOptions *options = given;
    Survey survey = {.complain = complain, .wants_every_candidate = options->format == CANDIDATES_WORKUNITS};
    bool done = (!options->zones || zones_read(options->zones, &survey.zones, error)) &&
                survey_read(&survey, operands.items, operands.count, error) && survey_sift(&survey, error);
    if (done) {
        candidates_print(stdout, &survey, (CandidatesFormat)options->format);
        if (options->format != CANDIDATES_TEXT) gaps_print(stderr, &survey, MOST_GAP_LINES);
        if (zones_miss_everything(&survey))
            fputs("note: no zone touches what was searched; a number with no unit is in Hz\n", stderr);
        if (!barycentre_is_built())
            fputs("note: this build has no ERFA, and so no barycentric frequencies\n", stderr);
    }
    return survey_end(&survey, done, error);
}

static const Option OPTIONS[] = {
    {"format", 0, OPTION_CHOICE, offsetof(CandidatesOptions, format), "text|csv|json|dat|workunits",
     .help = "text is the short list; csv and json have every source, noise included; dat is a table of hits "
             "like turboSETI's; workunits lists the files that the evidence needs"},
    ZONES_OPTION(CandidatesOptions, zones),
    {0},
};

static const CandidatesOptions DEFAULTS = {.format = CANDIDATES_TEXT};

const Command candidates_command = {
    .name = "candidates",
    .operands = "RESULT-DIR|DATABASE...",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "turn many results into a ranked list of sources",
    .description =
        "Merges the detections of each source into one row, works out how often noise alone gives as much, "
        "and calls it a candidate, interference or noise, with the reason. It also says what was not "
        "searched. Where NAME.wu is in one of the folders, spikes are refined, and candidates are looked for "
        "below the threshold in the scans that point elsewhere. A bad file is named and left out, and the "
        "exit "
        "status is then 2.",
    .example = "starsift candidates results/ workunits/ --zones interference.txt\n"
               "starsift candidates signals.sqlite --format csv > candidates.csv",
    .options = OPTIONS,
    .defaults = &DEFAULTS,
    .size = sizeof DEFAULTS,
    .run = list_candidates,
};
