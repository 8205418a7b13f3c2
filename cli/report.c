// starsift report: one HTML page for a workunit, or for a folder of results.
#include <stdlib.h>
#include <string.h>

#include "base/folder.h"
#include "base/input_file.h"
#include "base/memory.h"
#include "base/os/files.h"
#include "base/text.h"
#include "cli/candidates.h"
#include "cli/complain.h"
#include "report/page.h"

typedef struct {
    const char *output, *zones;
    long figures;
} ReportOptions;

static bool report_workunit(const char *workunit_path, const char *result_path, const Page *page,
                            Error *error) {
    if (!page_spares(page, workunit_path, error) || !page_spares(page, result_path, error)) return false;
    Observation seen;
    page->survey->alone = &seen;
    bool done = observation_read(workunit_path, result_path, &seen, error) &&
                (survey_add(page->survey, seen.prepared.header, &seen.result, NULL, NULL, error) ||
                 FAIL_IN(error, "%s", input_file_name(result_path))) &&
                survey_sift(page->survey, error) && page_write(page, error);
    page->survey->alone = NULL;
    observation_free(&seen);
    return done;
}

// The last part of a path, and no more, as pages get passed around.
static const char *last_part(const char *path) {
    const char *part = path;
    for (const char *at = path; *at; at++)
        if (strchr(PATH_SEPARATORS, at[0]) && at[1] && !strchr(PATH_SEPARATORS, at[1])) part = at + 1;
    return part;
}

static bool is_result(const char *path) {
    return strcmp(path, "-") == 0 || name_stem_length(path, ".sah") < name_stem_length(path, "");
}

static bool report_operands(TextList operands, Page *page, Error *error) {
    const char *first = operands.items[0], *last = operands.items[operands.count - 1];
    if (operands.count == 2 && !is_folder(first) && !is_folder(last))
        return report_workunit(first, last, page, error);
    if (is_result(first) || is_result(last))
        return FAIL(error, ERROR_INPUT,
                    "%s is not a folder: give a workunit and its result, or a folder of results",
                    is_result(last) ? last : first);
    page->title = last_part(last);
    return page_spares(page, first, error) && page_spares(page, last, error) &&
           survey_read(page->survey, operands.items, operands.count, error) &&
           survey_sift(page->survey, error) && page_write(page, error);
}

static char *usual_output(TextList operands, Error *error) {
    const char *results = operands.items[operands.count - 1];
    if (operands.count == 1 || is_folder(results)) return allocate_text(error, "overview.html");
    const char *name = strcmp(results, "-") == 0 ? "result" : path_name(results);
    return allocate_text(error, "%.*s.html", (int)name_stem_length(name, ".sah"), name);
}

static ExitStatus report(const void *given, TextList operands, Error *error) {
    const ReportOptions *options = given;
    char *usual = usual_output(operands, error);
    Survey survey = {.complain = complain};
    Page page = {options->output ? options->output : usual, .survey = &survey,
                 .most_figures = (size_t)options->figures};
    bool done = usual && (!options->zones || zones_read(options->zones, &survey.zones, error)) &&
                report_operands(operands, &page, error);
    if (done && !options->output) {
        fputs("wrote ", stderr);
        text_print(stderr, usual);
        fputc('\n', stderr);
    }
    free(usual);
    return survey_end(&survey, done, error);
}

static const Option OPTIONS[] = {
    {"output", 'o', OPTION_TEXT, offsetof(ReportOptions, output), "PAGE",
     .help =
         "the file to write, or - for standard output (default: NAME.html for NAME.sah, or overview.html)"},
    {"figures", 0, OPTION_INTEGER, offsetof(ReportOptions, figures), "N",
     "draw the evidence for at most this many detections, each source's best first (default 120)", 0,
     MAX_SIGNALS},
    ZONES_OPTION(ReportOptions, zones),
    {0},
};

static const ReportOptions DEFAULTS = {.figures = USUAL_FIGURES};

const Command report_command = {
    .name = "report",
    .operands = "WORKUNIT RESULT | [WORKUNIT-DIR] RESULT-DIR | DATABASE",
    .fewest_operands = 1,
    .most_operands = 2,
    .summary = "write a web page that shows what was found",
    .description =
        "Writes one HTML file that needs no network: the short list of sources, a waterfall with their "
        "tracks "
        "and what was not searched, and a card of evidence for each. It shows one workunit, or gives an "
        "overview of a folder of results or of the assimilator's database. Where NAME.wu is in "
        "WORKUNIT-DIR, or else beside NAME.sah, the overview has evidence and refined spikes too. A bad "
        "file in a folder is named and left out, and the exit status is then 2.",
    .example = "starsift report observation.wu observation.sah -o page.html\n"
               "starsift report workunits/ results/ -o overview.html",
    .options = OPTIONS,
    .defaults = &DEFAULTS,
    .size = sizeof DEFAULTS,
    .run = report,
};
