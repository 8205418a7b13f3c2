#include "recordings/describe.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "dsp/elementary.h"
#include "workunits/header_compose.h"

// The plan's drift steps shrink as the beam widens, so every header claims Arecibo's.
static const double USUAL_BEAM_DEGREES = 0.05;
static const double SIDEREAL_HOURS_A_DAY = 24.06570982;

// Channels that share their frequency are told apart as polarisations are.
static ShortText polarisation_of(const Layout *layout, const Subband *subband) {
    const Recording *recording = layout->recording;
    ShortText label;
    if (recording->channels > 1 && !recording_spreads_channels(recording))
        snprintf(label.text, sizeof label.text, "%u", subband->channel);
    else
        snprintf(label.text, sizeof label.text, "%s", recording->feeds[subband->feed].label);
    return label;
}

WorkunitName name_workunit(const Layout *layout, const Subband *subband, uint64_t window) {
    const Bands *channels = &layout->options->channels;
    bool is_one_channel = channels->count == 1 && channels->items->low_hz == channels->items->high_hz;
    ShortText label = polarisation_of(layout, subband);
    if (is_one_channel && layout->recording->feed_count == 1) label.text[0] = '\0';
    WorkunitName name;
    snprintf(name.text, sizeof name.text, "%s%s%.7s.%04" PRIu64 ".%04u", layout->options->name,
             label.text[0] ? "." : "", label.text, window, subband->number);
    return name;
}

static void describe_band(const Layout *layout, const Subband *subband, Header *header) {
    header->sample_rate = layout->grid.sample_rate;
    header->ifft_len = IFFT_LEN;
    header->base_hz = subband->center_hz + header->sample_rate * ((double)ZERO_PLACE / SUBBAND_BINS - 0.5);
    header->center_hz = fmax(subband->center_hz, 1); // the beam is scaled by it, so it cannot be 0 or less
    header->receiver_mhz = header->center_hz / 1e6;
    header->beam_width = USUAL_BEAM_DEGREES;
}

static void describe_cut(const Layout *layout, const Subband *subband, Window window, Origin *origin) {
    const Capture *capture = layout->capture;
    uint64_t first = grid_input_at(&layout->grid, window.start);
    bool is_one_tuning = subband->tuned_hz == capture->frequency_hz * layout->stretch;
    *origin = (Origin){
        .sample_rate = capture->sample_rate,
        .capture_start = (double)capture->first_sample,
        .capture_hz = capture->stated_hz +
                      (is_one_tuning ? 0 : subband->tuned_hz / layout->stretch - capture->frequency_hz),
        .first_sample = (double)(capture->first_sample + first),
        .sample_count = (double)(grid_input_at(&layout->grid, window.start + window.length) - first),
        .tuned_hz = subband->tuned_hz,
        .scale = layout->is_mirrored ? -layout->stretch : layout->stretch,
        .window = (uint32_t)window.number,
        .subband = subband->number,
        .low_hz = subband->own.low_hz,
        .high_hz = subband->own.high_hz,
    };
    snprintf(origin->recording, sizeof origin->recording, "%s", layout->recording->name);
    snprintf(origin->datatype, sizeof origin->datatype, "%.15s",
             sample_format_name(layout->recording->format).text);
    snprintf(origin->polarisation, sizeof origin->polarisation, "%.7s",
             polarisation_of(layout, subband).text);
}

static void describe_observation(const Layout *layout, Origin *origin) {
    const ObservingLog *observation = &layout->recording->observation;
    snprintf(origin->target, sizeof origin->target, "%s", observation->target);
    origin->is_undated = layout->recording->start_is_unsure;
    origin->has_pointing = !isnan(observation->ra_hours) && !isnan(observation->dec_degrees);
    origin->has_site = !isnan(observation->site.latitude);
    if (origin->has_site) origin->site = observation->site;
    if (!isnan(observation->beam_degrees)) origin->beam_degrees = observation->beam_degrees;
    if (layout->options->drift_scan_beam > 0) origin->beam_degrees = layout->options->drift_scan_beam;
}

