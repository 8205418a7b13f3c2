// starsift synth: a workunit of seeded noise with signals in it.
#include "workunits/synth.h"

#include <stdlib.h>
#include <string.h>

#include "base/folder.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/injection_text.h"
#include "client/plan.h"
#include "workunits/header_compose.h"
#include "workunits/limits.h"

typedef struct {
    const char *output, *name;
    long seed, samples;
    int depth, encoding;
    double angle_range, drift_limit, fine_drift_limit, coherence;
    TextList settings, signals[INJECTION_KINDS];
    bool gzip, tracks, only_tracks;
} SynthOptions;

static bool make_header(const SynthOptions *options, Workunit *workunit, Error *error) {
    if (options->samples & (options->samples - 1))
        return FAIL(error, ERROR_INPUT, "--samples is %ld, but must be a power of two", options->samples);
    if (!synth_begin(workunit, (uint32_t)options->samples, options->angle_range, options->drift_limit, error))
        return false;
    Header *header = &workunit->header;
    header->bits_per_sample = 2U << options->depth;
    snprintf(header->name, sizeof header->name, "synthetic-%ld", options->seed);
    if (options->name &&
        snprintf(header->name, sizeof header->name, "%s", options->name) >= (int)sizeof header->name)
        return FAIL(error, ERROR_INPUT, "--name is longer than the limit of %zu bytes",
                    sizeof header->name - 1);
    if (options->tracks || options->only_tracks)
        settings_add_tracks(&header->settings, options->drift_limit, options->coherence,
                            options->only_tracks);
    else if (options->coherence > 0)
        return FAIL(error, ERROR_INPUT, "--coherence needs --tracks or --only-tracks");
    for (size_t i = 0; i < options->settings.count; i++)
        if (!header_assign(header, options->settings.items[i], error)) return FAIL_IN(error, "--set");
    // Again, because the ranges name FFT lengths, which --set may have changed.
    double fine =
        options->fine_drift_limit >= 0 ? options->fine_drift_limit : header->settings.chirps->chirp_limit;
    return header_limit_drift(header, fine, options->drift_limit, error) && header_check(header, error);
}

static bool can_be_searched(const Header *header, Error *error) {
    Plan plan;
    bool can = plan_create(header, &plan, error);
    if (can) plan_free(&plan);
    return can;
}

static bool make_payload(const SynthOptions *options, Workunit *workunit, Error *error) {
    size_t count = 0;
    for (InjectionKind kind = 0; kind < INJECTION_KINDS; kind++) count += options->signals[kind].count;
    Injection *injections = allocate(count, sizeof *injections, error), *next = injections;
    bool done = injections != NULL;
    for (InjectionKind kind = 0; kind < INJECTION_KINDS; kind++)
        for (size_t i = 0; done && i < options->signals[kind].count; i++)
            done =
                injection_from_text(kind, options->signals[kind].items[i], &workunit->header, next++, error);
    done = done && synth_finish(workunit, (uint64_t)options->seed, injections, count, error);
    free(injections);
    return done;
}

static ExitStatus synth(const void *given, TextList operands, Error *error) {
    (void)operands;
    const SynthOptions *options = given;
    if (!options->output) {
        error_set(error, ERROR_INPUT, "synth needs -o WORKUNIT");
        return EXIT_TROUBLE;
    }
    WorkunitStyle style = {.binary = options->encoding == 1,
                           .gzip = options->gzip ||
                                   name_stem_length(options->output, "") < strlen(options->output)};
    Workunit workunit = {0};
    bool done = make_header(options, &workunit, error) && can_be_searched(&workunit.header, error) &&
                make_payload(options, &workunit, error) &&
                workunit_write_as(options->output, &workunit, style, error);
    workunit_free(&workunit);
    return done ? EXIT_YES : EXIT_TROUBLE;
}

#define AT(field) offsetof(SynthOptions, field)

