// Each place that a reported signal can come from is examined once, and each sighting there confirms at
// most one signal. So repeating a claim neither passes nor costs anything.
#include "validator/audit.h"

#include <stdlib.h>

#include "base/memory.h"
#include "client/locate.h"
#include "validator/claim_check.h"
#include "validator/signal_index.h"
#include "validator/track_audit.h"
#include "workunits/identity.h"

enum { MAX_PLACES = 1 << 21, MAX_SIGHTINGS = 4 * MAX_SIGNALS };

typedef struct {
    Place *items;
    size_t count, capacity;
} Places;

// One pass over the places.
typedef struct {
    const Result *result;
    Examiner *examiner;
    SignalIndex *unconfirmed;
    bool *confirmed; // for each reported signal
    size_t confirmed_count, sightings;
} Pass;

static bool add_location(Places *places, const Location *location, Error *error) {
    size_t size = location_size(location);
    if (places->count + size > MAX_PLACES)
        return FAIL(error, ERROR_INPUT, "its signals fit more than the limit of %d places", MAX_PLACES);
    Place *items = reserve(places->items, &places->capacity, places->count + size, sizeof *items, error);
    if (!items) return false;
    places->items = items;
    for (size_t i = 0; i < size; i++) items[places->count++] = location_place(location, i);
    return true;
}

static int compare_places(const void *a, const void *b) {
    return place_compare(a, b);
}

static void sort_and_drop_repeats(Places *places) {
    if (places->count == 0) return;
    qsort(places->items, places->count, sizeof *places->items, compare_places);
    size_t kept = 1;
    for (size_t i = 1; i < places->count; i++)
        if (place_compare(&places->items[kept - 1], &places->items[i]) != 0)
            places->items[kept++] = places->items[i];
    places->count = kept;
}

// A signal that has no place stays unconfirmed, and is explained with the others.
static bool list_places(const Prepared *prepared, const Result *result, Places *places, Error *error) {
    for (size_t i = 0; i < result->count; i++) {
        Location location;
        Error nowhere;
        if (result->signals[i].kind == TRACK) continue;
        if (locate_signal(prepared->header, &prepared->plan, &result->signals[i], &location, &nowhere) &&
            !add_location(places, &location, error))
            return false;
    }
    sort_and_drop_repeats(places);
    return true;
}

// A sample that goes through an FFT counts for several.
static double reads_at(const Plan *plan, const Place *place) {
    const LengthPlan *at = &plan->lengths[plan->pairs[place->pair].log_length];
    switch (place->kind) {
    case SPIKE: return 4.0 * at->length;
    case AUTOCORR: return 8.0 * at->length;
    case GAUSSIAN: return (double)at->length * at->spectra;
    default: return (double)at->length * at->segment_length;
    }
}

static bool is_affordable(const Plan *plan, const Places *places, double most_reads, Error *error) {
    double reads = 0;
    for (size_t i = 0; i < places->count; i++) reads += reads_at(plan, &places->items[i]);
    if (reads <= most_reads) return true;
    return FAIL(error, ERROR_INPUT,
                "auditing its signals would read %.3g samples, and the limit is %.3g; --unlimited lifts it",
                reads, most_reads);
}

static bool goes_on(const Pass *pass) {
    return pass->confirmed_count < result_classic_count(pass->result) && pass->sightings <= MAX_SIGHTINGS;
}

static bool confirm(void *context, const Sighting *sighting) {
    Pass *pass = context;
    if (!sighting->reportable) return true;
    pass->sightings++;
    const Signal *claimed = signal_index_nearest(pass->unconfirmed, &sighting->signal);
    if (claimed && sighting_bears_out(&sighting->signal, claimed)) {
        signal_index_remove(pass->unconfirmed, claimed);
        pass->confirmed[claimed - pass->result->signals] = true;
        pass->confirmed_count++;
    }
    return goes_on(pass);
}

static bool confirm_reported(Pass *pass, const Places *places, Error *error) {
    for (size_t i = 0; i < places->count && goes_on(pass); i++)
        examine_openly(pass->examiner, &places->items[i], (Witness){confirm, pass});
    if (pass->sightings > MAX_SIGHTINGS)
        return FAIL(error, ERROR_INPUT, "the places of its signals hold more than the limit of %d others",
                    MAX_SIGHTINGS);
    return signal_index_check(pass->unconfirmed, error);
}

