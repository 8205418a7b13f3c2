#include "cli/split/forecast.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "client/cpu/cpu_screen.h"
#include "client/tracks/track_search.h"
#include "recordings/describe.h"
#include "workunits/limits.h"
#include "workunits/workunit.h"

static const double PIPE_SECONDS = 600;

static double core_seconds(const Plan *plan) {
    Screen *screen = cpu_screen_create(&(CpuOptions){.threads = 1}, &(Error){0});
    if (!screen) return 0;
    double seconds = search_seconds(plan, screen);
    screen->destroy(screen);
    return seconds;
}

// Every workunit of a capture has the same plan, near enough.
static bool count_operations(const Layout *layout, Window window, uint64_t workunits, Forecast *forecast,
                             Error *error) {
    Header header;
    Plan plan = {0};
    bool ok =
        describe_workunit(layout, &layout->subbands[layout->subband_count / 2], window, &header, error) &&
        plan_create(&header, &plan, error);
    if (ok) {
        ByStage each = plan_operations(&plan);
        for (Stage stage = 0; stage < STAGE_COUNT; stage++)
            forecast->operations.of[stage] += each.of[stage] * (double)workunits;
        for (int on_gpu = 0; on_gpu < 2; on_gpu++)
            forecast->track_seconds[on_gpu] += track_search_seconds(&plan.tracks, on_gpu) * (double)workunits;
        forecast->core_seconds += core_seconds(&plan) * (double)workunits;
        forecast->workunits += workunits;
        forecast->payload_bytes += workunits * payload_size(&header);
    } else {
        error_advise(error, "see --max-drift and --set");
    }
    plan_free(&plan);
    header_free(&header);
    return ok;
}

static void add_subbands(const Layout *layout, Forecast *forecast) {
    forecast->most_subbands = MAX(forecast->most_subbands, layout->shard_end - layout->shard_begin);
    for (size_t i = layout->shard_begin, together = 0; i < layout->shard_end; i++) {
        const Subband *subband = &layout->subbands[i];
        bool is_next =
            together > 0 && subband->channel == subband[-1].channel && subband->feed == subband[-1].feed;
        together = is_next ? together + 1 : 1;
        forecast->most_at_once = MAX(forecast->most_at_once, together);
        forecast->band.low_hz = fmin(forecast->band.low_hz, subband->own.low_hz);
        forecast->band.high_hz = fmax(forecast->band.high_hz, subband->own.high_hz);
    }
}

static bool add_capture(const Layout *layout, Forecast *forecast, Error *error) {
    const Grid *grid = &layout->grid;
    uint64_t samples = layout->capture->sample_count;
    if (samples == UNTIL_THE_END) {
        samples =
            MAX((uint64_t)(PIPE_SECONDS * layout->capture->sample_rate), grid_input_for(grid, MIN_SAMPLES));
        forecast->piped_seconds = (double)samples / layout->capture->sample_rate;
    }
    forecast->samples += samples;
    forecast->longest_capture = MAX(forecast->longest_capture, samples);
    forecast->short_captures += layout->window_count == 0;
    if (layout->subband_count == 0) return true;

    uint64_t total = grid_output_of(grid, samples);
    Window window = grid_window(grid, total, 0);
    forecast->lengths_differ |= forecast->window.samples > 0 && forecast->window.samples != window.samples;
    if (window.samples > forecast->window.samples) {
        forecast->window = window;
        forecast->grid = *grid;
    }
    add_subbands(layout, forecast);
    return count_operations(layout, window,
                            grid_window_count(grid, total) * (layout->shard_end - layout->shard_begin),
                            forecast, error);
}

bool refuse_short_recording(const Recording *recording, const SplitOptions *options, uint64_t longest_capture,
                            Error *error) {
    Capture capture = *recording->captures;
    if (!recording_is_piped(recording)) capture.sample_count = 0;
    Grid grid;
    if (!grid_for(&capture, options, &grid, error)) return false;
    uint64_t needed = grid_input_for(&grid, MIN_SAMPLES);
    error_set(error, ERROR_INPUT,
              "too short: it has %" PRIu64 " samples (%.2f s)%s, and a workunit needs at least %" PRIu64
              " (%.2f s): record for longer",
              longest_capture, (double)longest_capture / capture.sample_rate,
              recording->capture_count > 1 ? " without a gap or a retune" : "", needed,
              ceil(100 * (double)needed / capture.sample_rate) / 100);
    if (recording->remark_count) error_advise(error, "also, %s", recording->remarks[0]);
    return false;
}

bool forecast_split(const Recording *recording, const SplitOptions *options, Forecast *forecast,
                    Error *error) {
    *forecast = (Forecast){.band = {INFINITY, -INFINITY}};
    for (size_t i = 0; i < recording->capture_count; i++) {
        Layout layout;
        bool ok = layout_create(recording, &recording->captures[i], options, &layout, error) &&
                  add_capture(&layout, forecast, error);
        layout_free(&layout);
        if (!ok) return false;
    }
    if (forecast->short_captures == recording->capture_count)
        return refuse_short_recording(recording, options, forecast->longest_capture, error);
    Band whole = recording_band(recording, options);
    forecast->is_sound = forecast->window.samples > 0;
    return forecast->is_sound ||
           FAIL(error, ERROR_INPUT,
                "--keep, --notch and --channel leave nothing of its band, %.12g to %.12g Hz", whole.low_hz,
                whole.high_hz);
}

void forecast_print(const Forecast *forecast) {
    if (forecast->workunits == 0) {
        puts("Workunits  none in this shard");
        return;
    }
    printf("Subbands   %zu of %.7g Hz, from %.0f to %.0f Hz\n", forecast->most_subbands,
           forecast->grid.spacing_hz, forecast->band.low_hz, forecast->band.high_hz);
    printf("Workunits  %" PRIu64 " workunit%s of %s%u samples (%s), about %.0f MB", forecast->workunits,
           plural(forecast->workunits), forecast->lengths_differ ? "up to " : "", forecast->window.length,
           duration_to_text(forecast->window.samples / forecast->grid.sample_rate).text,
           ceil((double)forecast->payload_bytes * 4 / 3 / 1e6));
    if (forecast->piped_seconds > 0) printf(", for every %s", duration_to_text(forecast->piped_seconds).text);
    putchar('\n');
}

double forecast_seconds(const Forecast *forecast, const Screen *screen, size_t threads) {
    double pairs = screen->on_gpu ? weighted_work(forecast->operations, screen->costs)
                                  : forecast->core_seconds / (double)threads;
    return pairs + forecast->track_seconds[screen->on_gpu] / (double)threads;
}

double forecast_split_seconds(const Forecast *forecast, size_t threads) {
    double samples_made = (double)forecast->workunits * forecast->window.samples;
    return (10e-9 * (double)forecast->samples + 25e-9 * samples_made) / (double)threads;
}
