// starsift split: from a recording to workunits.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/folder.h"
#include "base/input_file.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/complain.h"
#include "cli/progress.h"
#include "cli/split/forecast.h"
#include "recordings/splitter.h"
#include "recordings/steady_lines.h"
#include "workunits/limits.h"

typedef struct {
    const char *folder;
    uint64_t written;
    uint64_t samples_read, samples_in_all; // the latter is 0 for a pipe
    Progress progress;
} Writer;

static bool write_workunit(void *context, const Workunit *workunit, Error *error) {
    Writer *writer = context;
    char *path = allocate_text(error, "%s%s%s.wu", writer->folder, folder_separator(writer->folder),
                               workunit->header.name);
    bool ok = path && workunit_write(path, workunit, error);
    writer->written += ok;
    free(path);
    return ok;
}

static void note_progress(void *context, uint64_t samples_read) {
    Writer *writer = context;
    if (writer->samples_in_all)
        progress_advance(&writer->progress,
                         (double)(samples_read - writer->samples_read) / (double)writer->samples_in_all);
    writer->samples_read = samples_read;
}

static bool notch_steady_lines(SplitJob *job, const char *folder, Error *error) {
    Bands lines = {0};
    bool ok = find_steady_lines(&job->recording, &job->options, folder, &lines, error);
    if (ok) printf("Notched    %zu steady line%s\n", lines.count, plural(lines.count));
    for (size_t i = 0; ok && i < lines.count; i++) {
        printf("           --notch %.1f\n", lines.items[i].low_hz);
        ok = bands_add(&job->options.notches, lines.items[i], error);
    }
    free(lines.items);
    return ok;
}

static void print_outcome(const Writer *writer) {
    printf("Wrote      %" PRIu64 " workunit%s to ", writer->written, plural(writer->written));
    text_print(stdout, writer->folder);
    PathList all = {0};
    Error ignored;
    if (folder_list(writer->folder, ".wu", &all, &ignored) && all.count > writer->written)
        printf(", which also holds %" PRIu64 " from before", all.count - writer->written);
    path_list_free(&all);
    putchar('\n');
}

static bool write_workunits(const SplitJob *job, const char *path, const char *folder, Error *error) {
    const Recording *recording = &job->recording;
    Writer writer = {.folder = folder, .progress = progress_for(1)};
    for (size_t i = 0; i < recording->capture_count && !recording_is_piped(recording); i++)
        writer.samples_in_all += recording->captures[i].sample_count;
    progress_start(&writer.progress);
    SplitSink sink = {.take = write_workunit, .advance = note_progress, .context = &writer};
    bool ok = split_recording(recording, &job->options, folder, sink, error);
    progress_hide(&writer.progress);
    progress_unhide(&writer.progress);
    if (ok && writer.written == 0 && recording_is_piped(recording))
        return refuse_short_recording(job, writer.samples_read, error) ||
               FAIL_IN(error, "%s", input_file_name(path));
    if (ok) print_outcome(&writer);
    return ok;
}

static bool split(const SplitFlags *flags, const char *path, SplitJob *job, Error *error) {
    if (!flags->output && !flags->dry_run)
        return FAIL(error, ERROR_INPUT, "name a folder for the workunits with -o DIR");
    if (!split_job_open(flags, path, job, error)) return false;
    if (!forecast_split(job, error)) return FAIL_IN(error, "%s", input_file_name(path));
    if (job->recording.remark[0]) {
        Error remark;
        error_set(&remark, ERROR_INPUT, "%s: warning: %s", path, job->recording.remark);
        complain(&remark);
    }
    if (flags->dry_run) return true;
    return folder_create(flags->output, error) &&
           (!flags->notch_steady || notch_steady_lines(job, flags->output, error)) &&
           write_workunits(job, path, flags->output, error);
}

static ExitStatus run_split(const void *flags, TextList paths, Error *error) {
    SplitJob job = {0};
    bool ok = split(flags, paths.items[0], &job, error);
    split_job_free(&job);
    return ok ? EXIT_YES : EXIT_TROUBLE;
}

#define AT(field) offsetof(SplitFlags, field)

