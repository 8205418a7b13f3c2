#include "cli/run/batch.h"
#include "workunits/limits.h"

static const Option options[] = {
    {"output", 'o', OPTION_TEXT, offsetof(RunOptions, output), "FILE|DIR",
     .help = "where the results go; - is standard output (default: the current folder)"},
    SCREEN_OPTIONS(offsetof(RunOptions, screens)),
    {"checkpoint", 0, OPTION_TEXT, offsetof(RunOptions, checkpoint), "FILE",
     .help = "save the search here now and then, and on SIGINT or SIGTERM; go on from it if it is there"},
    {"checkpoint-every", 0, OPTION_NUMBER, offsetof(RunOptions, checkpoint_every), "SECONDS",
     "the time between saves", 0, 1e6},
    {"max-signals", 0, OPTION_INTEGER, offsetof(RunOptions, max_signals), "N",
     "stop a search at this many signals (default: the workunit's limit, usually 30)", 1, MAX_SIGNALS},
    {"profile", 0, OPTION_FLAG, offsetof(RunOptions, profile), NULL,
     .help = "print the time that each stage took"},
    {0},
};

static const RunOptions defaults = {.checkpoint_every = 60};

static ExitStatus run(const void *values, TextList operands, Error *error) {
    const RunOptions *given = values;
    if (!screen_choice_check(&given->screens, error)) return EXIT_TROUBLE;
    Jobs jobs;
    bool done =
        jobs_list(operands, given->output, given->checkpoint, &jobs, error) && batch_run(&jobs, given, error);
    jobs_free(&jobs);
    return done ? EXIT_YES : EXIT_TROUBLE;
}

const Command run_command = {
    .name = "run",
    .operands = "WORKUNIT|DIR...",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "search workunits for signals, on a GPU or the CPU",
    .description =
        "Searches each workunit for spikes, autocorrelations, Gaussians, pulses and triplets, writes "
        "NAME.sah for NAME.wu, and prints what it found. A folder stands for its .wu and .wu.gz files, less "
        "those whose results are already there, so an interrupted batch goes on. A bad workunit is named "
        "and passed over, and the exit status is then 2.",
    .example = "starsift run observation.wu\nstarsift run workunits/ -o results/ --device all",
    .options = options,
    .defaults = &defaults,
    .size = sizeof defaults,
    .run = run,
};
