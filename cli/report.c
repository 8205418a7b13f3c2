// starsift report: one HTML page for a workunit, or for a folder of results.
#include <stdlib.h>
#include <string.h>

#include "base/folder.h"
#include "base/input_file.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/complain.h"
#include "report/overview.h"

typedef struct {
    const char *output;
    long figures;
} ReportOptions;

static const Observation *lend_the_only_one(void *observation, size_t source, Error *error) {
    (void)source, (void)error;
    return observation;
}

static bool report_workunit(const char *workunit_path, const char *result_path, Page page, Error *error) {
    if (!page_spares(&page, workunit_path, error) || !page_spares(&page, result_path, error)) return false;
    Observation seen;
    Catalogue catalogue = {0};
    page.title = seen.workunit.header.name;
    page.catalogue = &catalogue;
    page.observe = lend_the_only_one;
    page.context = &seen;
    bool done = observation_read(workunit_path, result_path, &seen, error) &&
                (catalogue_add(&catalogue, seen.prepared.header, &seen.result, &seen.prepared, error) ||
                 FAIL_IN(error, "%s", input_file_name(result_path))) &&
                catalogue_sort(&catalogue, error) && page_write(&page, error);
    catalogue_free(&catalogue);
    observation_free(&seen);
    return done;
}

static bool report_operands(TextList operands, Page page, Error *error) {
    const char *workunits = operands.items[0], *results = operands.items[operands.count - 1];
    if (is_folder(workunits) && is_folder(results))
        return overview_write(operands.count == 2 ? workunits : NULL, results, page, complain, error);
    if (operands.count == 2 && !is_folder(workunits) && !is_folder(results))
        return report_workunit(workunits, results, page, error);
    return FAIL(error, ERROR_INPUT,
                "%s is not a folder: give a workunit and its result, or a folder of results",
                is_folder(results) ? workunits : results);
}

static char *usual_output(const char *results, Error *error) {
    if (is_folder(results)) return allocate_text(error, "overview.html");
    const char *name = strcmp(results, "-") == 0 ? "result" : path_name(results);
    return allocate_text(error, "%.*s.html", (int)name_stem_length(name, ".sah"), name);
}

static ExitStatus report(const void *given, TextList operands, Error *error) {
    const ReportOptions *options = given;
    char *usual = usual_output(operands.items[operands.count - 1], error);
    Page page = {.path = options->output ? options->output : usual, .most_figures = (size_t)options->figures};
    bool done = usual && report_operands(operands, page, error);
    if (done && !options->output) {
        fputs("wrote ", stderr);
        text_print(stderr, usual);
        fputc('\n', stderr);
    }
    free(usual);
    return done ? EXIT_YES : EXIT_TROUBLE;
}

static const Option OPTIONS[] = {
    {"output", 'o', OPTION_TEXT, offsetof(ReportOptions, output), "PAGE",
     .help =
         "the file to write, or - for standard output (default: NAME.html for NAME.sah, or overview.html)"},
    {"figures", 0, OPTION_INTEGER, offsetof(ReportOptions, figures), "N",
     "draw the evidence for at most this many detections, each signal's best first (default 120)", 0,
     MAX_SIGNALS},
    {0},
};

static const ReportOptions DEFAULTS = {.figures = 120};

const Command report_command = {
    .name = "report",
    .operands = "WORKUNIT RESULT | [WORKUNIT-DIR] RESULT-DIR",
    .fewest_operands = 1,
    .most_operands = 2,
    .summary = "write a web page that shows what was found",
    .description =
        "Writes one HTML file that needs no network: what was observed, a waterfall, every signal on a plot "
        "and in a table, its evidence, and how often noise alone gives as much. For a folder of results it "
        "writes an overview, with one signal's detections in many workunits merged. Where NAME.wu is in "
        "WORKUNIT-DIR, or else beside NAME.sah, the overview has evidence and refined spikes too. A bad "
        "result in a folder is named and left out, and the exit status is then 2.",
    .example = "starsift report observation.wu observation.sah -o page.html\n"
               "starsift report workunits/ results/ -o overview.html",
    .options = OPTIONS,
    .defaults = &DEFAULTS,
    .size = sizeof DEFAULTS,
    .run = report,
};
