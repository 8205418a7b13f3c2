// starsift compare: do two results agree?
#include <stdio.h>

#include "base/input_file.h"
#include "base/text.h"
#include "cli/command.h"
#include "validator/compare.h"

static void print_tally(const char *name, Tally first, Tally second) {
    if (first.claimed + second.claimed == 0) return;
    printf("%-9s %8zu %8zu %9zu %8zu\n", name, first.claimed, first.matched, second.claimed, second.matched);
}

static void print_tallies(const Side sides[2]) {
    printf("\n%-9s %8s %8s %9s %8s\n", "", "first", "matched", "second", "matched");
    for (SignalKind kind = 0; kind < SIGNAL_KINDS; kind++)
        print_tally(signal_kind_name(kind), sides[0].reported[kind], sides[1].reported[kind]);
    print_tally("bests", sides[0].bests, sides[1].bests);
}

static void print_miss(const Miss *miss) {
    printf("  %s\n", claim_text(miss->claim).text);
    if (!miss->nearest.signal) {
        puts("    the other result has none of this kind");
        return;
    }
    const Rule *rule = miss->gap.rule;
    printf("    nearest: %s\n    %s is %.14g here and %.14g there\n", claim_text(miss->nearest).text,
           rule->name, ruled_value(rule, miss->claim.signal), ruled_value(rule, miss->nearest.signal));
}

static void print_misses(const char *path, const Side *side) {
    if (side->miss_count == 0) return;
    fputs("\nUnmatched in ", stdout);
    text_print(stdout, input_file_name(path));
    puts(":");
    for (size_t i = 0; i < side->miss_count; i++) print_miss(&side->misses[i]);
}

static void print_comparison(TextList paths, const Comparison *comparison) {
    fputs(similarity_name(comparison->similarity), stdout);
    if (!comparison->comparable) {
        fputs(": ", stdout);
        text_print(stdout, comparison->obstacle.message);
        putchar('\n');
        return;
    }
    Gap worst = comparison->worst;
    if (worst.rule) printf(", Q = %.2f%%", 100 * (1 - worst.size));
    if (worst.rule && worst.size > 0) printf(" (the widest matched gap is in %s)", worst.rule->name);
    putchar('\n');
    print_tallies(comparison->sides);
    for (int side = 0; side < 2; side++) print_misses(paths.items[side], &comparison->sides[side]);
}

static ExitStatus run_compare(const void *options, TextList paths, Error *error) {
    (void)options;
    ResultFile first = {0}, second = {0};
    Comparison comparison = {0};
    ExitStatus status = EXIT_TROUBLE;
    if (result_file_read(paths.items[0], &first, error) && result_file_read(paths.items[1], &second, error)) {
        if (compare_results(&first, &second, &comparison, error)) {
            print_comparison(paths, &comparison);
            status = comparison.similarity == STRONGLY_SIMILAR ? EXIT_YES : EXIT_NO;
        } else {
            error_prefix(error, "%s and %s", paths.items[0], paths.items[1]);
        }
    }
    comparison_free(&comparison);
    result_file_free(&first);
    result_file_free(&second);
    return status;
}

const Command compare_command = {
    .name = "compare",
    .operands = "RESULT RESULT",
    .fewest_operands = 2,
    .most_operands = 2,
    .summary = "say whether two results agree",
    .description =
        "Two results are strongly similar if every signal and best of each has a match in the other, weakly "
        "similar if at least half have, and otherwise different. Q is 100% less the widest matched gap, as "
        "a share of its tolerance. Each unmatched signal is listed with its nearest miss and the field at "
        "fault. The exit status is 0 only if they are strongly similar.",
    .example = "starsift compare ours.sah theirs.sah.gz",
    .run = run_compare,
};
