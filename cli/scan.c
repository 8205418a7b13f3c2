// starsift scan: from recordings to a short list, by way of split, run, candidates and report.
#include "cli/scan/scan.h"

#include <stdlib.h>

#include "base/memory.h"
#include "cli/arguments.h"
#include "cli/candidates.h"
#include "cli/screens.h"

// A mistake should show now, and not after hours.
static bool check_options(ScanOptions *options, Error *error) {
    if (!options->output) return FAIL(error, ERROR_INPUT, "name a folder for the outcome with -o DIR");
    options->split.threads = options->screens.threads;
    Zones zones = {0};
    bool sound = shard_parse(options->shard, &options->split.shard, error) &&
                 split_flags_check(&options->split, error) && screen_choice_check(&options->screens, error) &&
                 (!options->zones || zones_read(options->zones, &zones, error));
    zones_free(&zones);
    return sound;
}

static void free_split_task(SplitTask *task) {
    if (task) split_task_free(task);
    free(task);
}

// All are looked at before any is searched, for one estimate of the whole.
static bool look_at(ScanInput *input, Error *error) {
    SplitTask *task = allocate(1, sizeof *task, error);
    if (!task) return false;
    input->is_usable = split_task_open(&input->run->options.split, input->source, task, error);
    split_task_print(task);
    input->forecast = task->forecast;
    snprintf(input->stem, sizeof input->stem, "%s.", task->source.name);
    snprintf(input->recording, sizeof input->recording, "%s", task->recording.name);
    if (input->is_usable && recording_is_piped(&task->recording))
        input->pipe = task;
    else
        free_split_task(task);
    return input->is_usable;
}

static bool look_at_inputs(ScanRun *run, const RecordingSources *sources, Error *error) {
    run->inputs = allocate(sources->count, sizeof *run->inputs, error);
    if (!run->inputs) return false;
    run->input_count = sources->count;
    bool any_usable = false;
    for (size_t i = 0; i < sources->count; i++) {
        run->inputs[i] = (ScanInput){.run = run, .source = &sources->items[i]};
        any_usable |= look_at(&run->inputs[i], error);
        if (!run->inputs[i].is_usable) scan_complain(run, error);
    }
    error->message[0] = '\0';
    return any_usable;
}

static uint32_t digest_of(const ScanRun *run) {
    static const Option shaping[] = {
        SPLIT_OPTIONS(offsetof(ScanOptions, split)),
        {"max-signals", .type = OPTION_INTEGER, .offset = offsetof(ScanOptions, max_signals)},
        {0},
    };
    uint32_t digest = options_digest(shaping, &run->options);
    for (size_t i = 0; i < run->input_count; i++) digest = digest_text(digest, run->inputs[i].source->name);
    return digest;
}

static bool scan(ScanRun *run, Error *error) {
    const ScanOptions *options = &run->options;
    ShardPlace place = {options->output, options->split.shard, digest_of(run)};
    inventory_withdraw(place);
    bool is_whole;
    if (!scan_folder_open(&run->folder, options->output, options->keep_workunits, error) ||
        !scan_search(run, error) || !inventory_gather(&run->inventory, place, &is_whole, error))
        return false;
    if (!is_whole)
        fprintf(stderr, "Shard %s is done; the last to finish writes the short list\n", options->shard);
    bool has_nothing = run->had_trouble && run->inventory.workunits.count == 0;
    return !is_whole || has_nothing || scan_conclude(run, error);
}

static ExitStatus run_scan(const void *options, TextList paths, Error *error) {
    ScanRun run = {.options = *(const ScanOptions *)options};
    pace_init(&run.pace);
    RecordingSources sources = {0};
    bool done = check_options(&run.options, error) &&
                recording_sources_list(paths.items, paths.count, run.options.split.name, &sources, error) &&
                look_at_inputs(&run, &sources, error) && scan(&run, error);
    if (done) error->message[0] = '\0';
    for (size_t i = 0; i < run.input_count; i++) free_split_task(run.inputs[i].pipe);
    free(run.inputs);
    inventory_free(&run.inventory);
    scan_folder_close(&run.folder);
    recording_sources_free(&sources);
    return done && !run.had_trouble ? EXIT_YES : EXIT_TROUBLE;
}

static const Option options[] = {
    {"output", 'o', OPTION_TEXT, offsetof(ScanOptions, output), "DIR",
     .help = "the folder for the short list, the report and the results, made if need be"},
    ZONES_OPTION(ScanOptions, zones),
    {"keep-workunits", 0, OPTION_FLAG, offsetof(ScanOptions, keep_workunits), NULL,
     .help = "keep every workunit, and not only those that the evidence needs"},
    {"shard", 0, OPTION_TEXT, offsetof(ScanOptions, shard), "I/N",
     .help = "do only the Ith of N shares, counted from 0; the last to finish writes the short list"},
    SPLIT_OPTIONS(offsetof(ScanOptions, split)),
    SCREEN_OPTIONS(offsetof(ScanOptions, screens)),
    MAX_SIGNALS_OPTION(offsetof(ScanOptions, max_signals)),
    {0},
};

static const ScanOptions defaults = {.split = SPLIT_DEFAULTS(PRESET_TRACKS)};

const Command scan_command = {
    .name = "scan",
    .operands = "RECORDING... -o DIR",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "search recordings, and list the sources that are worth a look",
    .description =
        "Does the work of split, run, candidates and report. It prints the short list, and leaves "
        "DIR/candidates.csv, DIR/report.html, every result in DIR/results, and in DIR/workunits the samples "
        "that the evidence needs. Unless told otherwise it looks for faint lasting tones that drift by up to "
        "4 Hz/s. It can be stopped, and the same command goes on from the results that are there. A bad "
        "file is named and passed over, and the exit status is then 2.",
    .example = "starsift scan sky.cu8 --rate 2.4M --frequency 1420.4M -o sky\n"
               "starsift scan cadence/*.raw --zones interference.txt -o night",
    .options = options,
    .defaults = &defaults,
    .size = sizeof defaults,
    .run = run_scan,
};
