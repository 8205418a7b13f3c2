// starsift inspect: workunits' plans, or results' signals.
#include <stdlib.h>

#include "base/folder.h"
#include "cli/command.h"
#include "cli/complain.h"
#include "cli/inspect/annotations.h"
#include "cli/inspect/listings.h"
#include "workunits/document.h"

enum { FORMAT_SIGMF = RECORDS_CSV + 1 };

typedef struct {
    int format; // a RecordFormat, or FORMAT_SIGMF
} InspectOptions;

typedef struct {
    Listing listing;
    bool annotating; // instead of listing
    Annotations annotations;
    DocumentKind kind; // the first file's, which the others must share
    bool trouble;
} Inspection;

static bool inspect_workunit(Listing *listing, const char *path, const Bytes *text, Error *error) {
    Workunit workunit;
    bool done =
        workunit_from_text(text, &workunit, error) && list_workunit(listing, path, &workunit.header, error);
    workunit_free(&workunit);
    return done;
}

static bool inspect_result(Inspection *inspection, const char *path, const Bytes *text, Error *error) {
    Header header;
    Result result;
    if (!result_from_text(text, &header, &result, error)) return false;
    bool done = true;
    if (inspection->annotating)
        done = annotations_add(&inspection->annotations, &header, &result, error);
    else
        list_result(&inspection->listing, path, &header, &result);
    header_free(&header);
    result_free(&result);
    return done;
}

static bool inspect_text(Inspection *inspection, const char *path, const Bytes *text, Error *error) {
    if (inspection->annotating) return inspect_result(inspection, path, text, error);
    Listing *listing = &inspection->listing;
    DocumentKind kind;
    if (!document_identify(text, &kind, error)) return false;
    if (listing->files > 0 && kind != inspection->kind)
        return FAIL(error, ERROR_INPUT, "workunits and results do not fit one table; inspect them apart");
    inspection->kind = kind;
    bool listed = kind == DOCUMENT_RESULT ? inspect_result(inspection, path, text, error)
                                          : inspect_workunit(listing, path, text, error);
    listing->files += listed;
    return listed;
}

static void go_past(Inspection *inspection, const Error *error) {
    complain(error);
    inspection->trouble = true;
}

static void inspect_file(Inspection *inspection, const char *path) {
    Error error;
    Bytes text;
    if (!input_file_read_text(path, MAX_FILE_BYTES, &text, &error)) {
        go_past(inspection, &error);
    } else if (!inspect_text(inspection, path, &text, &error)) {
        error_prefix(&error, "%s", input_file_name(path));
        go_past(inspection, &error);
    }
    free(text.data);
}

static bool list_results_or_workunits(const char *folder, PathList *files, Error *error) {
    if (!folder_list(folder, ".sah", files, error)) return false;
    if (files->count > 0) return true;
    path_list_free(files);
    if (!folder_list(folder, ".wu", files, error)) return false;
    return files->count > 0 || FAIL(error, ERROR_INPUT, "%s: there are no .sah or .wu files in it", folder);
}

static void inspect_folder(Inspection *inspection, const char *folder) {
    Error error;
    PathList files;
    if (!list_results_or_workunits(folder, &files, &error)) go_past(inspection, &error);
    for (size_t i = 0; i < files.count; i++) inspect_file(inspection, files.paths[i]);
    path_list_free(&files);
}

static ExitStatus inspect(const void *given, TextList operands, Error *error) {
    const InspectOptions *options = given;
    Inspection inspection = {
        .listing = {.records = {.stream = stdout, .format = (RecordFormat)options->format},
                    .many = operands.count > 1 || is_folder(operands.items[0])},
        .annotating = options->format == FORMAT_SIGMF};
    for (size_t i = 0; i < operands.count; i++)
        (is_folder(operands.items[i]) ? inspect_folder : inspect_file)(&inspection, operands.items[i]);
    if (inspection.listing.files > 0) records_end(&inspection.listing.records);
    if (!annotations_finish(&inspection.annotations, stdout, error)) return EXIT_TROUBLE;
    *error = (Error){0}; // each has been told
    return inspection.trouble ? EXIT_TROUBLE : EXIT_YES;
}

static const Option OPTIONS[] = {
    {"format", 0, OPTION_CHOICE, offsetof(InspectOptions, format), "text|json|csv|sigmf",
     .help = "text is rounded for reading; json and csv have every field in full; sigmf annotates the "
             "recording that was split"},
    {0},
};

static const InspectOptions DEFAULTS = {RECORDS_TEXT};

const Command inspect_command = {
    .name = "inspect",
    .operands = "FILE...",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "show a workunit's header, plan and cost, or a result's signals",
    .description =
        "For workunits, shows what was observed, the settings, the plan and the arithmetic that it takes. "
        "For results, shows one table of all their signals, with units and UTC times. A folder stands for "
        "its results, or if it has none for its workunits, and - for standard input. A file that cannot be "
        "read is named, and the others are still shown.",
    .example = "starsift inspect results/ --format csv > signals.csv",
    .options = OPTIONS,
    .defaults = &DEFAULTS,
    .size = sizeof DEFAULTS,
    .run = inspect,
};
