#include "cli/split/task.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/input_file.h"
#include "cli/complain.h"
#include "recordings/steady_lines.h"

// Less than this is what chance gives flat, steady noise.
static const double NOTABLE_SHAPE_DB = 2.5, NOTABLE_LEVEL_DB = 1;

static bool failed_in(const SplitTask *task, Error *error) {
    return FAIL_IN(error, "%s", input_file_name(task->source.paths[0]));
}

bool split_task_open(const SplitFlags *flags, const RecordingSource *source, SplitTask *task, Error *error) {
    *task = (SplitTask){flags, .source = *source};
    RecordingFlags read;
    if (!split_flags_for_reading(flags, &read, error) ||
        !split_flags_for_cutting(flags, &task->options, &task->model, error))
        return false;
    if (!recording_open(source->paths, source->count, &read, &task->recording, error)) {
        recording_free(&task->recording);
        return false;
    }
    if (source->may_be_renamed) recording_source_rename(&task->source, task->recording.name);
    task->options.name = task->source.name;
    return (split_flags_suit(flags, &task->recording, &task->options, error) &&
            forecast_split(&task->recording, &task->options, &task->forecast, error)) ||
           failed_in(task, error);
}

void split_task_free(SplitTask *task) {
    recording_free(&task->recording);
    header_free(&task->model);
    split_options_free(&task->options);
}

static void print_samples(const Recording *recording, const SplitOptions *options) {
    fputs("Recording  ", stdout);
    text_print(stdout, recording->name);
    if (recording->files.count > 1) printf(" and %zu more", recording->files.count - 1);
    printf(": %s, %s", recording->kind, sample_format_name(recording->format).text);
    if (recording->channels > 1) printf(", %u channels", recording->channels);
    if (recording->channels > 1 && options->channels.count) printf(" (not all split; see --channel)");
    if (recording->feed_count > 1)
        printf(", %zu polarisations (%s %s %s)", recording->feed_count, recording->feeds->label,
               recording->feed_count > 2 ? "to" : "and", recording->feeds[recording->feed_count - 1].label);
    const Capture *first = recording->captures;
    bool is_mirrored = recording->is_mirrored || options->swap_iq;
    printf("\n           %.12g samples a second, by %s\n", first->sample_rate, recording->from.rate);
    if (recording->format.is_complex)
        printf("           tuned to %.12g Hz%s", first->frequency_hz, is_mirrored ? " and upside down" : "");
    else
        printf("           real, with the band's %s edge at %.12g Hz", is_mirrored ? "upper" : "lower",
               first->frequency_hz);
    printf(", by %s\n", recording->from.frequency);
}

static void print_time(const Recording *recording, const Forecast *forecast) {
    uint64_t samples = 0;
    double seconds = 0;
    for (size_t i = 0; i < recording->capture_count; i++) {
        samples += recording->captures[i].sample_count;
        seconds += (double)recording->captures[i].sample_count / recording->captures[i].sample_rate;
    }
    fputs("           ", stdout);
    if (!recording_is_piped(recording))
        printf("%" PRIu64 " samples (%s) ", samples, duration_to_text(seconds).text);
    ShortText start = julian_to_utc(recording->captures->start_julian_date);
    if (!recording->from.start)
        printf("from %s, for want of --start\n", start.text);
    else if (recording->start_is_unsure)
        printf("from %.23s in an unknown time zone, by %s\n", start.text, recording->from.start);
    else
        printf("from %s, by %s\n", start.text, recording->from.start);
    if (recording->capture_count > 1)
        printf(
            "           in %zu stretches between gaps and retunes, of which %zu too short for a workunit\n",
            recording->capture_count, forecast->short_captures);
}

static void print_observation(const Recording *recording) {
    const ObservingLog *observation = &recording->observation;
    fputs("Target     ", stdout);
    text_print(stdout, observation->target[0] ? observation->target : "unknown");
    if (observation->target[0]) printf(", by %s", recording->from.target);
    if (isnan(observation->ra_hours + observation->dec_degrees))
        fputs("; pointing unknown", stdout);
    else
        printf("; at %.5f h, %+.4f degrees, by %s", observation->ra_hours, observation->dec_degrees,
               recording->from.pointing);
    if (isnan(observation->site.latitude))
        puts("; site unknown");
    else
        printf("; site %.4f,%.4f,%.0f, by %s\n", observation->site.latitude, observation->site.longitude,
               observation->site.metres, recording->from.site);
}

static void warn(const SplitTask *task, const char *remark) {
    Error warning;
    error_set(&warning, ERROR_INPUT, "%s: warning: %s", input_file_name(task->source.paths[0]), remark);
    complain(&warning);
}

void split_task_print(const SplitTask *task) {
    const Recording *recording = &task->recording;
    if (recording->capture_count == 0) return;
    print_samples(recording, &task->options);
    print_time(recording, &task->forecast);
    print_observation(recording);
    if (task->forecast.is_sound) forecast_print(&task->forecast);
    fflush(stdout);
    if (!task->forecast.is_sound) return;
    for (size_t i = 0; i < recording->remark_count; i++) warn(task, recording->remarks[i]);
    if (recording->start_is_unsure && recording->from.start)
        warn(task, "its time may be local and not UTC, so it is marked as in doubt: give --start");
}

bool split_task_run(SplitTask *task, const char *scratch_folder, SplitSink sink, Error *error) {
    Bands lines = {0};
    bool ok = !task->flags->notch_steady ||
              find_steady_lines(&task->recording, &task->options, scratch_folder, &lines, error);
    for (size_t i = 0; ok && i < lines.count; i++)
        ok = bands_add(&task->options.notches, lines.items[i], error);
    free(lines.items);
    if (!ok ||
        !split_recording(&task->recording, &task->options, scratch_folder, sink, &task->outcome, error))
        return false;
    if (!recording_is_piped(&task->recording) || task->outcome.workunits > 0 || task->forecast.workunits == 0)
        return true;
    return refuse_short_recording(&task->recording, &task->options, task->outcome.piped_samples, error) ||
           failed_in(task, error);
}

void split_task_print_outcome(const SplitTask *task) {
    const Bands *notches = &task->options.notches;
    size_t given = task->flags->notches.count;
    if (task->flags->notch_steady)
        printf("Notched    %zu steady line%s\n", notches->count - given, plural(notches->count - given));
    for (size_t i = given; i < notches->count; i++)
        printf("           --notch %.1f\n", notches->items[i].low_hz);

    const Troubles *troubles = &task->outcome.troubles;
    bool is_left = task->model.settings.analysis_fft_lengths == 0;
    const char *left = "the track search measures it locally";
    if (troubles->shape_db >= NOTABLE_SHAPE_DB)
        printf("Passband   the noise varies by %.0f dB across the band: %s\n", troubles->shape_db,
               is_left ? left : "flattened");
    if (troubles->level_db >= NOTABLE_LEVEL_DB)
        printf("Level      the noise changes by %.0f dB with time: %s\n", troubles->level_db,
               is_left                    ? left
               : task->options.keep_level ? "kept"
                                          : "levelled");
    if (troubles->dropouts > 0)
        printf("Dropouts   %" PRIu64 " run%s of zeros or lost samples, %s in all: %s\n", troubles->dropouts,
               plural(troubles->dropouts), duration_to_text(troubles->dropout_seconds).text,
               is_left ? "left as gaps" : "filled with noise");
}
