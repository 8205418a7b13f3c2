#include "cli/split/flags.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/os/threads.h"
#include "recordings/layout.h"
#include "recordings/spelling.h"
#include "workunits/header_compose.h"

// Drift rates are in Hz/s. The fine limit is that of the two longest FFTs, whose steps are the smallest.
static const struct {
    double drift_limit, fine_limit, chirp_resolution;
} presets[] = {
    [PRESET_FULL] = {100, 30, 0.1665},
    [PRESET_QUICK] = {10, 3, 0.666},
    [PRESET_TRACKS] = {4, 4, 0.666},
};

// As in production workunits of a stare, which search far more folds than those of a drift scan.
static const double PULSE_THRESHOLD = 20.73, TRIPLET_THRESHOLD = 9.74;

static bool misspelt(const char *flag, const char *text, const char *advice, Error *error) {
    return FAIL(error, ERROR_INPUT, "%s is \"%.60s\": write %s", flag, text, advice);
}

static bool read_observation(const SplitFlags *flags, ObservingLog *observation, Error *error) {
    if (flags->target && strlen(flags->target) >= sizeof observation->target)
        return FAIL(error, ERROR_INPUT, "--target is longer than the limit of %zu bytes",
                    sizeof observation->target - 1);
    snprintf(observation->target, sizeof observation->target, "%s", flags->target ? flags->target : "");
    if (flags->ra && !right_ascension_parse(flags->ra, &observation->ra_hours))
        return misspelt("--ra", flags->ra,
                        "hours from 0 to 24, such as 17.761 or 17:45:40, or degrees as 266.42d", error);
    if (flags->dec && !declination_parse(flags->dec, &observation->dec_degrees))
        return misspelt("--dec", flags->dec,
                        "degrees from -90 to 90, such as -29.008, -29:00:28 or -29d00m28s", error);
    return !flags->site || site_parse(flags->site, &observation->site) ||
           misspelt("--site", flags->site,
                    "LATITUDE,LONGITUDE,METRES with east positive, such as 38.433,-79.840,807", error);
}

bool split_flags_for_reading(const SplitFlags *flags, RecordingFlags *read, Error *error) {
    *read = recording_no_flags();
    read->datatype = flags->format;
    bool has_zone; // the flag asks for UTC
    if (flags->start && !moment_parse(flags->start, &read->start_julian_date, &has_zone))
        return misspelt("--start", flags->start, "a time as 2026-03-01T22:15:00Z", error);
    if (flags->rate && !rate_parse(flags->rate, &read->sample_rate))
        return misspelt("--rate", flags->rate, "samples a second as 2400000, 2.4e6, 2.4M or 48ksps", error);
    if (flags->frequency && !frequency_parse(flags->frequency, &read->frequency_hz))
        return misspelt("--frequency", flags->frequency, "hertz as 2400000, 2.4e6 or 2.4M", error);
    return read_observation(flags, &read->observation, error);
}

static bool read_bands(const char *flag, TextList texts, bool needs_width, Bands *bands, Error *error) {
    for (size_t i = 0; i < texts.count; i++) {
        Band band;
        if (!band_parse(texts.items[i], &band) || (needs_width && band.low_hz == band.high_hz))
            return misspelt(flag, texts.items[i],
                            needs_width ? "LOW:HIGH, such as 1420.3M:1420.5M"
                                        : "one frequency or LOW:HIGH, such as 1420.3M:1420.5M",
                            error);
        if (!bands_add(bands, band, error)) return false;
    }
    return true;
}

static double drift_limit(const SplitFlags *flags, int preset) {
    return isnan(flags->max_drift) ? presets[preset].drift_limit : flags->max_drift;
}

static bool read_settings(const SplitFlags *flags, Header *model, Error *error) {
    if (!header_init_default(model, error) || !header_limit_drift(model, presets[flags->preset].fine_limit,
                                                                  drift_limit(flags, flags->preset), error))
        return false;
    Settings *settings = &model->settings;
    settings->chirp_resolution = presets[flags->preset].chirp_resolution;
    settings->pulse_thresh = PULSE_THRESHOLD;
    settings->triplet_thresh = TRIPLET_THRESHOLD;
    if (!isnan(flags->spike_threshold)) settings->spike_thresh = flags->spike_threshold;
    if (flags->tracks || flags->preset == PRESET_TRACKS)
        settings_add_tracks(settings, drift_limit(flags, PRESET_TRACKS),
                            isnan(flags->coherence) ? 0 : flags->coherence, flags->preset == PRESET_TRACKS);
    else if (!isnan(flags->coherence))
        return FAIL(error, ERROR_INPUT,
                    "--coherence is for the track search: add --tracks or --preset tracks");
    for (size_t i = 0; i < flags->settings.count; i++)
        if (!header_assign(model, flags->settings.items[i], error)) return FAIL_IN(error, "--set");
    return true;
}

