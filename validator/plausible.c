#include "validator/plausible.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "validator/claim.h"

#define LEEWAY 1.01 // as much as two results may differ by

typedef struct {
    const char *name;
    double value, least, most;
} Bound;

static bool all_within(const Bound *bounds, size_t count, Error *why) {
    for (const Bound *at = bounds; at < bounds + count; at++)
        if (!(at->value >= at->least && at->value <= at->most))
            return FAIL(why, ERROR_INPUT, "%s is %.14g, outside %.14g to %.14g", at->name, at->value,
                        at->least, at->most);
    return true;
}

#define ALL_WITHIN(why, ...)                                                                                 \
    all_within((const Bound[]){__VA_ARGS__}, COUNT_OF(((const Bound[]){__VA_ARGS__})), why)

// Negative if no search of this header takes spectra of that length.
static double fastest_drift(const Header *header, const Signal *signal) {
    // Rates are rounded to a grid, by less than the step that stayed within the limit.
    if (signal->kind != TRACK) return 1.5 * settings_drift_limit(&header->settings, signal->fft_len);
    if (!settings_ask_for_tracks(&header->settings) || signal->fft_len > header->sample_count) return -1;
    // A bright track is followed past the limit, however steep it is.
    return 2 * header->sample_rate * header->sample_rate / signal->fft_len;
}

static bool lies_in_workunit(const Header *header, const Signal *signal, Error *why) {
    double drift = fastest_drift(header, signal);
    if (drift < 0) return FAIL(why, ERROR_INPUT, "fft_len %u is not searched", signal->fft_len);
    double start = header->start_julian_date, second = 1 / SECONDS_PER_DAY;
    double end = start + header_duration(header) * second;
    double lowest = header_lowest_hz(header);
    double low = fmin(lowest, header->center_hz) - 1,
           high = fmax(lowest + header->sample_rate, header->center_hz) + 1;
    // A track's `freq` is where its line would be at the first sample, which it need not reach.
    double beyond = signal->kind == TRACK ? drift * header_duration(header) : 0;
    return ALL_WITHIN(why, {"chirp_rate", signal->chirp_rate, -drift, drift},
                      {"time", signal->time, start - second, end + second},
                      {"freq", signal->freq, low - beyond, high + beyond},
                      {"detection_freq", signal->detection_freq, low, high}, {"ra", signal->ra, 0, 24},
                      {"decl", signal->decl, -90, 90});
}

// A power is measured against a mean that it is part of, so it cannot pass the number of points in that mean.
static bool is_possible(const Header *header, Claim claim, Error *why) {
    const Settings *settings = &header->settings;
    const Signal *signal = claim.signal;
    double least = claim.number ? 1 / LEEWAY : 0; // of a threshold, which only a reported signal must pass
    double peak = signal->peak_power, length = signal->fft_len * LEEWAY;
    double spectra = LEEWAY * header->sample_count / signal->fft_len;
    double duration = header_duration(header);
    switch (signal->kind) {
    case SPIKE: return ALL_WITHIN(why, {"peak_power", peak, least * settings->spike_thresh, length});
    case AUTOCORR:
        return ALL_WITHIN(why, {"peak_power", peak, least * settings->autocorr_thresh, length},
                          {"delay", signal->delay, 0, length / 2 / header->sample_rate});
    case GAUSSIAN:
        return ALL_WITHIN(why, {"mean_power", signal->mean_power, 0, settings->gauss_pot_length},
                          {"peak_power", peak, least * settings->gauss_peak_power_thresh * signal->mean_power,
                           settings->gauss_pot_length},
                          {"chisqr", signal->chisqr, 0, settings->gauss_chi_sq_thresh * LEEWAY},
                          {"sigma", signal->sigma, 0, INFINITY});
    case PULSE:
        return ALL_WITHIN(
            why, {"peak_power", peak, 0, spectra}, {"mean_power", signal->mean_power, 0, INFINITY},
            {"thresh", signal->thresh, 0, INFINITY}, {"snr", signal->snr, least * signal->thresh, INFINITY},
            {"period", signal->period, 0, duration / 2});
    case TRACK:
        return ALL_WITHIN(why, {"peak_power", peak, 0, INFINITY},
                          {"duration", signal->duration, 0, duration * LEEWAY},
                          {"width", signal->width, 0, header->sample_rate * LEEWAY});
    default:
        return ALL_WITHIN(why, {"peak_power", peak, settings->triplet_thresh / LEEWAY, spectra},
                          {"mean_power", signal->mean_power, 0, INFINITY},
                          {"period", signal->period, 0, duration / 2});
    }
}

static bool has_its_best(const Result *result, const Signal *signal, Error *why) {
    if (result->overflow || signal->kind == GAUSSIAN || signal->kind == TRACK) return true;
    const char *kind = signal_kind_name(signal->kind);
    if (!result->has_best[signal->kind]) return FAIL(why, ERROR_INPUT, "there is no best_%s", kind);
    if (signal_rank(signal) > signal_rank(&result->best[signal->kind]) * LEEWAY)
        return FAIL(why, ERROR_INPUT, "it is stronger than best_%s", kind);
    return true;
}

static bool is_whole(const Result *result, size_t max_signals, Error *why) {
    size_t count = result_classic_count(result);
    if (result->overflow && count != max_signals)
        return FAIL(why, ERROR_INPUT, "it ends like an overflow, but after %zu signals and not %zu", count,
                    max_signals);
    if (!result->overflow && count >= max_signals)
        return FAIL(why, ERROR_INPUT, "it has %zu signals, but a search stops at %zu", result->count,
                    max_signals);
    return true;
}

static bool has_the_tracks_asked_for(const Result *result, const TrackSettings *settings, Error *why) {
    for (size_t i = 0; i < result->track_count; i++)
        if (result->signals[i].kind != TRACK)
            return FAIL(why, ERROR_INPUT, "signal %zu comes before a track, but tracks come first", i + 1);
    if (result->track_count > settings->most)
        return FAIL(why, ERROR_INPUT, "it has %zu tracks, but its header asks for at most %u",
                    result->track_count, settings->most);
    // The strongest is listed however weak it is, as a proof of work.
    for (size_t i = 0; i < result->track_count && result->track_count > 1; i++)
        if (!ALL_WITHIN(why, {"significance", result->signals[i].significance, -log(settings->odds * LEEWAY),
                              INFINITY}))
            return FAIL_IN(why, "%s", claim_text(claim_at(result, i)).text);
    return true;
}

bool result_is_plausible(const ResultFile *file, Error *why) {
    const Result *result = &file->result;
    const Settings *settings = &file->header.settings;
    if (!is_whole(result, settings->max_signals, why) ||
        !has_the_tracks_asked_for(result, &settings->tracks, why))
        return false;
    for (size_t i = 0, count = claim_count(result); i < count; i++) {
        Claim claim = claim_at(result, i);
        if (!lies_in_workunit(&file->header, claim.signal, why) || !is_possible(&file->header, claim, why) ||
            !has_its_best(result, claim.signal, why))
            return FAIL_IN(why, "%s", claim_text(claim).text);
    }
    return true;
}
