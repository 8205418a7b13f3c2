#include "cli/split/forecast.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "cli/screens.h"
#include "recordings/describe.h"
#include "workunits/limits.h"

// A pipe has no length to go by, so its figures are for this much.
static const double PIPE_SECONDS = 600;
static const double LONG_SEARCH_SECONDS = 3600;

typedef struct {
    uint64_t workunits, payload_bytes;
    uint64_t samples, longest_capture;
    size_t short_captures;
    uint32_t longest_workunit;
    size_t most_subbands;
    Band band;
    ByStage operations;
} Forecast;

// Every workunit of a capture has the same plan.
static bool count_operations(const Layout *layout, Windows windows, Forecast *forecast, Error *error) {
    Header header;
    Plan plan = {0};
    bool ok =
        describe_workunit(layout, layout->subbands, (Window){.length = windows.length}, &header, error) &&
        plan_create(&header, &plan, error);
    if (ok) {
        uint64_t workunits = windows.count * layout->subband_count;
        ByStage each = plan_operations(&plan);
        for (Stage stage = 0; stage < STAGE_COUNT; stage++)
            forecast->operations.of[stage] += each.of[stage] * (double)workunits;
        forecast->workunits += workunits;
        forecast->payload_bytes += workunits * windows.length * header.bits_per_sample / 8;
    } else {
        error_advise(error, "see --max-drift and --set");
    }
    plan_free(&plan);
    header_free(&header);
    return ok;
}

static bool add_capture(Layout *layout, Forecast *forecast, Error *error) {
    uint64_t samples = layout->capture->sample_count;
    if (samples == UNTIL_THE_END)
        samples = MAX((uint64_t)(PIPE_SECONDS * layout->recording->sample_rate),
                      layout_input_for(layout, MIN_SAMPLES));
    forecast->samples += samples;
    forecast->longest_capture = MAX(forecast->longest_capture, samples);
    Windows windows = windows_for(layout_output_of(layout, samples), layout->options->most_samples);
    forecast->short_captures += windows.count == 0;
    if (windows.count == 0) return true;
    if (!layout_list_subbands(layout, error)) return false;
    if (layout->subband_count == 0) return true;

    forecast->longest_workunit = MAX(forecast->longest_workunit, windows.length);
    forecast->most_subbands = MAX(forecast->most_subbands, layout->subband_count);
    forecast->band.low_hz = fmin(forecast->band.low_hz, layout->subbands[0].own.low_hz);
    forecast->band.high_hz =
        fmax(forecast->band.high_hz, layout->subbands[layout->subband_count - 1].own.high_hz);
    return count_operations(layout, windows, forecast, error);
}

static void print_recording(const Recording *recording, const Forecast *forecast) {
    const Capture *first = recording->captures;
    fputs("Recording  ", stdout);
    text_print(stdout, recording->name);
    printf(": %s, %.12g samples a second, tuned to %.12g Hz\n           ",
           sample_format_name(recording->format).text, recording->sample_rate, first->frequency_hz);
    if (!recording_is_piped(recording))
        printf("%" PRIu64 " samples (%s) ", forecast->samples,
               duration_to_text((double)forecast->samples / recording->sample_rate).text);
    printf("from %s%s\n", julian_to_utc(first->start_julian_date).text,
           first->start_julian_date == UNKNOWN_START ? ", for want of --start" : "");
    if (recording->capture_count > 1)
        printf(
            "           in %zu stretches between gaps and retunes, of which %zu too short for a workunit\n",
            recording->capture_count, forecast->short_captures);
}

static void print_workunits(const Layout *first, const Forecast *forecast) {
    printf("Subbands   %zu of %.7g Hz, from %.0f to %.0f Hz\n", forecast->most_subbands, first->spacing_hz,
           forecast->band.low_hz, forecast->band.high_hz);
    printf("Workunits  %" PRIu64 " workunit%s of %s%u samples (%s), about %.0f MB", forecast->workunits,
           plural(forecast->workunits), first->recording->capture_count > 1 ? "up to " : "",
           forecast->longest_workunit, duration_to_text(forecast->longest_workunit / first->sample_rate).text,
           ceil((double)forecast->payload_bytes * 4 / 3 / 1e6));
    if (recording_is_piped(first->recording))
        printf(", for every %s",
               duration_to_text((double)forecast->samples / first->recording->sample_rate).text);
    putchar('\n');
}

static void print_search_time(const Forecast *forecast) {
    Screens screens;
    Error ignored;
    if (!screens_open(&(ScreenChoice){.backend = BACKEND_CPU}, 1, &screens, &ignored)) return;
    double seconds = weighted_work(forecast->operations, screens.items[0]->costs);
    printf("Search     estimated at %s on this %s\n", duration_to_text(seconds).text, screens.items[0]->name);
    if (seconds > LONG_SEARCH_SECONDS)
        puts("           A GPU is far faster; --preset quick, --max-drift and --keep leave less to do.");
    screens_close(&screens);
}

bool refuse_short_recording(const SplitJob *job, uint64_t longest_capture, Error *error) {
    const Recording *recording = &job->recording;
    Layout layout = layout_of(recording, recording->captures, &job->options);
    uint64_t needed = layout_input_for(&layout, MIN_SAMPLES);
    return FAIL(error, ERROR_INPUT,
                "too short: it has %" PRIu64 " samples (%.2f s)%s, and a workunit needs at least %" PRIu64
                " (%.2f s): record for longer",
                longest_capture, (double)longest_capture / recording->sample_rate,
                recording->capture_count > 1 ? " without a gap or a retune" : "", needed,
                ceil(100 * (double)needed / recording->sample_rate) / 100);
}

bool forecast_split(const SplitJob *job, Error *error) {
    const Recording *recording = &job->recording;
    Forecast forecast = {.band = {INFINITY, -INFINITY}};
    for (size_t i = 0; i < recording->capture_count; i++) {
        Layout layout = layout_of(recording, &recording->captures[i], &job->options);
        bool ok = add_capture(&layout, &forecast, error);
        layout_free(&layout);
        if (!ok) return false;
    }
    if (forecast.short_captures == recording->capture_count)
        return refuse_short_recording(job, forecast.longest_capture, error);
    Layout first = layout_of(recording, recording->captures, &job->options);
    if (forecast.workunits == 0)
        return FAIL(error, ERROR_INPUT, "--keep and --notch leave nothing of its %.0f Hz around %.0f Hz",
                    first.input_rate, first.tuned_hz);
    print_recording(recording, &forecast);
    print_workunits(&first, &forecast);
    print_search_time(&forecast);
    fflush(stdout);
    return true;
}
