#include <math.h>

#include "cli/bench/sections.h"
#include "cli/commands.h"
#include "cli/screens.h"
#include "config.h"
#include "workunits/limits.h"

enum { FORMAT_TEXT, FORMAT_JSON };
enum { PART_ALL, PART_POWERS, PART_SLICES, PART_WORKUNITS, PART_TRACKS };

// A production workunit's range on a GPU, and on the CPU as much as takes about a minute.
static const double GPU_DRIFT_LIMIT = 100, CPU_DRIFT_LIMIT = 2;

typedef struct {
    ScreenChoice screen;
    int format, part;
    long log_samples;
    double drift_limit;
} BenchOptions;

static bool wants(const BenchOptions *options, int part, const char *what) {
    if (options->part != PART_ALL && options->part != part) return false;
    fprintf(stderr, "Checking and timing %s\n", what);
    return true;
}

static bool measure(const BenchOptions *options, const Screens *screens, json_t *sheet, Error *error) {
    Screen *screen = screens->items[0];
    bool on_cuda = screens->backend == BACKEND_CUDA;
    if (!on_cuda && (options->part == PART_POWERS || options->part == PART_SLICES))
        return FAIL(error, ERROR_INPUT,
                    "only --part workunits and tracks can be timed without a GPU that runs CUDA");
    Ceilings ceilings = {0};
    WorkunitBench bench = {screen, 1U << options->log_samples, options->drift_limit,
                           on_cuda ? &ceilings : NULL};
    if (isnan(bench.drift_limit)) bench.drift_limit = screen->on_gpu ? GPU_DRIFT_LIMIT : CPU_DRIFT_LIMIT;
    if (!sheet_add(sheet, "starsift_bench", error, "{ss ss si sf}", "version", PACKAGE_VERSION, "device",
                   screen->name, "samples", (int)bench.sample_count, "drift_limit_Hz/s", bench.drift_limit))
        return false;
    if (on_cuda) {
        if (!bench_ceilings(screen->gpu, &ceilings, sheet, error)) return false;
        ceilings.fused = !options->screen.portable;
        if (wants(options, PART_POWERS, "power spectra") && !bench_powers(screen->gpu, sheet, error))
            return false;
        if (wants(options, PART_SLICES, "slice sizes") && !bench_slices(screen->gpu, &ceilings, sheet, error))
            return false;
    }
    return (!wants(options, PART_WORKUNITS, "whole workunits") || bench_workunits(&bench, sheet, error)) &&
           (!wants(options, PART_TRACKS, "tracks") || bench_tracks(&bench, sheet, error));
}

static ExitStatus run_bench(const void *parsed, TextList operands, Error *error) {
    (void)operands;
    const BenchOptions *options = parsed;
    Screens screens;
    if (!screens_open(&options->screen, 1, &screens, error)) return EXIT_TROUBLE;
    if (screens.fell_back) fprintf(stderr, "Timing the CPU, as %s\n", screens.why_no_gpu.message);
    json_t *sheet = json_object();
    bool measured = measure(options, &screens, sheet, error);
    if (measured && options->format == FORMAT_TEXT) sheet_print_text(sheet, stdout);
    if (measured && options->format == FORMAT_JSON) {
        json_dumpf(sheet, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(4));
        putchar('\n');
    }
    json_decref(sheet);
    screens_close(&screens);
    return measured ? EXIT_YES : EXIT_TROUBLE;
}

static const Option OPTIONS[] = {
    SCREEN_OPTIONS(offsetof(BenchOptions, screen)),
    {"format", 0, OPTION_CHOICE, offsetof(BenchOptions, format), "text|json",
     .help = "how to print the figures"},
    {"part", 0, OPTION_CHOICE, offsetof(BenchOptions, part), "all|powers|slices|workunits|tracks",
     .help = "what to time"},
    {"log-samples", 0, OPTION_INTEGER, offsetof(BenchOptions, log_samples), "N",
     "the workunits have 2^N samples", 15, 24},
    {"drift-limit", 0, OPTION_NUMBER, offsetof(BenchOptions, drift_limit), "HZ/S",
     "their widest drift rate (default: 100 on a GPU, 2 on the CPU)", 0, 1000},
    {0},
};

const Command bench_command = {
    .name = "bench",
    .operands = "",
    .summary = "check and time this machine",
    .description =
        "Times whole synthetic workunits by stage, and the track search. With CUDA each stage is held "
        "against the "
        "ceilings that it measures, and on the CPU the whole against FFTW doing only the transforms, if "
        "starsift-yardstick is installed. With CUDA it also times the power, sum and peak kernel beside a "
        "straightforward one, and the FFT pipeline in slices of each size, fused, and shared among drift "
        "rates. "
        "Each thing is checked before it is timed. Of several devices, the first is timed.",
    .example = "starsift bench\nstarsift bench --backend cpu --threads 1 --format json",
    .options = OPTIONS,
    .defaults = &(BenchOptions){.log_samples = 20, .drift_limit = NAN},
    .size = sizeof(BenchOptions),
    .run = run_bench,
};
