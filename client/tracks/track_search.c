#include "client/tracks/track_search.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "client/tracks/follow.h"

typedef struct {
    const Prepared *prepared;
    Screen *screen;
    const SearchOptions *options;
    SearchState *state;
    SearchTally *tally;
    Error *error;
    CleanSamples clean;
    TreeTracks sent;
} TrackSearch;

static bool is_stopped(const TrackSearch *search) {
    return !may_proceed(search->options->stop_token);
}

// A screen may be wrong once, as on any stripe.
static bool sum_pass(TrackSearch *search, const TrackPass *pass) {
    for (int tries = 0; tries < 2; tries++) {
        double started = wall_seconds();
        search->sent.count = 0;
        if (!search->screen->sum_tracks(search->screen, pass, search->options->stop_token, &search->sent,
                                        search->error))
            return false;
        search->tally->track_sum_seconds += wall_seconds() - started;
        if (is_stopped(search)) return true;
        search->tally->proposals += search->sent.count;
        if (seeds_add_pass(&search->state->seeds, pass, &search->sent,
                           search->prepared->header->settings.tracks.odds, search->error))
            return true;
        if (search->error->kind != ERROR_DEVICE) return false;
        search->tally->faults++;
    }
    return FAIL_IN(search->error, "%s returns wrong numbers", search->screen->name);
}

// The seeds are followed up in the last pass's cells, so it ends only with that.
static bool finish(TrackSearch *search) {
    const Header *header = search->prepared->header;
    SearchState *state = search->state;
    search->tally->examined += state->seeds.count;
    search->clean.pieces.left_out += state->seeds.left_out;
    return follow_seeds(&search->clean, &state->seeds, header->settings.tracks.odds,
                        search->options->stop_token, search->error) &&
           (is_stopped(search) ||
            pieces_report(&search->clean.pieces, header, search->clean.plan, &state->result, search->error));
}

static SearchOutcome run_pass(TrackSearch *search, double share) {
    const TrackPlan *plan = search->clean.plan;
    SearchState *state = search->state;
    bool last = state->next_pass + 1 == plan->pass_count;
    Seeds before = state->seeds;
    TrackPass pass;
    track_pass_init(&pass, plan, state->next_pass);
    pass.cells = search->clean.cells;
    bool done = clean_samples_transform(&search->clean, pass.base_shear, search->options->stop_token,
                                        search->error) &&
                (is_stopped(search) || sum_pass(search, &pass)) &&
                (!last || is_stopped(search) || finish(search));
    if (!done || is_stopped(search)) {
        state->seeds = before;
        result_free(&state->result);
        return done ? SEARCH_STOPPED : SEARCH_FAILED;
    }
    if (last) state->seeds = (Seeds){0};
    state->next_pass++;
    double rest =
        fmax(share - state->progress, 0); // so that a search resumed on another screen never goes back
    state->progress += rest / (plan->pass_count - state->next_pass + 1);
    const SearchOptions *options = search->options;
    return !options->after_stripe || options->after_stripe(options->context, state, search->error)
               ? SEARCH_DONE
               : SEARCH_FAILED;
}

SearchOutcome search_tracks(const Prepared *prepared, Screen *screen, const SearchOptions *options,
                            double share, SearchState *state, SearchTally *tally, Error *error) {
    const TrackPlan *plan = &prepared->plan.tracks;
    if (state->next_pass >= plan->pass_count) return SEARCH_DONE;
    double started = wall_seconds();
    TrackSearch search = {prepared, screen, options, state, tally, error, {0}, {0}};
    SearchOutcome outcome =
        clean_samples_create(&search.clean, prepared->workunit, plan, options->stop_token, error)
            ? SEARCH_DONE
            : SEARCH_FAILED;
    while (outcome == SEARCH_DONE && state->next_pass < plan->pass_count) outcome = run_pass(&search, share);
    clean_samples_free(&search.clean);
    free(search.sent.items);
    tally->track_seconds += wall_seconds() - started;
    return outcome;
}

double track_search_seconds(const TrackPlan *plan, bool on_gpu) {
    double samples = (double)plan->spectra * plan->length;
    return samples * (45e-9 + 15e-9 * plan->pass_count) + (on_gpu ? 0 : track_plan_size(plan) * 0.5e-9);
}
