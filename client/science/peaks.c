// Spikes and autocorrelations: the strongest points of one spectrum, or of its cosine transform.
#include <math.h>

#include "client/science/searches.h"
#include "dsp/dechirp.h"

typedef struct {
    const double *values;
    uint32_t count;
    double mean, threshold;
    uint32_t most; // peaks to take
} Series;

// The strongest point after point 0 that ranks below `previous`, or 0 if none is left. Ties go to the first.
static uint32_t next_strongest(const Series *series, uint32_t previous) {
    double ceiling = previous ? series->values[previous] : INFINITY, top = -1;
    uint32_t strongest = 0;
    for (uint32_t i = 1; i < series->count; i++) {
        double value = series->values[i];
        if (value > top && (value < ceiling || (value == ceiling && i > previous)))
            top = value, strongest = i;
    }
    return strongest;
}

static double find_peaks(const Site *site, const Series *series) {
    uint32_t peak = next_strongest(series, 0);
    double highest = series->values[peak] / series->mean;
    for (uint32_t taken = 1; peak; peak = next_strongest(series, peak), taken++) {
        Sighting sighting = {
            .signal = site_signal(site, peak, site_seconds(site, site->place.row + 0.5)),
            .rank = series->values[peak] / series->mean,
        };
        sighting.reportable = sighting.rank > series->threshold;
        sighting.signal.peak_power = to_single(sighting.rank);
        sighting.signal.mean_power = 1;
        if (site->place.kind == AUTOCORR) sighting.signal.delay = peak / site->prepared->header->sample_rate;
        if (!site_show(site, &sighting) || !sighting.reportable || taken == series->most) break;
    }
    return highest;
}

double find_spikes(const Site *site, const double *spectrum) {
    uint32_t length = site->at->length;
    double mean = ordered_sum(spectrum, length) / length;
    if (site_is_silent(site, mean)) return NAN;
    const Settings *settings = site->settings;
    return find_peaks(
        site, &(Series){spectrum, length, mean, settings->spike_thresh, settings->spikes_per_spectrum});
}

double find_autocorrelations(const Site *site, const double *spectrum, const double *autocorrelation) {
    uint32_t length = site->at->length;
    if (site_is_silent(site, ordered_sum(spectrum, length) / length)) return NAN;
    // Half as many values as bins, yet the official mean divides by all the bins.
    double mean = ordered_sum(autocorrelation, length / 2) / length;
    const Settings *settings = site->settings;
    return find_peaks(site, &(Series){autocorrelation, length / 2, mean, settings->autocorr_thresh,
                                      settings->autocorr_per_spectrum});
}
