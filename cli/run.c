// starsift run: from workunits to results.
#include "base/clock.h"
#include "base/os/process.h"
#include "base/output_file.h"
#include "cli/commands.h"
#include "cli/complain.h"
#include "cli/progress.h"
#include "cli/run/findings.h"
#include "cli/run/jobs.h"
#include "cli/screens.h"
#include "engine/batch.h"

typedef struct {
    const char *output, *shard;
    ScreenChoice screens;
    const char *checkpoint;
    double checkpoint_every;
    long max_signals; // 0 takes each workunit's
    bool profile;
} RunOptions;

typedef struct {
    const RunOptions *options;
    Jobs jobs;
    Progress progress;
} Run;

static void began(void *context, const Screens *screens) {
    Run *run = context;
    // Up to here there was nothing to save, and an interrupt simply ended the process.
    if (run->options->checkpoint) interrupts_catch();
    progress_hide(&run->progress);
    progress_start(&run->progress);
    print_screens(screens);
    progress_unhide(&run->progress);
}

static void searching(void *context, const Task *task, const Screen *screen) {
    Run *run = context;
    progress_resume(&run->progress, task->state.progress);
    progress_hide(&run->progress);
    print_start(task, screen);
    progress_unhide(&run->progress);
}

static void advanced(void *context, double share) {
    progress_advance(&((Run *)context)->progress, share);
}

static void print_success(const Run *run, const Task *task) {
    FILE *stream = run->jobs.fills_stdout ? stderr : stdout;
    print_findings(stream, task);
    if (run->options->profile) print_profile(stream, task);
    if (run->jobs.count > 1) fputc('\n', stream);
    fflush(stream);
    print_overflow(task);
    print_faults(task);
}

static void ended(void *context, const Task *task, TaskEnd end, const Error *error) {
    Run *run = context;
    if (task->screen_name[0])
        progress_end_workunit(&run->progress, 1 - task->state.progress);
    else
        progress_drop(&run->progress);
    progress_hide(&run->progress);
    if (end == TASK_SEARCHED) print_success(run, task);
    if (end == TASK_FAILED) complain(error);
    progress_unhide(&run->progress);
}

static bool until_interrupted(void *context) {
    (void)context;
    return !interrupt_has_come();
}

static BatchOptions batch_options(Run *run) {
    const RunOptions *options = run->options;
    return (BatchOptions){
        .screens = options->screens,
        .task = {.max_signals = (uint32_t)options->max_signals,
                 .checkpoint = options->checkpoint,
                 .checkpoint_seconds = options->checkpoint_every,
                 .profile = options->profile,
                 .stop_token.proceed = until_interrupted},
        .watcher = {began, searching, advanced, ended, run},
        .expected = run->jobs.count,
    };
}

// If it fails with an empty error, the workunits that failed have been named.
static bool search_all(Run *run, Error *error) {
    double started = wall_seconds();
    const Jobs *jobs = &run->jobs;
    run->progress = progress_for(jobs->count);
    BatchOptions options = batch_options(run);
    BatchRunner *batch = batch_start(&options, error);
    if (!batch) return false;
    // All results share a folder.
    if (jobs->count > 0 && !jobs->fills_stdout) output_file_sweep(jobs->items[0].output);
    for (const Job *job = jobs->items; job < jobs->items + jobs->count; job++)
        if (!batch_add(batch, (BatchItem){job->input, job->output, NULL, job->from_folder, run})) break;
    BatchTally tally;
    bool whole = batch_finish(batch, &tally, error);
    if (!exit_is_quick()) batch_destroy(batch);

    size_t failed = jobs->count - tally.searched - tally.already_done;
    progress_hide(&run->progress);
    if ((jobs->count != 1 || tally.already_done > 0) && (whole || tally.began))
        print_tally(tally.searched, tally.already_done, failed, wall_seconds() - started);
    progress_unhide(&run->progress);
    if (whole) error->message[0] = '\0';
    return failed == 0;
}

static ExitStatus run_workunits(const void *values, TextList operands, Error *error) {
    const RunOptions *options = values;
    Run run = {.options = options};
    Shard shard;
    bool done = screen_choice_check(&options->screens, error) && shard_parse(options->shard, &shard, error) &&
                jobs_list(operands, options->output, options->checkpoint, &run.jobs, error);
    if (done) jobs_keep_shard(&run.jobs, shard);
    done = done && search_all(&run, error);
    jobs_free(&run.jobs);
    return done ? EXIT_YES : EXIT_TROUBLE;
}

static const Option options[] = {
    {"output", 'o', OPTION_TEXT, offsetof(RunOptions, output), "FILE|DIR",
     .help = "where the results go; - is standard output (default: the current folder)"},
    SCREEN_OPTIONS(offsetof(RunOptions, screens)),
    {"shard", 0, OPTION_TEXT, offsetof(RunOptions, shard), "I/N",
     .help = "search only the Ith of N shares of the workunits, counted from 0"},
    {"checkpoint", 0, OPTION_TEXT, offsetof(RunOptions, checkpoint), "FILE",
     .help = "save the search here now and then, and on SIGINT or SIGTERM; go on from it if it is there"},
    {"checkpoint-every", 0, OPTION_NUMBER, offsetof(RunOptions, checkpoint_every), "SECONDS",
     "the time between saves", 0, 1e6},
    MAX_SIGNALS_OPTION(offsetof(RunOptions, max_signals)),
    {"profile", 0, OPTION_FLAG, offsetof(RunOptions, profile), NULL,
     .help = "print the time that each stage took"},
    {0},
};

static const RunOptions defaults = {.checkpoint_every = 60};

const Command run_command = {
    .name = "run",
    .operands = "WORKUNIT|DIR...",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "search workunits for signals, on a GPU or the CPU",
    .description =
        "Searches each workunit for spikes, autocorrelations, Gaussians, pulses, triplets and any tracks "
        "that "
        "it asks for, writes "
        "NAME.sah for NAME.wu, and prints what it found. A folder stands for its .wu and .wu.gz files, less "
        "those whose results are already there, so an interrupted batch goes on. A bad workunit is named "
        "and passed over, and the exit status is then 2.",
    .example = "starsift run observation.wu\nstarsift run workunits/ -o results/ --device all",
    .options = options,
    .defaults = &defaults,
    .size = sizeof defaults,
    .run = run_workunits,
};
