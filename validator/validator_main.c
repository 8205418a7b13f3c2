// starsift-validator: what BOINC's script_validator calls.
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/os/process.h"
#include "config.h"
#include "validator/audit.h"
#include "validator/compare.h"
#include "validator/plausible.h"
#include "validator/uploads.h"

// BOINC takes every other status for "invalid", so our own troubles must all be TRY_AGAIN.
typedef enum { VALID = 0, INVALID = 1, TRY_AGAIN = 3 } Verdict;

static const char USAGE[] =
    "usage: starsift-validator [--workunits DIR] RESULT   is it whole, possible and really in the samples?\n"
    "       starsift-validator RESULT RESULT              are they strongly similar?\n"
    "\n"
    "  --workunits DIR   audit against the workunit in DIR or one of its folders\n"
    "                    (default: $STARSIFT_WORKUNITS; with neither, there is no audit)\n"
    "\n"
    "Exit status: 0 yes, 1 no, 3 try again later.\n"
    "\n"
    "Example:\n"
    "  starsift-validator --workunits download/ upload/2f/sky_0_r417_0\n";

// The header has been held against the workunit's, and the count against the header, so the workunit's own
// max_signals bounds the work.
static bool passes_audit(const Workunit *workunit, const ResultFile *file, Error *error) {
    Prepared prepared;
    if (!prepare_workunit(workunit, &prepared, error)) {
        error->kind = ERROR_SYSTEM;
        return FAIL_IN(error, "its workunit");
    }
    Findings findings;
    bool done = audit_result(&prepared, file, INFINITY, &findings, error);
    prepared_free(&prepared);
    if (done && findings.count) *error = findings.reasons[0];
    return done && findings.count == 0;
}

static bool check_contents(const char *path, const ResultFile *file, const char *folder, Error *error) {
    if (!result_is_plausible(file, error)) return false;
    if (!folder || !*folder) return true;
    Workunit workunit;
    if (!read_workunit_of(path, file->header.name, folder, &workunit, error)) return false;
    bool valid = passes_audit(&workunit, file, error);
    workunit_free(&workunit);
    return valid;
}

// Trying again will not bring back a lost upload, and meanwhile holds up the job's other results.
static bool read_upload(const char *path, ResultFile *file, Error *error) {
    if (result_file_read(path, file, error)) return true;
    if (error->kind == ERROR_SYSTEM && upload_is_lost(path)) error->kind = ERROR_INPUT;
    return false;
}

static bool check_one(const char *path, const char *folder, Error *error) {
    ResultFile file;
    bool read = read_upload(path, &file, error);
    bool valid = read && (check_contents(path, &file, folder, error) || FAIL_IN(error, "%s", path));
    Error version;
    if (read && !valid && error->kind == ERROR_INPUT && may_be_of_another_version(&file.result, &version))
        error_advise(error, "%s", version.message);
    result_file_free(&file);
    return valid;
}

static bool are_strongly_similar(const ResultFile *a, const ResultFile *b, Error *error) {
    Comparison comparison;
    bool done = compare_results(a, b, &comparison, error);
    bool similar = done && comparison.similarity == STRONGLY_SIMILAR;
    if (done && !comparison.comparable)
        *error = comparison.obstacle;
    else if (done && !similar)
        error_set(error, ERROR_INPUT, "they are %s, with %zu and %zu unmatched",
                  similarity_name(comparison.similarity), comparison.sides[0].miss_count,
                  comparison.sides[1].miss_count);
    comparison_free(&comparison);
    return similar;
}

// Both are read whatever happens, so that the verdict does not depend on their order.
static bool check_two(const char *first, const char *second, Error *error) {
    ResultFile a, b;
    Error second_error;
    bool read_a = read_upload(first, &a, error), read_b = read_upload(second, &b, &second_error);
    if (!read_b && (read_a || second_error.kind != ERROR_INPUT)) *error = second_error;
    bool similar = read_a && read_b &&
                   (are_strongly_similar(&a, &b, error) || FAIL_IN(error, "%s and %s", first, second));
    result_file_free(&a);
    result_file_free(&b);
    return similar;
}

int main(int count, char **words) {
    static const struct option options[] = {
        {"workunits", required_argument, NULL, 'w'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    process_start();
    const char *folder = getenv("STARSIFT_WORKUNITS");
    for (int option; (option = getopt_long(count, words, "h", options, NULL)) != -1;) {
        if (option == '?') return TRY_AGAIN;
        if (option != 'w')
            return fputs(option == 'h' ? USAGE : "starsift-validator " VERSION "\n", stdout) < 0;
        folder = optarg;
    }
    char **paths = words + optind;
    int path_count = count - optind;
    if (path_count != 1 && path_count != 2) {
        fputs(USAGE, stderr);
        return TRY_AGAIN;
    }

    Error error;
    if (path_count == 1 ? check_one(paths[0], folder, &error) : check_two(paths[0], paths[1], &error))
        return VALID;
    bool refused = error.kind == ERROR_INPUT;
    fprintf(stderr, "starsift-validator: %s: %s\n", refused ? "refused" : "try again", error.message);
    return refused ? INVALID : TRY_AGAIN;
}
