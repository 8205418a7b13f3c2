#include "boinc/graphics/parts.h"

#include <math.h>

#include "candidates/path.h"
#include "report/evidence.h"
#include "report/picture.h"

static double fastest_drift(const Settings *settings) {
    double fastest = settings->tracks.drift_limit;
    for (uint32_t length = MIN_FFT_LENGTH; length <= MAX_SAMPLES; length *= 2)
        fastest = fmax(fastest, settings_drift_limit(settings, length));
    return fastest;
}

bool print_workunit_part(Json *json, const Header *header, Error *error) {
    const Origin *origin = &header->origin;
    json_open(json, NULL, '{');
    json_text(json, "name", header->name);
    json_text(json, "target", origin->target);
    json_text(json, "start", origin->is_undated ? "" : julian_to_utc(header->start_julian_date).text);
    json_number(json, "duration", searched_samples(header) / header->sample_rate, FINE_DIGITS);
    json_number(json, "frequency", header->center_hz, FULL_DIGITS);
    json_number(json, "sampleRate", header->sample_rate, FULL_DIGITS);
    json_number(json, "fastestDrift", fastest_drift(&header->settings), FINE_DIGITS);
    if (header->pointing_count && (origin->has_pointing || !origin_is_known(origin))) {
        json_number(json, "ra", header->pointings[0].ra_hours, FINE_DIGITS);
        json_number(json, "dec", header->pointings[0].dec_degrees, FINE_DIGITS);
    }
    bool printed = picture_print_ramp(json, "ramp", error);
    json_close(json, '}');
    return printed;
}

void print_progress_members(Json *json, const Prepared *prepared, const SearchState *state) {
    const Plan *plan = &prepared->plan;
    json_number(json, "done", state->progress, FINE_DIGITS);
    json_number(json, "reported", (double)state->result.count, FINE_DIGITS);
    const TrackPlan *tracks = &plan->tracks;
    if (state->next_pass < tracks->pass_count) // a shear is half a bin for each spectrum
        json_number(json, "drift",
                    pass_shear(tracks, state->next_pass) / (2 * tracks->seconds * tracks->seconds),
                    FINE_DIGITS);
    else if (state->next_pair < plan->pair_count)
        json_number(json, "drift", pair_drift_rate(plan, plan->pairs[state->next_pair]), FINE_DIGITS);
}

// Tracks have no best, but the strongest comes first.
const Signal *best_of_kind(const Result *result, SignalKind kind) {
    if (kind == TRACK) return result->track_count ? &result->signals[0] : NULL;
    return result->has_best[kind] ? &result->best[kind] : NULL;
}

static bool has_reported(const Result *result, SignalKind kind) {
    for (size_t i = 0; i < result->count; i++)
        if (result->signals[i].kind == kind) return true;
    return false;
}

bool print_best_part(Json *json, const Prepared *prepared, Odds *odds, const Result *result, SignalKind kind,
                     Error *error) {
    const Header *header = prepared->header;
    const Signal *best = best_of_kind(result, kind);
    bool is_reported = has_reported(result, kind);
    json_open(json, NULL, '{');
    json_text(json, "kind", signal_kind_name(kind));
    json_flag(json, "reported", is_reported);
    json_number(json, "expected", is_reported || kind != GAUSSIAN ? odds_expected(odds, best) : NAN,
                ROUGH_DIGITS);
    json_number(json, "time", signal_seconds(header, best), FINE_DIGITS);
    json_number(json, "freq", kind == AUTOCORR ? best->freq : wrap_into_band(header, best->detection_freq),
                FULL_DIGITS);
    json_number(json, "rate", best->chirp_rate, FINE_DIGITS);
    json_number(json, "length", best->fft_len, FINE_DIGITS);
    json_number(json, "period", kind == AUTOCORR ? best->delay : best->period, FINE_DIGITS);
    bool printed = evidence_print(json, "evidence", prepared, best, error);
    json_close(json, '}');
    return printed;
}
