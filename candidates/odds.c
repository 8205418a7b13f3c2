#include "candidates/odds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "candidates/gaussian_odds.h"
#include "client/folds.h"
#include "dsp/gamma.h"

enum { PULSE_THRESHOLDS = 64 };

// In noise, an autocorrelation's peak_power is this times a chi-square of one degree of freedom, because
// delay 0 holds four fifths of the sum that it is measured against.
static const double AUTOCORR_SCALE = 0.4;

struct Odds {
    Header header; // without what it points to
    Plan plan;     // likewise
    double drift_limits;
    // These two are worked out when first needed.
    double pulses[PULSE_THRESHOLDS + 1]; // by pulse_thresh
    GaussianOdds gaussians;
    bool knows_pulses, knows_gaussians;
};

static double sum_of_drift_limits(const Settings *settings) {
    double sum = 0;
    for (size_t i = 0; i < settings->chirp_count; i++)
        sum += settings->chirps[i].chirp_limit * settings->chirps[i].fft_len_flags;
    return sum;
}

Odds *odds_create(const Header *header, const Plan *plan, Error *error) {
    Odds *odds = allocate(1, sizeof *odds, error);
    if (!odds) return NULL;
    *odds = (Odds){.header = *header, .plan = *plan, .drift_limits = sum_of_drift_limits(&header->settings)};
    return odds;
}

void odds_destroy(Odds *odds) {
    free(odds);
}

bool odds_suit(const Odds *odds, const Header *header) {
    const Header *own = &odds->header;
    size_t numbers = offsetof(Settings, bsmooth_boxcar_length);
    return header->sample_count == own->sample_count && header->sample_rate == own->sample_rate &&
           header->angle_range == own->angle_range && header->beam_width == own->beam_width &&
           fabs(header->center_hz - own->center_hz) <= 0.01 * own->center_hz &&
           sum_of_drift_limits(&header->settings) == odds->drift_limits &&
           memcmp(&header->settings, &own->settings, numbers) == 0;
}

// The chance that chosen ones of n noise powers each pass a bar, where the bars add up to `total` means.
static double chance_of_bars(double total, double n) {
    return total < n ? exp((n - 1) * log1p(-total / n)) : 0;
}

// The chance that `adds` of n noise powers add up to more than `total` means: a beta tail, as a binomial sum.
static double chance_of_sum(double adds, double total, double n) {
    if (total >= n) return 0;
    double p = total / n, sum = 0;
    int k = (int)adds - 1;
    double term = exp(lgamma(n) - lgamma(k + 1) - lgamma(n - k) + k * log(p) + (n - 1 - k) * log1p(-p));
    for (; k >= 0 && term > 1e-9 * sum; k--) {
        sum += term;
        term *= k / (n - k) * (1 - p) / p;
    }
    return sum;
}

static double bins_searched(const LengthPlan *at, size_t pair_count) {
    return (double)pair_count * (at->length - 1.0);
}

static double spikes_at(const LengthPlan *at, double power) {
    if (!at->spikes) return 0;
    // A spectrum reports only its strongest bin.
    double per_spectrum = -expm1(-(at->length - 1.0) * chance_of_bars(power, at->length));
    return (double)at->pair_count * at->spectra * per_spectrum;
}

static double autocorrelations_at(const LengthPlan *at, double power) {
    if (!at->autocorrelations) return 0;
    double per_delay = erfc(sqrt(fmax(power, 0) / (2 * AUTOCORR_SCALE)));
    return (double)at->pair_count * at->spectra * -expm1(-per_delay * at->length / 2);
}

// All three points are hot, and one at least reaches `power`.
static double triplets_at(const LengthPlan *at, double power, double hot) {
    if (!at->triplets) return 0;
    double n = at->segment_length, top = fmax(power, hot);
    double chance = 3 * chance_of_bars(top + 2 * hot, n) - 3 * chance_of_bars(2 * top + hot, n) +
                    chance_of_bars(3 * top, n);
    double trios = 1.5 * (n - 3) * (n - 4) / 2; // ends 4 or more apart; half of them have two middles
    return bins_searched(at, at->pair_count) * at->segment_count * trios * chance;
}

// The folds of middling period stand for all that have as many terms.
static double pulses_at(const LengthPlan *at, double pulse_thresh) {
    uint32_t n = at->segment_length;
    double per_segment = 0;
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS && at->pulse_pair_count; terms++) {
        uint32_t shortest = shortest_span(terms, n), longest = longest_span(terms, n);
        for (uint32_t level = 0; level < at->fold_levels && shortest <= longest; level++) {
            double width = fold_width((Fold){terms, (shortest + longest) / 2}) >> level,
                   adds = terms << level;
            if (width < 1) break;
            double bar = inverse_log_gamma_tail(adds, -pulse_thresh - log(width));
            per_segment += (longest - shortest + 1) * width * chance_of_sum(adds, bar, n);
        }
    }
    return bins_searched(at, at->pulse_pair_count) * at->segment_count * -expm1(-per_segment);
}

// The highest pulse_thresh at which it would still be reported: that ranks folds of every shape alike.
static double pulse_rarity(const Signal *pulse) {
    if (!(pulse->peak_power > 0 && pulse->snr > 0)) return 0;
    double adds = fmin(fmax(round(pow(pulse->snr / pulse->peak_power, 2)), 1), MAX_SAMPLES);
    double total = adds * (1 + fmin(pulse->peak_power, MAX_SAMPLES));
    return -log_gamma_tail(adds, total) - log(fmax(pulse->len_prof, 1));
}

static double expected_pulses(Odds *odds, const Signal *pulse) {
    for (int thresh = 1; thresh <= PULSE_THRESHOLDS && !odds->knows_pulses; thresh++)
        for (size_t log_length = 0; log_length < LOG_LENGTHS; log_length++)
            odds->pulses[thresh] += pulses_at(&odds->plan.lengths[log_length], thresh);
    odds->knows_pulses = true;

    double rarity = fmax(pulse_rarity(pulse), 1);
    size_t below = (size_t)fmin(rarity, PULSE_THRESHOLDS - 1);
    if (odds->pulses[below] == 0) return 0;
    return odds->pulses[below] * pow(odds->pulses[below + 1] / odds->pulses[below], rarity - (double)below);
}

static double expected_gaussians(Odds *odds, const Signal *gaussian) {
    if (!odds->knows_gaussians) gaussian_odds_simulate(&odds->header.settings, &odds->plan, &odds->gaussians);
    odds->knows_gaussians = true;
    return gaussian_odds_expected(&odds->gaussians, gaussian->null_chisqr);
}

double odds_expected(Odds *odds, const Signal *signal) {
    if (signal->kind == PULSE) return expected_pulses(odds, signal);
    if (signal->kind == GAUSSIAN) return expected_gaussians(odds, signal);
    double sum = 0, power = signal->peak_power;
    for (size_t log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        const LengthPlan *at = &odds->plan.lengths[log_length];
        if (signal->kind == SPIKE) sum += spikes_at(at, power);
        if (signal->kind == AUTOCORR) sum += autocorrelations_at(at, power);
        if (signal->kind == TRIPLET) sum += triplets_at(at, power, odds->header.settings.triplet_thresh);
    }
    return sum;
}

size_t odds_pair_count(const Odds *odds) {
    return odds->plan.pair_count;
}
