#include "workunits/header_compose.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/memory_file.h"
#include "base/text.h"
#include "dsp/elementary.h"
#include "workunits/header_fields.h"
#include "workunits/header_read.h"
#include "workunits/limits.h"

enum { USUAL_SAMPLES = 1 << 20, USUAL_LONGEST_FFT = 1 << 17, USUAL_CHUNK = 1 << 15 };

static const Settings USUAL_SETTINGS = {
    .spike_thresh = 24,
    .spikes_per_spectrum = 1,
    .autocorr_thresh = 17.8,
    .autocorr_per_spectrum = 1,
    .autocorr_fftlen = USUAL_LONGEST_FFT,
    .gauss_null_chi_sq_thresh = 2.25,
    .gauss_chi_sq_thresh = 1.42,
    .gauss_power_thresh = 3,
    .gauss_peak_power_thresh = 3.2,
    .gauss_pot_length = 64,
    .pulse_thresh = 20,
    .pulse_display_thresh = 0.5,
    .pulse_beams = 1,
    .pulse_max = 40960,
    .pulse_min = 16,
    .pulse_fft_max = 8192,
    .pulse_pot_length = 256,
    .triplet_thresh = 9.07,
    .triplet_max = 131072,
    .triplet_min = 16,
    .pot_overlap_factor = 0.5,
    .pot_t_offset = 1,
    .pot_min_slew = 0.0021,
    .pot_max_slew = 0.0105,
    .chirp_resolution = 0.1665,
    .analysis_fft_lengths = 2 * USUAL_LONGEST_FFT - MIN_FFT_LENGTH,
    .bsmooth_boxcar_length = USUAL_CHUNK / 4,
    .bsmooth_chunk_size = USUAL_CHUNK,
    .max_signals = 30,
};

static const TrackSettings USUAL_TRACK_SETTINGS = {.coherence = 2.5, .odds = 1, .most = 256};

bool header_init_default(Header *header, Error *error) {
    *header = (Header){
        .name = "synthetic",
        .sample_count = USUAL_SAMPLES,
        .bits_per_sample = 4,
        .ifft_len = 1,
        .sample_rate = 9765.625,
        .center_hz = 1420e6,
        .base_hz = 1420e6,
        .start_julian_date = 2458849.5, // the start of 2020
        .angle_range = 0.42,
        .beam_width = 0.05,
        .receiver_mhz = 1420,
        .settings = USUAL_SETTINGS,
    };
    if (header_point(header, 12, 18, error) && header_limit_drift(header, 30, 100, error) &&
        header_compose(header, error))
        return true;
    header_free(header);
    return false;
}

static uint32_t longest_length(const Settings *settings) {
    return 1U << (31 - __builtin_clz(settings->analysis_fft_lengths | 1));
}

// Each drift range ends as far below the longest length as it did before.
static void resize_lengths(Settings *settings, uint32_t longest) {
    uint32_t shrink = longest_length(settings) / longest, lawful = ~(uint32_t)(MIN_FFT_LENGTH - 1);
    if (shrink <= 1) return;
    for (size_t i = 0; i < settings->chirp_count; i++)
        settings->chirps[i].fft_len_flags = settings->chirps[i].fft_len_flags / shrink & lawful;
    settings->analysis_fft_lengths &= 2 * longest - 1;
    if (settings->autocorr_fftlen > longest) settings->autocorr_fftlen = longest;
}

void header_resize(Header *header, uint32_t sample_count) {
    Settings *settings = &header->settings;
    double stretch = (double)sample_count / header->sample_count;
    header->sample_count = sample_count;
    if (sample_count < MIN_SAMPLES) return; // header_check will say so
    resize_lengths(settings, sample_count / (USUAL_SAMPLES / USUAL_LONGEST_FFT));
    settings->pot_min_slew /= stretch;
    settings->pot_max_slew /= stretch;
    for (Pointing *point = header->pointings; point < header->pointings + header->pointing_count; point++)
        point->julian_date += (point->julian_date - header->start_julian_date) * (stretch - 1);
}

bool header_point(Header *header, double ra_hours, double dec_degrees, Error *error) {
    // Steps of an hour at most, since one of more than twelve reads as a step backward.
    double hours = fmin(header->angle_range / 15 / fmax(phasor(turn_from(dec_degrees / 360)).re, 1e-3), 1000);
    size_t steps = hours > 1 ? (size_t)ceil(hours) : 1;
    Pointing *pointings = allocate(steps + 1, sizeof *pointings, error);
    if (!pointings) return false;
    for (size_t i = 0; i <= steps; i++) {
        double share = (double)i / (double)steps;
        pointings[i] =
            (Pointing){header->start_julian_date + share * header_duration(header) / SECONDS_PER_DAY,
                       fmod(ra_hours + share * hours, 24), dec_degrees};
    }
    free(header->pointings);
    header->pointings = pointings;
    header->pointing_count = steps + 1;
    return true;
}