static const Option options[] = {
    {"output", 'o', OPTION_TEXT, AT(output), "DIR", .help = "the folder for the workunits, made if need be"},
    {"name", 0, OPTION_TEXT, AT(name), "NAME", .help = "how their names begin (default: as the recording's)"},
    {"dry-run", 'n', OPTION_FLAG, AT(dry_run), NULL,
     .help = "print the count and the estimate, and write nothing"},
    {"format", 0, OPTION_TEXT, AT(format), "TYPE",
     .help = "of raw samples: cu8, ci8, ci16, cf32 or any SigMF datatype"},
    {"rate", 0, OPTION_TEXT, AT(rate), "HZ", .help = "samples a second, such as 2400000 or 2.4M"},
    {"frequency", 0, OPTION_TEXT, AT(frequency), "HZ",
     .help = "the centre of the band; for real samples, its lower edge"},
    {"start", 0, OPTION_TEXT, AT(start), "UTC",
     .help = "the time of the first sample, such as 2026-03-01T22:15:00Z"},
    {"channel", 0, OPTION_INTEGER, AT(channel), "N", "which of several channels, counted from 0", 0, 65534},
    {"swap-iq", 0, OPTION_FLAG, AT(swap_iq), NULL,
     .help = "I and Q are swapped, so the spectrum is upside down"},
    {"ppm", 0, OPTION_NUMBER, AT(ppm), "PPM",
     "the tuner's error: positive if signals show below their true frequency", -1000, 1000},
    {"keep", 0, OPTION_LIST, AT(keep), "LOW:HIGH", .help = "search only these frequencies; may be repeated"},
    {"notch", 0, OPTION_LIST, AT(notches), "HZ|LOW:HIGH",
     .help = "remove a spur or a range; may be repeated"},
    {"notch-steady", 0, OPTION_FLAG, AT(notch_steady), NULL,
     .help = "find the lines that do not drift, and notch them"},
    {"keep-dc", 0, OPTION_FLAG, AT(keep_dc), NULL,
     .help = "turn off the DC removal at the centre of the band"},
    {"bits", 0, OPTION_CHOICE, AT(bits), "1|2|4|8", .help = "bits for each of I and Q (default: 2)"},
    {"samples", 0, OPTION_INTEGER, AT(samples), "N",
     "the most in a workunit, a power of two (default: 1048576)", MIN_SAMPLES, MAX_SAMPLES},
    {"ra", 0, OPTION_NUMBER, AT(ra), "HOURS", "the right ascension pointed at, at the start (default: 0)", 0,
     24},
    {"dec", 0, OPTION_NUMBER, AT(dec), "DEGREES", "the declination pointed at (default: 0)", -90, 90},
    {"drift-scan", 0, OPTION_NUMBER, AT(drift_scan), "DEGREES",
     "the sky drifted through a beam of this width (default: a fixed stare)", 0.01, 360},
    {"preset", 0, OPTION_CHOICE, AT(preset), "full|quick",
     .help = "quick searches to 10 Hz/s in coarser steps, for a fortieth of the work (default: full)"},
    {"max-drift", 0, OPTION_NUMBER, AT(max_drift), "HZ/S",
     "the fastest drift to search, either way (default: 100)", 0, 1e6},
    {"spike-threshold", 0, OPTION_NUMBER, AT(spike_threshold), "POWER",
     "in units of the mean noise power (default: 24)", 1, 1e9},
    {"set", 0, OPTION_LIST, AT(settings), "NAME=VALUE",
     .help = "another threshold or setting, such as pulse_thresh=22 or max_signals=100; may be repeated"},
    {0},
};

static const SplitFlags defaults = {
    .bits = 1, .samples = 1 << 20, .drift_scan = NAN, .max_drift = NAN, .spike_threshold = NAN};

const Command split_command = {
    .name = "split",
    .operands = "RECORDING -o DIR",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "cut a recording into workunits",
    .description =
        "Reads SigMF (either file of the pair, or the archive), I/Q WAV, or raw samples from a file or from "
        "standard input (-). The band is cut into subbands of about 10 kHz, and each into workunits that "
        "overlap in time: DIR/NAME.WINDOW.SUBBAND.wu. The count and an estimate of the search's time are "
        "printed first. Flags supply what the recording does not tell, and overrule what it does.",
    .example =
        "starsift split sky.cu8 --rate 2.4M --frequency 1420.4M --notch-steady --preset quick -o units",
    .options = options,
    .defaults = &defaults,
    .size = sizeof defaults,
    .run = run_split,
};