static void judge_claim(const Prepared *prepared, const Pass *pass, Claim claim, Findings *findings) {
    Error why;
    if (claim.signal->kind == TRACK) return;
    if (claim.number ? pass->confirmed[claim.number - 1] : claim_holds(prepared, pass->examiner, claim, &why))
        return;
    Error *reason = findings_add(findings);
    if (!reason) return;
    if (claim.number && claim_holds(prepared, pass->examiner, claim, &why))
        error_set(&why, ERROR_INPUT, "it is listed more often than the samples hold it");
    *reason = why;
    error_prefix(reason, "%s", claim_text(claim).text);
}

static bool audit_places(const Prepared *prepared, const Result *result, const Places *places,
                         Findings *findings, Error *error) {
    Pass pass = {
        .result = result,
        .examiner = examiner_create(prepared, error),
        .unconfirmed = signal_index_create(result->signals, result->count, FOR_AUDIT, error),
        .confirmed = allocate(result->count, sizeof(bool), error),
    };
    bool done = pass.examiner && pass.unconfirmed && pass.confirmed && confirm_reported(&pass, places, error);
    for (size_t i = 0, count = claim_count(result); done && i < count; i++)
        judge_claim(prepared, &pass, claim_at(result, i), findings);
    examiner_destroy(pass.examiner);
    signal_index_destroy(pass.unconfirmed);
    free(pass.confirmed);
    return done;
}

void shift_thresholds(const Prepared *prepared, double share, ShiftedPrepared *shifted) {
    *shifted = (ShiftedPrepared){*prepared->header, *prepared};
    shifted->prepared.header = &shifted->header;
    shifted->prepared.plan.gaussian.null_chi_sq_thresh *= 1 + share;

    Settings *settings = &shifted->header.settings;
    settings->spike_thresh *= 1 + share;
    settings->autocorr_thresh *= 1 + share;
    settings->gauss_power_thresh *= 1 + share;
    settings->gauss_peak_power_thresh *= 1 + share;
    settings->gauss_chi_sq_thresh *= 1 - share;
    settings->pulse_thresh *= 1 + share;
    settings->triplet_thresh *= 1 + share;
}

// Laxer thresholds can also take a triplet away, so they only get the second word.
static bool audit_with_margin(const Prepared *prepared, const Result *result, const Places *places,
                              Findings *findings, Error *error) {
    if (!audit_places(prepared, result, places, findings, error)) return false;
    if (findings->count == 0) return true;
    ShiftedPrepared lax;
    Findings remaining = {0};
    shift_thresholds(prepared, -THRESHOLD_MARGIN, &lax);
    if (!audit_places(&lax.prepared, result, places, &remaining, error)) return false;
    if (remaining.count < findings->count) *findings = remaining;
    return true;
}

// Any spectrum with some power in it has a best spike.
static bool must_claim_something(const Prepared *prepared) {
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++)
        if (prepared->plan.lengths[log_length].pair_count && prepared->plan.lengths[log_length].spikes)
            return prepared->sample_power > 0;
    return false;
}

static bool is_worth_examining(const Prepared *prepared, const ResultFile *file, Error *why) {
    if (!same_workunit(prepared->header, &file->header, why))
        return FAIL_IN(why, "it is for another workunit");
    const Result *result = &file->result;
    if (claim_count(result) == result->track_count && must_claim_something(prepared))
        return FAIL(why, ERROR_INPUT, "it claims nothing%s, but a search of these samples has a best spike",
                    result->track_count ? " but tracks" : "");
    if (!settings_ask_for_tracks(&prepared->header->settings) &&
        (result->track_count || result->tracks_left_out))
        return FAIL(why, ERROR_INPUT, "it has tracks, but its workunit asks for none");
    return true;
}

bool audit_result(const Prepared *prepared, const ResultFile *file, double most_reads, Findings *findings,
                  Error *error) {
    findings->count = is_worth_examining(prepared, file, &findings->reasons[0]) ? 0 : 1;
    if (findings->count) return true;
    Places places = {0};
    bool done = list_places(prepared, &file->result, &places, error) &&
                is_affordable(&prepared->plan, &places, most_reads, error) &&
                audit_with_margin(prepared, &file->result, &places, findings, error);
    free(places.items);
    return done && (!settings_ask_for_tracks(&prepared->header->settings) ||
                    audit_tracks(prepared, &file->result, most_reads, findings, error));
}

bool may_be_of_another_version(const Result *result, Error *why) {
    if (result->version >= 8 && result->version < 9) return false;
    if (result->version > 0)
        error_set(why, ERROR_INPUT, "it states version %.2f, and only results of version 8 can be checked",
                  result->version);
    else
        error_set(why, ERROR_INPUT,
                  "it does not state version 8%s, and only results of that version can be checked",
                  result->overflow ? " (no overflow does)" : "");
    return true;
}
