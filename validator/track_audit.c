#include "validator/track_audit.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "client/plain_screen.h"
#include "client/tracks/track_search.h"
#include "validator/claim.h"

static const double READS_A_SECOND = 1e8;

// Every program gives the same bytes, so a track may differ only as printing to 14 digits rounds it.
static const Field *first_difference(const Signal *claimed, const Signal *found) {
    for (const SignalField *row = SIGNAL_FIELDS; row->field.name; row++) {
        if (row->always_zero || !signal_field_applies(row, TRACK)) continue;
        double value = field_get(&row->field, found);
        if (fabs(field_get(&row->field, claimed) - value) > 1e-13 * fabs(value)) return &row->field;
    }
    return NULL;
}

static void check_claim(Findings *findings, Claim claim, const Signal *found) {
    const Field *wrong = found ? first_difference(claim.signal, found) : NULL;
    Error *reason = wrong || !found ? findings_add(findings) : NULL;
    if (reason && wrong)
        error_set(reason, ERROR_INPUT, "%s: its %s is %.14g, and the samples give %.14g",
                  claim_text(claim).text, wrong->name, field_get(wrong, claim.signal),
                  field_get(wrong, found));
    else if (reason)
        error_set(reason, ERROR_INPUT, "%s: the samples hold no such track", claim_text(claim).text);
}

// The true track that is nearest in frequency and not yet claimed, if it is near at all.
static const Signal *counterpart(const Result *truth, const bool *claimed, const Signal *track) {
    const Signal *nearest = NULL;
    double least = 1 + track->width; // Hz
    for (size_t i = 0; i < truth->count; i++) {
        double apart = fabs(truth->signals[i].freq - track->freq) +
                       fabs(truth->signals[i].chirp_rate - track->chirp_rate);
        if (!claimed[i] && apart < least) least = apart, nearest = &truth->signals[i];
    }
    return nearest;
}

static void hold_against(const Result *truth, const Result *result, bool *claimed, Findings *findings) {
    for (size_t i = 0; i < result->count; i++) {
        const Signal *track = &result->signals[i];
        if (track->kind != TRACK) continue;
        const Signal *found = counterpart(truth, claimed, track);
        if (found) claimed[found - truth->signals] = true;
        check_claim(findings, claim_at(result, i), found);
    }
    for (size_t i = 0; i < truth->count; i++) {
        Error *reason = claimed[i] ? NULL : findings_add(findings);
        if (reason)
            error_set(reason, ERROR_INPUT, "it leaves out the track at %.14g Hz, %+.5g Hz/s",
                      truth->signals[i].freq, truth->signals[i].chirp_rate);
    }
    Error *reason = result->tracks_left_out == truth->tracks_left_out ? NULL : findings_add(findings);
    if (reason)
        error_set(reason, ERROR_INPUT, "it says that %u tracks found no room, and the samples give %u",
                  result->tracks_left_out, truth->tracks_left_out);
}

bool audit_tracks(const Prepared *prepared, const Result *result, double most_reads, Findings *findings,
                  Error *error) {
    double reads = READS_A_SECOND * track_search_seconds(&prepared->plan.tracks, false);
    if (reads > most_reads)
        return FAIL(error, ERROR_INPUT,
                    "auditing its tracks would cost as much as reading %.3g samples, and the limit is %.3g; "
                    "--unlimited lifts it",
                    reads, most_reads);
    Screen *screen = plain_screen_create(error);
    SearchState state = {0};
    bool done = screen && search_tracks(prepared, screen, &(SearchOptions){0}, 1, &state, &(SearchTally){0},
                                        error) == SEARCH_DONE;
    bool *claimed = done ? allocate(state.result.count, sizeof *claimed, error) : NULL;
    if (claimed) hold_against(&state.result, result, claimed, findings);
    done = claimed != NULL;
    free(claimed);
    result_free(&state.result);
    if (screen) screen->destroy(screen);
    return done;
}
