// Each number must be in its own range (header_fields.c), and they must make sense together.
#include "workunits/header.h"

#include <math.h>
#include <stdlib.h>

#include "workunits/header_fields.h"
#include "workunits/limits.h"

#define REFUSE(...) FAIL(error, ERROR_INPUT, __VA_ARGS__)

static bool check_ranges(const Header *header, Error *error) {
    return section_check(&DATA_DESC, header, error) && section_check(&RECEIVER_CFG, header, error) &&
           section_check(&SPLITTER_CFG, header, error) && section_check(&ANALYSIS_CFG, header, error) &&
           section_check(&SUBBAND_DESC, header, error) &&
           (header->bits_per_sample >= 2 ||
            REFUSE("<wu_bits_per_sample> is %u, but must be 2, 4, 8 or 16", header->bits_per_sample));
}

static bool check_pointings(const Pointing *pointings, size_t length, Error *error) {
    if (length < 2) return REFUSE("<coords> needs two points at least");
    for (size_t i = 0; i < length; i++) {
        if (!section_check(&COORDINATE, &pointings[i], error)) return false;
        if (i == 0) continue;
        double step = pointings[i].julian_date - pointings[i - 1].julian_date;
        if (step < 0 || (step == 0 && (i == 1 || i == length - 1)))
            return REFUSE("point %zu of <coords> is no later than the one before it", i + 1);
    }
    return true;
}

static bool check_lengths(const Settings *settings, uint32_t sample_count, Error *error) {
    uint32_t lengths = settings->analysis_fft_lengths;
    if (lengths % MIN_FFT_LENGTH != 0 || lengths >= 2 * sample_count)
        return REFUSE(
            "<analysis_fft_lengths> is %u, but must be a sum of FFT lengths within the limits of %d "
            "to <nsamples>, %u",
            lengths, MIN_FFT_LENGTH, sample_count);
    if (settings->bsmooth_chunk_size > sample_count)
        return REFUSE("<bsmooth_chunk_size> is %u, more than <nsamples>, %u", settings->bsmooth_chunk_size,
                      sample_count);
    if (settings->bsmooth_boxcar_length > settings->bsmooth_chunk_size)
        return REFUSE("<bsmooth_boxcar_length> is %u, more than <bsmooth_chunk_size>, %u",
                      settings->bsmooth_boxcar_length, settings->bsmooth_chunk_size);
    return true;
}

static bool check_chirps(const Settings *settings, Error *error) {
    if (settings->chirp_count > MAX_CHIRP_RANGES)
        return REFUSE("<chirps> has more than the limit of %d ranges", MAX_CHIRP_RANGES);
    uint32_t lengths = 0;
    for (size_t i = 0; i < settings->chirp_count; i++) {
        if (!section_check(&CHIRP_PARAMETER, &settings->chirps[i], error)) return false;
        lengths |= settings->chirps[i].fft_len_flags;
    }
    return (lengths & settings->analysis_fft_lengths) != 0 || settings_ask_for_tracks(settings) ||
           REFUSE("nothing would be searched: no <chirp_parameter_t> in <chirps> has <fft_len_flags> that "
                  "are among <analysis_fft_lengths>");
}

static bool check_autocorrelations(const Settings *settings, Error *error) {
    if (settings->autocorr_fftlen == 0) return true;
    if (settings->autocorr_fftlen < MIN_FFT_LENGTH)
        return REFUSE("<autocorr_fftlen> is %u, below the limit of %d", settings->autocorr_fftlen,
                      MIN_FFT_LENGTH);
    if (settings->autocorr_thresh > 0 && settings->autocorr_per_spectrum > 0) return true;
    return REFUSE("<%s> is missing or 0, though <autocorr_fftlen> asks for that search",
                  settings->autocorr_thresh > 0 ? "autocorr_per_spectrum" : "autocorr_thresh");
}

static bool check_segments(const Settings *settings, Error *error) {
    if (settings->pulse_min > settings->pulse_max) return REFUSE("<pulse_min> is more than <pulse_max>");
    if (settings->triplet_min > settings->triplet_max)
        return REFUSE("<triplet_min> is more than <triplet_max>");
    double shortest = fmin(settings->pulse_min, settings->triplet_min) - 0.5;
    return shortest * (1 - settings->pot_overlap_factor / settings->pulse_beams) >= 1 ||
           REFUSE("segments would never advance: <pot_overlap_factor>, %g, is too much of <pulse_beams>, %g",
                  settings->pot_overlap_factor, settings->pulse_beams);
}

static bool check_tracks(const Header *header, Error *error) {
    if (!settings_ask_for_tracks(&header->settings)) return true;
    uint32_t samples = header->settings.tracks.samples;
    return section_check(&TRACK_CFG, header, error) &&
           (samples == 0 || (samples >= MIN_TRACK_SAMPLES && samples <= header->sample_count) ||
            REFUSE("<track_samples> is %u, but must be 0 or within the limits of %d to <nsamples>, %u",
                   samples, MIN_TRACK_SAMPLES, header->sample_count));
}

bool header_check(const Header *header, Error *error) {
    const Settings *settings = &header->settings;
    return check_ranges(header, error) && check_pointings(header->pointings, header->pointing_count, error) &&
           check_lengths(settings, header->sample_count, error) && check_chirps(settings, error) &&
           check_autocorrelations(settings, error) && check_segments(settings, error) &&
           check_tracks(header, error);
}

Pointing header_pointing_at(const Header *header, double julian_date) {
    if (header->pointing_count < 2) return header->pointing_count ? header->pointings[0] : (Pointing){0};
    size_t next = 1;
    while (next + 1 < header->pointing_count && header->pointings[next].julian_date < julian_date) next++;
    Pointing from = header->pointings[next - 1], to = header->pointings[next];

    double days = to.julian_date - from.julian_date,
           share = days > 0 ? (julian_date - from.julian_date) / days : 0;
    double ra_step = to.ra_hours - from.ra_hours;
    if (fabs(ra_step) > 12) ra_step -= copysign(24, ra_step);
    double ra = from.ra_hours + share * ra_step;
    return (Pointing){julian_date, ra - 24 * floor(ra / 24),
                      from.dec_degrees + share * (to.dec_degrees - from.dec_degrees)};
}

double wrap_into_band(const Header *header, double frequency) {
    double width = header->sample_rate, lowest = header_lowest_hz(header);
    if (frequency < lowest) return frequency + width * ceil((lowest - frequency) / width);
    if (frequency > lowest + width) return frequency - width * ceil((frequency - lowest - width) / width);
    return frequency;
}

double settings_drift_limit(const Settings *settings, uint32_t length) {
    double limit = -1;
    if ((length & (length - 1)) || !(settings->analysis_fft_lengths & length)) return limit;
    for (size_t i = 0; i < settings->chirp_count; i++)
        if (settings->chirps[i].fft_len_flags & length) limit = fmax(limit, settings->chirps[i].chirp_limit);
    return limit;
}

void header_free(Header *header) {
    free(header->pointings);
    free(header->settings.chirps);
    free(header->text);
    *header = (Header){0};
}