static const Option OPTIONS[] = {
    {"output", 'o', OPTION_TEXT, AT(output), "WORKUNIT",
     .help = "the file to write, or - for standard output"},
    {"seed", 0, OPTION_INTEGER, AT(seed), "N", "which noise (default 1)", 0, UINT32_MAX},
    {"tone", 0, OPTION_LIST, AT(signals[INJECT_TONE]), "SIGNAL",
     .help = "add a steady tone: freq, drift, power"},
    {"beam", 0, OPTION_LIST, AT(signals[INJECT_BEAM]), "SIGNAL",
     .help = "add a tone that crosses the beam: freq, drift, power, time, width"},
    {"pulses", 0, OPTION_LIST, AT(signals[INJECT_PULSES]), "SIGNAL",
     .help = "add a train of pulses: freq, drift, power, time, period, width"},
    {"triplet", 0, OPTION_LIST, AT(signals[INJECT_TRIPLET]), "SIGNAL",
     .help = "add three evenly spaced pulses: freq, drift, power, time, period, width"},
    {"repeat", 0, OPTION_LIST, AT(signals[INJECT_REPEAT]), "SIGNAL",
     .help = "add a repeating waveform, reported at a delay of two periods: period, drift, power"},
    {"samples", 0, OPTION_INTEGER, AT(samples), "N", "how many, a power of two (default 1048576)",
     MIN_SAMPLES, MAX_SAMPLES},
    {"bits", 0, OPTION_CHOICE, AT(depth), "1|2|4|8", .help = "bits in each of I and Q (default 2)"},
    {"angle-range", 0, OPTION_NUMBER, AT(angle_range), "DEGREES",
     "sky swept: 0 is a stare, the default 0.42 a drift scan", 0, 360},
    {"drift-limit", 0, OPTION_NUMBER, AT(drift_limit), "HZ/S", "the fastest drift to search (default 100)", 0,
     1e9},
    {"fine-drift-limit", 0, OPTION_NUMBER, AT(fine_drift_limit), "HZ/S",
     "the same for the two longest FFT lengths (default 0.3 of --drift-limit)", 0, 1e9},
    {"tracks", 0, OPTION_FLAG, AT(tracks), NULL, .help = "also search for tracks: faint tones that last"},
    {"only-tracks", 0, OPTION_FLAG, AT(only_tracks), NULL, .help = "search for tracks and nothing else"},
    {"coherence", 0, OPTION_NUMBER, AT(coherence), "SECONDS",
     "the length of the track search's spectra (default 2.5)", 1e-6, 1e9},
    {"set", 0, OPTION_LIST, AT(settings), "NAME=VALUE",
     .help = "change a setting of the search, such as spike_thresh or track_odds"},
    {"name", 0, OPTION_TEXT, AT(name), "TEXT", .help = "the name in the header (default synthetic-SEED)"},
    {"encoding", 0, OPTION_CHOICE, AT(encoding), "x-setiathome|binary", .help = "how the samples are stored"},
    {"gzip", 0, OPTION_FLAG, AT(gzip), NULL, .help = "compress the file, as a name that ends in .gz does"},
    {0},
};

static const SynthOptions DEFAULTS = {.seed = 1,
                                      .samples = 1 << 20,
                                      .depth = 1,
                                      .angle_range = 0.42,
                                      .drift_limit = 100,
                                      .fine_drift_limit = -1};

const Command synth_command = {
    .name = "synth",
    .operands = "",
    .summary = "make a workunit of noise with signals in it",
    .description =
        "Writes a workunit of seeded noise; the same command gives the same bytes. A SIGNAL is a list such "
        "as freq=1234.5,drift=0.1, or the word default. freq is in Hz from the band's centre at the start, "
        "and drift in Hz/s. power is the signal's at its strongest, over the noise of the whole band. time "
        "(of the crossing, or of the middle pulse), period and width are in seconds. What is left out takes "
        "a value that the search finds. With fewer samples the FFT lengths shrink and the search is much "
        "quicker.",
    .example = "starsift synth -o demo.wu --samples 131072 --tone freq=1234.5,drift=2 --pulses default",
    .options = OPTIONS,
    .defaults = &DEFAULTS,
    .size = sizeof DEFAULTS,
    .run = synth,
};
