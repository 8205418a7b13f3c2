// starsift split: from recordings to workunits.
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/folder.h"
#include "base/memory.h"
#include "base/os/threads.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/complain.h"
#include "cli/progress.h"
#include "cli/split/task.h"
#include "engine/screens.h"

static const double LONG_SEARCH_SECONDS = 3600;

typedef struct {
    const char *output, *shard;
    bool dry_run;
    SplitFlags split;
} Flags;

typedef struct {
    const char *folder;
    bool has_folder;
    _Atomic uint64_t written;
    Progress progress;
} Writer;

static bool write_workunit(void *context, const Workunit *workunit, Error *error) {
    Writer *writer = context;
    char *path = allocate_text(error, "%s%s%s.wu", writer->folder, folder_separator(writer->folder),
                               workunit->header.name);
    OutputFile file;
    bool ok = path && output_file_open(&file, path, error);
    if (ok) workunit_print(file.stream, workunit, false);
    ok = ok && output_file_commit(&file, error);
    writer->written += ok;
    free(path);
    return ok;
}

static void note_progress(void *context, double share) {
    progress_advance(&((Writer *)context)->progress, share);
}

static void print_search_time(const Forecast *forecast) {
    Screens screens;
    Error ignored;
    if (!screens_open(&(ScreenChoice){.backend = BACKEND_CPU}, 1, &screens, &ignored)) return;
    double seconds = forecast_seconds(forecast, screens.items[0], (size_t)core_count());
    printf("Search     estimated at %s on this %s\n", duration_to_text(seconds).text, screens.items[0]->name);
    if (seconds > LONG_SEARCH_SECONDS)
        puts("           A GPU is far faster; --preset, --max-drift and --keep can leave less to do.");
    fflush(stdout);
    screens_close(&screens);
}

static void print_total(const Writer *writer) {
    uint64_t written = writer->written;
    printf("Wrote      %" PRIu64 " workunit%s to ", written, plural(written));
    text_print(stdout, writer->folder);
    PathList all = {0};
    Error ignored;
    if (folder_list(writer->folder, ".wu", &all, &ignored) && all.count > written)
        printf(", which also holds %" PRIu64 " from before", all.count - written);
    path_list_free(&all);
    putchar('\n');
}

static bool make_folder(Writer *writer, Error *error) {
    if (writer->has_folder) return true;
    char *inside = allocate_text(error, "%s%s", writer->folder, folder_separator(writer->folder));
    writer->has_folder = inside && folder_create(writer->folder, error);
    if (writer->has_folder) output_file_sweep(inside);
    free(inside);
    return writer->has_folder;
}

static bool write_workunits(SplitTask *task, Writer *writer, Error *error) {
    writer->progress = progress_for(1);
    progress_start(&writer->progress);
    SplitSink sink = {write_workunit, .advance = note_progress, .context = writer, .takes_in_parallel = true};
    bool ok = split_task_run(task, writer->folder, sink, error);
    progress_hide(&writer->progress);
    progress_unhide(&writer->progress);
    if (ok) split_task_print_outcome(task);
    return ok;
}

static bool split_one(const Flags *flags, const RecordingSource *source, Writer *writer, Error *error) {
    SplitTask task;
    bool ok = split_task_open(&flags->split, source, &task, error);
    split_task_print(&task);
    if (ok) print_search_time(&task.forecast);
    ok = ok && (flags->dry_run || (make_folder(writer, error) && write_workunits(&task, writer, error)));
    split_task_free(&task);
    return ok;
}

// It goes on past a recording that is at fault.
static ExitStatus split_all(const Flags *flags, const RecordingSources *sources) {
    Writer writer = {.folder = flags->output};
    size_t done = 0;
    for (size_t i = 0; i < sources->count; i++) {
        Error error;
        if (split_one(flags, &sources->items[i], &writer, &error))
            done++;
        else
            complain(&error);
    }
    if (done > 0 && !flags->dry_run) print_total(&writer);
    return done == sources->count ? EXIT_YES : EXIT_TROUBLE;
}

static ExitStatus run_split(const void *options, TextList paths, Error *error) {
    Flags flags = *(const Flags *)options;
    RecordingSources sources = {0};
    bool ok = (flags.output || flags.dry_run ||
               FAIL(error, ERROR_INPUT, "name a folder for the workunits with -o DIR")) &&
              shard_parse(flags.shard, &flags.split.shard, error) && split_flags_check(&flags.split, error) &&
              recording_sources_list(paths.items, paths.count, flags.split.name, &sources, error);
    ExitStatus status = ok ? split_all(&flags, &sources) : EXIT_TROUBLE;
    recording_sources_free(&sources);
    return status;
}

static const Option options[] = {
    {"output", 'o', OPTION_TEXT, offsetof(Flags, output), "DIR",
     .help = "the folder for the workunits, made if need be"},
    {"dry-run", 'n', OPTION_FLAG, offsetof(Flags, dry_run), NULL,
     .help = "print the count and the estimate, and write nothing"},
    SPLIT_OPTIONS(offsetof(Flags, split)),
    {"threads", 0, OPTION_INTEGER, offsetof(Flags, split.threads), "N",
     "how many threads to compute with (default: one for each core)", 1, MAX_THREADS},
    {"shard", 0, OPTION_TEXT, offsetof(Flags, shard), "I/N",
     .help = "make only the I-th of N parts of the subbands, counted from 0"},
    {0},
};

static const Flags defaults = {.split = SPLIT_DEFAULTS(PRESET_FULL)};

const Command split_command = {
    .name = "split",
    .operands = "RECORDING... -o DIR",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "cut recordings into workunits",
    .description =
        "Reads GUPPI RAW, VDIF, DADA, SigMF (either file of the pair, or the archive), I/Q WAV, or raw "
        "samples "
        "from a file or from standard input (-). Each channel and polarisation is cut into subbands of about "
        "10 kHz, and each of those into windows of time: DIR/NAME.WINDOW.SUBBAND.wu. The count and an "
        "estimate "
        "of the search's time are printed first. Flags supply what the recording does not tell, and overrule "
        "what it does. The default preset is full.",
    .example =
        "starsift split sky.cu8 --rate 2.4M --frequency 1420.4M --notch-steady --preset quick -o units",
    .options = options,
    .defaults = &defaults,
    .size = sizeof defaults,
    .run = run_split,
};
