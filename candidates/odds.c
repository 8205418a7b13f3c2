#include "candidates/odds.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "candidates/gaussian_odds.h"
#include "client/folds.h"
#include "dsp/gamma.h"
#include "workunits/header_fields.h"

enum { PULSE_THRESHOLDS = 64 };

// Odds are estimates, good to a factor of 2. Settings that differ by this share change them less than that.
static const double TRAIT_TOLERANCE = 0.03;

// What two searches must share for one's odds to serve the other.
enum { ANALYSIS_TRAITS = 32, TRAITS = 4 + LOG_LENGTHS + ANALYSIS_TRAITS };

struct Odds {
    double traits[TRAITS];
    Settings settings; // without its chirps
    Plan plan;         // without its pairs
    // These two are worked out when first needed.
    double pulses[PULSE_THRESHOLDS + 1]; // by pulse_thresh
    GaussianOdds gaussians;
    bool knows_pulses, knows_gaussians;
};

static void list_traits(const Header *header, double traits[TRAITS]) {
    double beam = header_beam(header), *at = traits;
    *at++ = fmax(header->angle_range, beam / 2); // any less is a stare
    *at++ = beam;
    *at++ = header->sample_count;
    *at++ = header->sample_rate;
    for (size_t i = 0; i < LOG_LENGTHS; i++) *at++ = settings_drift_limit(&header->settings, 1U << i);
    for (const Field *field = ANALYSIS_CFG.fields; at < traits + TRAITS; field += field->name != NULL)
        *at++ = field->name ? field_get(field, header) : 0;
}

Odds *odds_create(const Header *header, const Plan *plan, Error *error) {
    Odds *odds = allocate(1, sizeof *odds, error);
    if (!odds) return NULL;
    *odds = (Odds){.settings = header->settings, .plan = *plan};
    odds->settings.chirps = NULL, odds->settings.chirp_count = 0;
    odds->plan.pairs = NULL, odds->plan.pair_count = 0;
    list_traits(header, odds->traits);
    return odds;
}

void odds_destroy(Odds *odds) {
    free(odds);
}

static bool has_traits(const Odds *odds, const double traits[TRAITS]) {
    for (size_t i = 0; i < TRAITS; i++)
        if (fabs(traits[i] - odds->traits[i]) > TRAIT_TOLERANCE * fabs(traits[i])) return false;
    return true;
}

Odds *odds_cache_find(OddsCache *cache, const Header *header, Error *error) {
    double traits[TRAITS];
    list_traits(header, traits);
    for (size_t i = 0; i < MOST_CACHED_ODDS && cache->items[i]; i++)
        if (has_traits(cache->items[i], traits)) return cache->items[i];

    Plan plan = {0};
    if (header->settings.analysis_fft_lengths && !plan_create(header, &plan, error)) return NULL;
    Odds *odds = odds_create(header, &plan, error);
    plan_free(&plan);
    if (!odds) return NULL;
    Odds **oldest = &cache->items[cache->made++ % MOST_CACHED_ODDS];
    odds_destroy(*oldest);
    return *oldest = odds;
}

void odds_cache_free(OddsCache *cache) {
    for (size_t i = 0; i < MOST_CACHED_ODDS; i++) odds_destroy(cache->items[i]);
    *cache = (OddsCache){0};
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
    if (!odds->knows_gaussians) gaussian_odds_simulate(&odds->settings, &odds->plan, &odds->gaussians);
    odds->knows_gaussians = true;
    return gaussian_odds_expected(&odds->gaussians, gaussian->null_chisqr);
}

double odds_expected(Odds *odds, const Signal *signal) {
    if (signal->kind == TRACK) return exp(-signal->significance);
    if (signal->kind == PULSE) return expected_pulses(odds, signal);
    if (signal->kind == GAUSSIAN) return expected_gaussians(odds, signal);
    double sum = 0, power = signal->peak_power;
    for (size_t log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        const LengthPlan *at = &odds->plan.lengths[log_length];
        if (signal->kind == SPIKE) sum += spikes_at(at, power);
        if (signal->kind == AUTOCORR) sum += autocorrelations_at(at, power);
        if (signal->kind == TRIPLET) sum += triplets_at(at, power, odds->settings.triplet_thresh);
    }
    return sum;
}
