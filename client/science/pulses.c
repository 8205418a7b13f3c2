// Pulses: a segment folded at one period, and then at half of it, a quarter, and so on.
#include <math.h>

#include "client/science/folded.h"
#include "client/science/searches.h"
#include "dsp/gamma.h"

// What a sum of `adds` noise powers passes, anywhere in the fold, with a chance of e^-pulse_thresh.
static double threshold_of(const Site *site, PulseThresholds *thresholds, const Folded *folded) {
    struct KnownThreshold *known =
        &thresholds->known[(folded->width + 2741 * folded->adds) % THRESHOLD_MEMORY];
    if (known->adds != folded->adds || known->width != folded->width) {
        double log_chance = -site->settings->pulse_thresh - exact_log(folded->width);
        *known = (struct KnownThreshold){folded->adds, folded->width,
                                         inverse_log_gamma_tail(folded->adds, log_chance)};
    }
    return known->value;
}

static double highest_sum(const Folded *folded) {
    double top = 0;
    for (uint32_t i = 0; i < folded->width; i++) top = folded->sums[i] > top ? folded->sums[i] : top;
    return top;
}

static void add_profile(const Folded *folded, double top, Signal *signal) {
    double bottom = top;
    for (uint32_t i = 0; i < folded->width; i++) bottom = fmin(bottom, folded->sums[i]);
    signal->pot_length = folded->width;
    for (uint32_t i = 0; top > bottom && i < folded->width; i++)
        signal->pot[i] = (uint8_t)floor((folded->sums[i] - bottom) / (top - bottom) * 255);
}

static bool show_pulse(const Site *site, const Segment *segment, const Folded *folded, double top,
                       double threshold) {
    double adds = folded->adds, mean = segment->mean;
    double snr = (top / adds - mean) * sqrt(adds) / mean, snr_threshold = (threshold / adds - 1) * sqrt(adds);
    uint32_t middle = segment->start + segment->length / 2;
    Sighting sighting = {
        .signal = site_signal(site, site->place.row, site_seconds(site, middle + 0.5)),
        .reportable = top > mean * threshold,
        .rank = snr / snr_threshold,
        .excess = (top - mean * threshold) / adds,
    };
    Signal *signal = &sighting.signal;
    signal->peak_power = to_single(top / (adds * mean) - 1);
    signal->mean_power = to_single(mean);
    signal->period = to_single(site_seconds(site, folded->period));
    signal->snr = to_single(snr);
    signal->thresh = to_single(snr_threshold);
    signal->len_prof = folded->width;
    if (folded->width < site->settings->pulse_pot_length) add_profile(folded, top, signal);
    return site_show(site, &sighting);
}

// Raises `highest_score` to the fold's. False if the witness has seen enough.
static bool try_levels(const Site *site, const Segment *segment, Folded folded, PulseThresholds *thresholds,
                       double *highest_score) {
    for (uint32_t level = 0; level < site->at->fold_levels; level++, folded = fold_next_level(folded)) {
        double top = highest_sum(&folded), threshold = threshold_of(site, thresholds, &folded);
        double score = (top / segment->mean - folded.adds) / (threshold - folded.adds);
        *highest_score = fmax(*highest_score, score);
        if (score > site->settings->pulse_display_thresh &&
            !show_pulse(site, segment, &folded, top, threshold))
            return false;
    }
    return true;
}

double find_pulses(const Site *site, const Segment *segment, PulseThresholds *thresholds, double *scratch) {
    FoldGroup group = group_from_code(site->place.folds);
    double highest_score = 0;
    for (uint32_t index = group.terms - 1; index-- > 0;) {
        Fold fold = fold_in_group(group, index);
        if (fold_exists(fold, segment->length) &&
            !try_levels(site, segment, fold_first_level(segment->power, fold, scratch), thresholds,
                        &highest_score))
            break;
    }
    return highest_score;
}
