#include "client/science/site.h"

#include <math.h>

#include "base/text.h"

bool site_is_silent(const Site *site, double mean) {
    return !(mean > SILENCE * site->at->length * site->prepared->sample_power);
}

double site_seconds(const Site *site, double spectra) {
    return spectra * site->at->length / site->prepared->header->sample_rate;
}

static double bin_frequency(const Header *header, uint32_t length, uint32_t bin) {
    uint64_t bins_below_base = length / (2 * (uint64_t)header->ifft_len);
    double signed_bin = bin < length - bins_below_base ? bin : (double)bin - length;
    return header->base_hz + header->sample_rate * signed_bin / length;
}

Signal site_signal(const Site *site, uint32_t bin, double seconds) {
    const Header *header = site->prepared->header;
    double time = header->start_julian_date + seconds / SECONDS_PER_DAY;
    double frequency =
        site->place.kind == AUTOCORR ? header->center_hz : bin_frequency(header, site->at->length, bin);
    Pointing pointing = header_pointing_at(header, time);
    return (Signal){
        .kind = site->place.kind,
        .time = time,
        .ra = pointing.ra_hours,
        .decl = pointing.dec_degrees,
        .freq = frequency,
        .detection_freq = wrap_into_band(header, frequency + site->drift_rate * seconds),
        .chirp_rate = site->drift_rate,
        .fft_len = site->at->length,
    };
}