bool header_limit_drift(Header *header, double fine_limit, double limit, Error *error) {
    Settings *settings = &header->settings;
    ChirpRange *chirps = allocate(2, sizeof *chirps, error);
    if (!chirps) return false;
    uint32_t lengths = settings->analysis_fft_lengths;
    chirps[0] = (ChirpRange){fmin(fine_limit, limit), lengths};
    chirps[1] = (ChirpRange){limit, lengths & (longest_length(settings) / 2 - 1)};
    free(settings->chirps);
    settings->chirps = chirps;
    settings->chirp_count = 2;
    return true;
}

void settings_add_tracks(Settings *settings, double drift_limit, double coherence, bool alone) {
    settings->tracks = USUAL_TRACK_SETTINGS;
    settings->tracks.drift_limit = drift_limit;
    if (coherence > 0) settings->tracks.coherence = coherence;
    if (alone) settings->analysis_fft_lengths = settings->autocorr_fftlen = 0;
}

static const Field *field_named(const Section *section, Span name) {
    const Field *field = section->fields;
    while (field->name && !span_is(name, field->name)) field++;
    return field->name ? field : NULL;
}

bool header_assign(Header *header, const char *assignment, Error *error) {
    Span name = {assignment, strcspn(assignment, "=")};
    if (!assignment[name.length])
        return FAIL(error, ERROR_INPUT, "\"%.40s\" is not NAME=VALUE, such as spike_thresh=22", assignment);
    const Field *usual = field_named(&ANALYSIS_CFG, name), *of_tracks = field_named(&TRACK_CFG, name);
    if (of_tracks && !settings_ask_for_tracks(&header->settings))
        return FAIL(error, ERROR_INPUT, "%s is a setting of the track search, which needs --tracks",
                    of_tracks->name);
    if (usual || of_tracks)
        return field_set(usual ? usual : of_tracks, header, assignment + name.length + 1, error);
    return FAIL(error, ERROR_INPUT, "there is no setting \"%.*s\"; `starsift inspect` lists a workunit's",
                SPAN_QUOTE(name));
}

static void print_section(FILE *stream, const Section *section, const void *record, const char *more) {
    fprintf(stream, "<%s>", section->element);
    section_print(stream, section, record);
    fprintf(stream, "%s</%s>", more, section->element);
}

static void print_data_desc(FILE *stream, const Header *header) {
    fputs("<data_desc>", stream);
    section_print(stream, &FIRST_POINTING, &header->pointings[0]);
    section_print(stream, &LAST_POINTING, &header->pointings[header->pointing_count - 1]);
    section_print(stream, &DATA_DESC, header);
    fputs("<coords>", stream);
    for (size_t i = 0; i < header->pointing_count; i++)
        print_section(stream, &COORDINATE, &header->pointings[i], "");
    fputs("</coords></data_desc>", stream);
}

static void print_analysis_cfg(FILE *stream, const Header *header) {
    fputs("<analysis_cfg>", stream);
    section_print(stream, &ANALYSIS_CFG, header);
    // No search uses this length, but every workunit has it.
    fputs("<triplet_pot_length>256</triplet_pot_length><chirps>", stream);
    for (size_t i = 0; i < header->settings.chirp_count; i++)
        print_section(stream, &CHIRP_PARAMETER, &header->settings.chirps[i], "");
    fputs("</chirps></analysis_cfg>", stream);
}

static void print_header(FILE *stream, const Header *header) {
    fputs("<workunit_header><name>", stream);
    text_print_markup(stream, header->name);
    fputs("</name><group_info>", stream);
    print_data_desc(stream, header);
    print_section(stream, &RECEIVER_CFG, header, "");
    print_section(stream, &SPLITTER_CFG, header, "<data_type>encoded</data_type>");
    print_analysis_cfg(stream, header);
    fputs("</group_info>", stream);
    print_section(stream, &SUBBAND_DESC, header, "");
    if (settings_ask_for_tracks(&header->settings)) print_section(stream, &TRACK_CFG, header, "");
    origin_print(stream, &header->origin);
    if (header->has_checksum) field_print(stream, &CHECKSUM, header);
    fputs("</workunit_header>", stream);
}

// The draft is read back, so that the text is exactly what a reader of the file will hold.
bool header_compose(Header *header, Error *error) {
    MemoryFile draft;
    if (!header_check(header, error) || !memory_file_open(&draft, error)) return false;
    print_header(draft.stream, header);
    if (!memory_file_close(&draft, error)) return false;

    Markup markup = {draft.data, draft.data, draft.data + draft.size};
    Tag opening;
    markup_next_tag(&markup, &opening);
    Header copy;
    bool done = header_read(&markup, &opening, &copy, error);
    free(draft.data);
    if (!done) return false;
    memcpy(header->name, copy.name, sizeof header->name);
    free(header->text);
    header->text = copy.text;
    copy.text = NULL;
    header_free(&copy);
    return true;
}
