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

static Pointing pointing_at(const Header *header, double julian_date) {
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

Signal site_signal(const Site *site, uint32_t bin, double seconds) {
    const Header *header = site->prepared->header;
    double time = header->start_julian_date + seconds / SECONDS_PER_DAY;
    double frequency =
        site->place.kind == AUTOCORR ? header->center_hz : bin_frequency(header, site->at->length, bin);
    Pointing pointing = pointing_at(header, time);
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
