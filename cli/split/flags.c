#include "cli/split/flags.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/input_file.h"
#include "workunits/header_compose.h"

// Drift rates are in Hz/s. The fine limit is that of the two longest FFTs, whose steps are the smallest.
static const struct {
    double drift_limit, fine_limit, chirp_resolution;
} presets[] = {
    [PRESET_FULL] = {100, 30, 0.1665},
    [PRESET_QUICK] = {10, 3, 0.666},
};

// As in production workunits of a stare, which search far more folds than those of a drift scan.
static const double PULSE_THRESHOLD = 20.73, TRIPLET_THRESHOLD = 9.74;

static bool read_hertz(const char *flag, const char *text, double *hz, Error *error) {
    *hz = NAN;
    return !text || frequency_parse(text, hz) ||
           FAIL(error, ERROR_INPUT, "%s is \"%.40s\": write hertz as 2400000, 2.4e6 or 2.4M", flag, text);
}

static bool read_recording_flags(const SplitFlags *flags, RecordingFlags *read, Error *error) {
    *read = (RecordingFlags){.datatype = flags->format, .start_julian_date = NAN};
    if (flags->start && !utc_to_julian(flags->start, &read->start_julian_date))
        return FAIL(error, ERROR_INPUT, "--start is \"%.40s\": write a time as 2026-03-01T22:15:00Z",
                    flags->start);
    return read_hertz("--rate", flags->rate, &read->sample_rate, error) &&
           read_hertz("--frequency", flags->frequency, &read->frequency_hz, error);
}

static bool read_bands(const char *flag, TextList texts, bool needs_width, Bands *bands, Error *error) {
    for (size_t i = 0; i < texts.count; i++) {
        Band band;
        if (!band_parse(texts.items[i], &band) || (needs_width && band.low_hz == band.high_hz))
            return FAIL(error, ERROR_INPUT, "%s is \"%.60s\": write %sLOW:HIGH, such as 1420.3M:1420.5M",
                        flag, texts.items[i], needs_width ? "" : "one frequency or ");
        if (!bands_add(bands, band, error)) return false;
    }
    return true;
}

static bool read_settings(const SplitFlags *flags, Header *model, Error *error) {
    double limit = isnan(flags->max_drift) ? presets[flags->preset].drift_limit : flags->max_drift;
    if (!header_init_default(model, error) ||
        !header_limit_drift(model, presets[flags->preset].fine_limit, limit, error))
        return false;
    Settings *settings = &model->settings;
    settings->chirp_resolution = presets[flags->preset].chirp_resolution;
    settings->pulse_thresh = PULSE_THRESHOLD;
    settings->triplet_thresh = TRIPLET_THRESHOLD;
    if (!isnan(flags->spike_threshold)) settings->spike_thresh = flags->spike_threshold;
    for (size_t i = 0; i < flags->settings.count; i++)
        if (!header_assign(model, flags->settings.items[i], error)) return FAIL_IN(error, "--set");
    return true;
}

// The recording's name without its extension, unless one is given. A leading dot would hide the workunits.
static bool choose_name(const char *given, SplitJob *job, Error *error) {
    if (given && (!*given || strchr(given, '/')))
        return FAIL(error, ERROR_INPUT, "--name must be the beginning of a file's name, with no slash");
    const char *name = given ? given : job->recording.name;
    const char *extension = given ? NULL : strrchr(name + 1, '.');
    snprintf(job->name, sizeof job->name, "%.*s",
             (int)(extension ? (size_t)(extension - name) : strlen(name)), name);
    text_sanitize(job->name);
    if (job->name[0] == '.') job->name[0] = '_';
    return true;
}

static bool suits_recording(const SplitFlags *flags, const Recording *recording, Error *error) {
    if (flags->channel >= recording->channels)
        return FAIL(error, ERROR_INPUT, "there is no --channel %ld: the last is %u", flags->channel,
                    recording->channels - 1);
    if (recording_is_piped(recording) && flags->notch_steady)
        return FAIL(error, ERROR_INPUT,
                    "--notch-steady reads twice, which a pipe does not allow: use a file, or --notch");
    return true;
}

bool split_job_open(const SplitFlags *flags, const char *path, SplitJob *job, Error *error) {
    *job = (SplitJob){.options = {
                          .name = job->name,
                          .channel = (uint32_t)flags->channel,
                          .swap_iq = flags->swap_iq,
                          .ppm = flags->ppm,
                          .keep_dc = flags->keep_dc,
                          .most_samples = (uint32_t)flags->samples,
                          .bits = 1U << flags->bits,
                          .settings = &job->model.settings,
                          .ra_hours = flags->ra,
                          .dec_degrees = flags->dec,
                          .drift_scan_beam = isnan(flags->drift_scan) ? 0 : flags->drift_scan,
                      }};
    if (flags->samples & (flags->samples - 1))
        return FAIL(error, ERROR_INPUT, "--samples is %ld, and must be a power of two", flags->samples);
    RecordingFlags recording_flags;
    return read_recording_flags(flags, &recording_flags, error) && read_settings(flags, &job->model, error) &&
           read_bands("--keep", flags->keep, true, &job->options.keep, error) &&
           read_bands("--notch", flags->notches, false, &job->options.notches, error) &&
           recording_open(path, &recording_flags, &job->recording, error) &&
           choose_name(flags->name, job, error) &&
           (suits_recording(flags, &job->recording, error) || FAIL_IN(error, "%s", input_file_name(path)));
}

void split_job_free(SplitJob *job) {
    recording_free(&job->recording);
    header_free(&job->model);
    free(job->options.keep.items);
    free(job->options.notches.items);
}