bool split_flags_for_cutting(const SplitFlags *flags, SplitOptions *options, Header *model, Error *error) {
    *model = (Header){0};
    *options = (SplitOptions){
        .shard = flags->shard.index,
        .shards = flags->shard.count,
        .threads = (size_t)(flags->threads > 0 ? flags->threads : core_count()),
        .swap_iq = flags->swap_iq,
        .ppm = flags->ppm,
        .keep_dc = flags->keep_dc,
        .keep_level = flags->keep_level,
        .most_samples = (uint32_t)flags->samples,
        .settings = &model->settings,
        .drift_scan_beam = isnan(flags->drift_scan) ? 0 : flags->drift_scan,
    };
    if (flags->samples & (flags->samples - 1))
        return FAIL(error, ERROR_INPUT, "--samples is %ld, and must be a power of two", flags->samples);
    if (!read_settings(flags, model, error)) return false;
    // Two bits would give a strong carrier harmonics, which a search for faint tones would find.
    options->bits = flags->bits >= 0 ? 1U << flags->bits : settings_ask_for_tracks(options->settings) ? 8 : 2;
    return read_bands("--keep", flags->keep, true, &options->keep, error) &&
           read_bands("--notch", flags->notches, false, &options->notches, error);
}

void split_options_free(SplitOptions *options) {
    free(options->channels.items);
    free(options->feeds.items);
    free(options->keep.items);
    free(options->notches.items);
}

bool split_flags_check(const SplitFlags *flags, Error *error) {
    RecordingFlags read;
    SplitOptions options;
    Header model;
    bool ok = split_flags_for_cutting(flags, &options, &model, error) &&
              split_flags_for_reading(flags, &read, error);
    split_options_free(&options);
    header_free(&model);
    return ok;
}

// Reads "3" or "3-5".
static bool parse_range(char *word, Band *range) {
    char *dash = strchr(word, '-');
    uint64_t first, last;
    if (dash) *dash = '\0';
    if (!text_to_unsigned(word, &first) || !text_to_unsigned(dash ? dash + 1 : word, &last)) return false;
    *range = (Band){(double)first, (double)last};
    return first <= last;
}

// `feeds` is NULL for channels, which have no names.
static bool read_choice(const char *flag, const char *text, const Feed *feeds, size_t count, Bands *chosen,
                        Error *error) {
    for (const char *at = text; strcasecmp(text, "all") != 0 && at;
         at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        char word[48];
        snprintf(word, sizeof word, "%.*s", (int)strcspn(at, ","), at);
        Band range = {-1, -1};
        for (size_t i = 0; feeds && *word && i < count; i++)
            if (strcasecmp(word, feeds[i].label) == 0) range = (Band){(double)i, (double)i};
        if (range.low_hz < 0 && (!parse_range(word, &range) || range.high_hz >= (double)count))
            return FAIL(error, ERROR_INPUT, "there is no %s %.*s: they count from 0, and the last is %zu",
                        flag, (int)strcspn(at, ","), at, count - 1);
        if (!bands_add(chosen, range, error)) return false;
    }
    return true;
}

static bool check_within(const char *flag, TextList texts, const Bands *bands, Band whole, Error *error) {
    for (size_t i = 0; i < texts.count; i++)
        if (bands->items[i].high_hz < whole.low_hz || bands->items[i].low_hz > whole.high_hz)
            return FAIL(error, ERROR_INPUT,
                        "%s %.60s lies outside its band, %.12g to %.12g Hz, and would %s: give true "
                        "frequencies, not offsets",
                        flag, texts.items[i], whole.low_hz, whole.high_hz,
                        strcmp(flag, "--keep") == 0 ? "leave nothing" : "remove nothing");
    return true;
}

bool split_flags_suit(const SplitFlags *flags, const Recording *recording, SplitOptions *options,
                      Error *error) {
    if (recording_is_piped(recording) && flags->notch_steady)
        return FAIL(error, ERROR_INPUT,
                    "--notch-steady reads twice, which a pipe does not allow: use a file, or --notch");
    const char *channels = flags->channels                         ? flags->channels
                           : recording_spreads_channels(recording) ? "all"
                                                                   : "0";
    Band whole = recording_band(recording, options);
    return read_choice("--channel", channels, NULL, recording->channels, &options->channels, error) &&
           read_choice("--polarisation", flags->polarisations ? flags->polarisations : "all",
                       recording->feeds, recording->feed_count, &options->feeds, error) &&
           check_within("--keep", flags->keep, &options->keep, whole, error) &&
           check_within("--notch", flags->notches, &options->notches, whole, error);
}
