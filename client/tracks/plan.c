#include "client/tracks/plan.h"

#include <math.h>

#include "client/tracks/pass.h"
#include "dsp/batch_fft.h"
#include "dsp/elementary.h"
#include "dsp/gamma.h"

enum { FEWEST_SPECTRA = 4, MOST_SPECTRA = 2048, SHORTEST = 256, LONGEST = 1 << 18, MOST_PASSES = 100000 };

// Following up seeds then takes about a fifth of the time.
static const double TRACKS_A_SEED = 5e6, FEWEST_NOISE_SEEDS = 16;

// Neighbouring tracks share cells, so fewer peak than are summed. This was fitted to noise.
static const double INDEPENDENT_SHARE = 0.75;

static bool cut_into_spectra(const Header *header, TrackPlan *plan, Error *error) {
    const TrackSettings *wanted = &header->settings.tracks;
    uint32_t samples = wanted->samples ? wanted->samples : header->sample_count;
    double duration = samples / header->sample_rate, spectra = FEWEST_SPECTRA;
    while (spectra * M_SQRT2 < duration / wanted->coherence) spectra *= 2;
    if (spectra > MOST_SPECTRA || samples / spectra < SHORTEST)
        return FAIL(
            error, ERROR_INPUT,
            "a coherence of %g s is too short: the limits are %d spectra a workunit, of %d samples at least",
            wanted->coherence, MOST_SPECTRA, SHORTEST);
    if (samples / spectra > LONGEST)
        return FAIL(error, ERROR_INPUT, "a coherence of %g s is too long: the limit is %d samples a spectrum",
                    wanted->coherence, LONGEST);
    plan->spectra = (uint32_t)spectra;
    plan->length = samples / plan->spectra / (2 * BATCH) * (2 * BATCH);
    while (!batch_fft_serves(plan->length)) plan->length -= 2 * BATCH;
    plan->seconds = plan->length / header->sample_rate;
    plan->bins_below = plan->length / (2 * header->ifft_len);
    return true;
}

static bool choose_shears(const Header *header, TrackPlan *plan, Error *error) {
    double limit = header->settings.tracks.drift_limit, cells_a_spectrum = 2 * plan->seconds * plan->seconds;
    double shears = fmax(ceil(limit * cells_a_spectrum), 1);
    double most = fmin(plan->length / 2.0, MOST_PASSES * PASS_SHEARS / 2.0);
    if (shears > most)
        return FAIL(error, ERROR_INPUT,
                    "tracks of %g Hz/s are past the limit of %.3g for this band and spectra of %.3g s: "
                    "lower the drift or the coherence",
                    limit, most / cells_a_spectrum, plan->seconds);
    plan->shears = (int32_t)shears;
    plan->pass_count = 1 + 2 * ((plan->shears + PASS_SHEARS / 2 - 1) / PASS_SHEARS);
    return true;
}

// A tree moves a track by up to half as many cells as there are spectra, so the range is that much wider.
static void choose_cells(const Header *header, TrackPlan *plan) {
    double first = -2.0 * plan->bins_below, end = first + 2.0 * plan->length;
    if (origin_is_known(&header->origin)) {
        double cells_a_hz = 2 * plan->seconds, reach = plan->spectra / 2.0 + TRACK_BOX / 2.0;
        double low = (header->origin.low_hz - header->base_hz) * cells_a_hz - reach;
        double high = (header->origin.high_hz - header->base_hz) * cells_a_hz + reach;
        first = fmin(fmax(first, floor(low)), end - TRACK_BOX);
        end = fmax(fmin(end, high), first + 1);
    }
    plan->first_cell = (int32_t)first;
    plan->cell_count = TRACK_BOX * (uint32_t)ceil((end - first) / TRACK_BOX);
}

// Sums of two squares are not spread evenly, so rounding them moves their mean, by more than long tracks can
// bear.
static double mean_rounded_power(uint32_t shift) {
    double weights[CELL_LIMIT], total = 0, sum = 0;
    for (uint32_t part = 0; part < CELL_LIMIT; part++) // rounding twice adds two twelfths to each
        weights[part] = (part ? 2 : 1) * exact_exp(-(double)(part * part) / (CELL_POWER + 4.0 / 12));
    for (uint32_t re = 0; re < CELL_LIMIT; re++)
        for (uint32_t im = 0; im < CELL_LIMIT; im++) {
            uint32_t power = (re * re + im * im + (1 << (shift - 1))) >> shift;
            total += weights[re] * weights[im];
            sum += weights[re] * weights[im] * power;
        }
    return sum / total;
}

// One bright cell counts for 16 times the mean at most, or for 8 among the most spectra.
static void scale_powers(TrackPlan *plan) {
    plan->power_shift = 2;
    while (plan->power_shift < 5 && (16 * CELL_POWER >> plan->power_shift) * plan->spectra > 1 << 16)
        plan->power_shift++;
    plan->power_cap =
        (uint32_t)fmin(16 * CELL_POWER >> plan->power_shift, (1 << 16) / (double)plan->spectra) - 1;
    plan->unit = mean_rounded_power(plan->power_shift);
}

static void set_thresholds(TrackPlan *plan) {
    double tracks = track_plan_size(plan);
    double seeds = fmin(fmax(tracks / TRACKS_A_SEED, FEWEST_NOISE_SEEDS), MOST_SEEDS / 2.0);
    for (uint32_t spectra = plan->spectra; spectra >= FEWEST_SPECTRA && plan->span_count < TRACK_SPANS;
         spectra /= 4)
        plan->spans[plan->span_count++].spectra = spectra;
    for (uint32_t i = 0; i < plan->span_count; i++) {
        TrackSpan *span = &plan->spans[i];
        span->share = i > 0 ? 0.125 : 1 - 0.125 * (plan->span_count - 1);
        span->log_trials = exact_log(tracks * INDEPENDENT_SHARE);
        double power =
            inverse_log_gamma_tail(span->spectra, exact_log(seeds * span->share) - span->log_trials);
        span->threshold = (uint32_t)ceil(power * plan->unit);
    }
}

bool track_plan_create(const Header *header, TrackPlan *plan, Error *error) {
    *plan = (TrackPlan){0};
    if (!settings_ask_for_tracks(&header->settings)) return true;
    if (!cut_into_spectra(header, plan, error) || !choose_shears(header, plan, error)) return false;
    choose_cells(header, plan);
    scale_powers(plan);
    set_thresholds(plan);
    return true;
}

int32_t pass_shear(const TrackPlan *plan, uint32_t pass) {
    int32_t from_last = (int32_t)(plan->pass_count - 1 - pass);
    return (from_last + 1) / 2 * (from_last % 2 ? PASS_SHEARS : -PASS_SHEARS);
}

const TrackSpan *span_of(const TrackPlan *plan, uint32_t spectra) {
    for (uint32_t i = 0; i < plan->span_count; i++)
        if (plan->spans[i].spectra == spectra) return &plan->spans[i];
    return NULL;
}

double log_seed_odds(const TrackSpan *span, uint32_t spectra, double power) {
    return span->log_trials + log_gamma_tail(spectra, power);
}