// When the list is full, the two that lie closest become one.
static void add_notch(Origin *origin, Band notch) {
    Band all[MAX_NOTCHES + 1];
    uint32_t count = origin->notch_count + 1, closest = 0;
    memcpy(all, origin->notches, sizeof origin->notches);
    all[count - 1] = notch;
    if (count > MAX_NOTCHES) {
        for (uint32_t i = 1; i < MAX_NOTCHES; i++)
            if (all[i + 1].low_hz - all[i].high_hz < all[closest + 1].low_hz - all[closest].high_hz)
                closest = i;
        all[closest + 1].low_hz = all[closest].low_hz;
        memmove(&all[closest], &all[closest + 1], (--count - closest) * sizeof notch);
    }
    memcpy(origin->notches, all, sizeof origin->notches);
    origin->notch_count = count;
}

static void describe_notches(const Layout *layout, const Subband *subband, Origin *origin) {
    bool passes[SUBBAND_BINS];
    layout_passes(layout, subband, passes);
    for (size_t first = 0, end = 0; first < SUBBAND_BINS; first = end + 1) {
        for (end = first; end < SUBBAND_BINS && !passes[end];) end++;
        if (end == first) continue;
        Band notch = {fmax(layout_place_hz(layout, subband, first), subband->own.low_hz),
                      fmin(layout_place_hz(layout, subband, end), subband->own.high_hz)};
        if (notch.low_hz < notch.high_hz) add_notch(origin, notch);
    }
}

// A short workunit keeps every FFT length that fits, and so as much sensitivity as it can.
static bool describe_search(const Settings *wanted, Header *header, Error *error) {
    Settings *settings = &header->settings;
    *settings = *wanted;
    settings->chirps = allocate(wanted->chirp_count, sizeof(ChirpRange), error);
    if (!settings->chirps) return false;
    memcpy(settings->chirps, wanted->chirps, wanted->chirp_count * sizeof(ChirpRange));
    settings->analysis_fft_lengths &= 2 * header->sample_count - 1;
    settings->autocorr_fftlen = MIN(settings->autocorr_fftlen, header->sample_count);
    return true;
}

// The path across the sky is the true one. The angle range is scaled with the beam, so a source takes its
// true time to cross. A header must point somewhere, so what is not known is 0.
static bool describe_pointing(const Layout *layout, Header *header, Error *error) {
    const ObservingLog *observation = &layout->recording->observation;
    double ra_hours = isnan(observation->ra_hours) ? 0 : observation->ra_hours;
    double dec_degrees = isnan(observation->dec_degrees) ? 0 : observation->dec_degrees;
    double beam = layout->options->drift_scan_beam;
    if (beam == 0) return header_point(header, ra_hours, dec_degrees, error);

    double days_gone = header->start_julian_date - layout->recording->captures->start_julian_date;
    ra_hours = fmod(ra_hours + days_gone * SIDEREAL_HOURS_A_DAY, 24);
    double hours_swept = header_duration(header) / SECONDS_PER_DAY * SIDEREAL_HOURS_A_DAY;
    header->angle_range = 15 * hours_swept * fabs(phasor(turn_from(dec_degrees / 360)).re);
    if (!header_point(header, ra_hours < 0 ? ra_hours + 24 : ra_hours, dec_degrees, error)) return false;
    header->angle_range *= USUAL_BEAM_DEGREES / beam;
    return true;
}

bool describe_workunit(const Layout *layout, const Subband *subband, Window window, Header *header,
                       Error *error) {
    double seconds_in = (double)grid_input_at(&layout->grid, window.start) / layout->grid.input_rate;
    *header = (Header){
        .sample_count = window.length,
        .bits_per_sample = 2 * layout->options->bits,
        .start_julian_date = layout->capture->start_julian_date + seconds_in / SECONDS_PER_DAY,
    };
    snprintf(header->name, sizeof header->name, "%s", name_workunit(layout, subband, window.number).text);
    describe_band(layout, subband, header);
    describe_cut(layout, subband, window, &header->origin);
    describe_observation(layout, &header->origin);
    describe_notches(layout, subband, &header->origin);
    if (!describe_search(layout->options->settings, header, error)) return false;
    if (window.samples < window.length) header->settings.tracks.samples = window.samples;
    return describe_pointing(layout, header, error) && header_check(header, error);
}
