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

static void describe_band(const Layout *layout, const Subband *subband, Header *header) {
    header->sample_rate = layout->sample_rate;
    header->ifft_len = IFFT_LEN;
    header->base_hz = subband->center_hz + layout->sample_rate * ((double)ZERO_PLACE / SUBBAND_BINS - 0.5);
    header->center_hz = fmax(subband->center_hz, 1); // the beam is scaled by it, so it cannot be 0 or less
    header->receiver_mhz = header->center_hz / 1e6;
    header->beam_width = USUAL_BEAM_DEGREES;
}

static void describe_origin(const Layout *layout, const Subband *subband, Window window, Origin *origin) {
    const Capture *capture = layout->capture;
    uint64_t first = layout_input_at(layout, window.start);
    *origin = (Origin){
        .sample_rate = layout->recording->sample_rate,
        .capture_start = (double)capture->first_sample,
        .capture_hz = capture->stated_hz,
        .first_sample = (double)(capture->first_sample + first),
        .sample_count = (double)(layout_input_at(layout, window.start + window.length) - first),
        .tuned_hz = layout->tuned_hz,
        .scale = layout->options->swap_iq ? -layout->stretch : layout->stretch,
        .window = (uint32_t)window.number,
        .subband = subband->number,
        .low_hz = subband->own.low_hz,
        .high_hz = subband->own.high_hz,
    };
    snprintf(origin->recording, sizeof origin->recording, "%s", layout->recording->name);
    snprintf(origin->datatype, sizeof origin->datatype, "%.15s",
             sample_format_name(layout->recording->format).text);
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

// The track is the true one. The angle range is scaled with the beam, so a source takes its true time to
// cross.
static bool describe_pointing(const Layout *layout, Header *header, Error *error) {
    const SplitOptions *options = layout->options;
    if (options->drift_scan_beam == 0)
        return header_point(header, options->ra_hours, options->dec_degrees, error);

    double days_gone = header->start_julian_date - layout->recording->captures->start_julian_date;
    double ra_hours = fmod(options->ra_hours + days_gone * SIDEREAL_HOURS_A_DAY, 24);
    double hours_swept = header_duration(header) / SECONDS_PER_DAY * SIDEREAL_HOURS_A_DAY;
    header->angle_range = 15 * hours_swept * fabs(phasor(turn_from(options->dec_degrees / 360)).re);
    if (!header_point(header, ra_hours < 0 ? ra_hours + 24 : ra_hours, options->dec_degrees, error))
        return false;
    header->angle_range *= USUAL_BEAM_DEGREES / options->drift_scan_beam;
    return true;
}

bool describe_workunit(const Layout *layout, const Subband *subband, Window window, Header *header,
                       Error *error) {
    double seconds_in = (double)layout_input_at(layout, window.start) / layout->input_rate;
    *header = (Header){
        .sample_count = window.length,
        .bits_per_sample = 2 * layout->options->bits,
        .start_julian_date = layout->capture->start_julian_date + seconds_in / SECONDS_PER_DAY,
    };
    snprintf(header->name, sizeof header->name, "%s.%04" PRIu64 ".%04u", layout->options->name, window.number,
             subband->number);
    describe_band(layout, subband, header);
    describe_origin(layout, subband, window, &header->origin);
    return describe_search(layout->options->settings, header, error) &&
           describe_pointing(layout, header, error) && header_compose(header, error);
}
