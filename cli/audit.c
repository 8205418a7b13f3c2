// starsift audit: is every signal of a result really in the samples?
#include <math.h>
#include <stdio.h>

#include "base/input_file.h"
#include "base/os/process.h"
#include "base/text.h"
#include "cli/command.h"
#include "validator/audit.h"
#include "validator/claim.h"
#include "validator/omissions.h"

typedef struct {
    long spot, seed;
    bool unlimited;
} AuditOptions;

enum { RANDOM_SEED = -1 };

static void print_findings(const Findings *findings) {
    for (size_t i = 0; i < findings->count && i < MOST_EXPLAINED; i++) {
        fputs("  ", stdout);
        text_print(stdout, findings->reasons[i].message);
        putchar('\n');
    }
    if (findings->count > MOST_EXPLAINED) printf("  and %zu more\n", findings->count - MOST_EXPLAINED);
}

// A result's author must not know beforehand which pairs will be drawn.
static bool choose_seed(const AuditOptions *options, uint32_t *seed, Error *error) {
    uint64_t unforeseen = 0;
    if (options->seed == RANDOM_SEED && !random_seed(&unforeseen, error)) return false;
    *seed = options->seed == RANDOM_SEED ? (uint32_t)(unforeseen % INT32_MAX) : (uint32_t)options->seed;
    return true;
}

static ExitStatus audit(const AuditOptions *options, const Prepared *prepared, const ResultFile *file,
                        Error *error) {
    Findings findings;
    if (!audit_result(prepared, file, options->unlimited ? INFINITY : USUAL_AUDIT_READS, &findings, error))
        return EXIT_TROUBLE;
    if (findings.count) {
        Error version;
        if (may_be_of_another_version(&file->result, &version))
            printf("failed: %s; a search of version 8 differs from it thus\n", version.message);
        else
            puts("failed: the samples do not bear this result out");
        print_findings(&findings);
        return EXIT_NO;
    }

    const Result *result = &file->result;
    Draw draw = {.pairs = (size_t)options->spot};
    if (options->spot && !(choose_seed(options, &draw.seed, error) &&
                           find_omissions(prepared, result, &draw, &findings, error)))
        return EXIT_TROUBLE;
    printf("%s: every claim is in the samples (signals: %zu, bests: %zu)\n",
           findings.count ? "failed" : "passed", result->count, claim_count(result) - result->count);
    if (options->spot)
        printf("%s is missing from %zu of the %zu pairs (--seed %u)\n",
               findings.count ? "but something" : "nothing", draw.pairs, prepared->plan.pair_count,
               draw.seed);
    print_findings(&findings);
    return findings.count ? EXIT_NO : EXIT_YES;
}

static ExitStatus run_audit(const void *options, TextList paths, Error *error) {
    Workunit workunit;
    if (!workunit_read(paths.items[0], &workunit, error)) return EXIT_TROUBLE;
    ResultFile file;
    Prepared prepared = {0};
    ExitStatus status = EXIT_TROUBLE;
    if (result_file_read(paths.items[1], &file, error)) {
        bool ready = prepare_workunit(&workunit, &prepared, error);
        if (ready) status = audit(options, &prepared, &file, error);
        if (status == EXIT_TROUBLE) error_prefix(error, "%s", input_file_name(paths.items[ready ? 1 : 0]));
    }
    prepared_free(&prepared);
    result_file_free(&file);
    workunit_free(&workunit);
    return status;
}

static const Option OPTIONS[] = {
    {"spot", 0, OPTION_INTEGER, offsetof(AuditOptions, spot), "N",
     "also search N random pairs of drift rate and FFT length for signals that were left out", 1, MAX_PAIRS},
    {"seed", 0, OPTION_INTEGER, offsetof(AuditOptions, seed), "N",
     "draw the same pairs as an earlier --spot did", 0, UINT32_MAX},
    {"unlimited", 0, OPTION_FLAG, offsetof(AuditOptions, unlimited), NULL,
     .help = "audit even thousands of signals, however long it takes"},
    {0},
};

const Command audit_command = {
    .name = "audit",
    .operands = "WORKUNIT RESULT",
    .fewest_operands = 2,
    .most_operands = 2,
    .summary = "recompute a result's signals from the samples",
    .description =
        "Recomputes every signal and best of a result from the workunit's samples, and checks that the "
        "search has such a place. The exit status is 0 only if all are really there; each that is not is "
        "listed with the reason. An audit cannot prove that nothing was left out, but --spot looks for "
        "that.",
    .example = "starsift audit sky.wu sky.sah --spot 20",
    .options = OPTIONS,
    .defaults = &(const AuditOptions){.seed = RANDOM_SEED},
    .size = sizeof(AuditOptions),
    .run = run_audit,
};
