#include "validator/omissions.h"

#include <stdlib.h>

#include "base/memory.h"
#include "client/plain_screen.h"
#include "client/search.h"
#include "validator/claim.h"
#include "validator/signal_index.h"

#define BEST_TOLERANCE 0.01

static size_t pairs_searched_whole(const Plan *plan, const Result *result) {
    if (!result->overflow) return plan->pair_count;
    uint32_t cut = 0;
    const Signal *last = result_classic_count(result) ? &result->signals[result->count - 1] : NULL;
    return last && plan_find_pair(plan, last->fft_len, last->chirp_rate, &cut) ? cut : 0;
}

// POSIX's drand48, which Windows lacks.
static double next_uniform(uint64_t *state) {
    *state = (*state * 0x5DEECE66D + 0xB) & ((UINT64_C(1) << 48) - 1);
    return (double)*state * 0x1p-48;
}

// Selection sampling, which keeps the search order.
static void draw_pairs(const Pair *all, size_t count, const Draw *draw, Pair *drawn) {
    uint64_t state = (uint64_t)draw->seed << 16 | 0x330E;
    for (size_t i = 0, taken = 0; taken < draw->pairs; i++)
        if (next_uniform(&state) * (double)(count - i) < (double)(draw->pairs - taken))
            drawn[taken++] = all[i];
}

// The plain screen shares no shortcut with those that volunteers run. With the gate closed, it finds only
// Gaussians that the whole search reports too.
static bool search_plainly(const Prepared *prepared, SearchState *state, Error *error) {
    Screen *screen = plain_screen_create(error);
    if (!screen) return false;
    SearchOptions options = {.max_signals = MAX_SIGNALS};
    SearchTally tally = {0};
    state->gate_closed = state->gaussian_reported = true;
    bool done = search_run(prepared, screen, &options, state, &tally, error) == SEARCH_DONE;
    screen->destroy(screen);
    return done;
}

static void note(Findings *findings, const Signal *found, const char *what) {
    Error *reason = findings_add(findings);
    if (!reason) return;
    error_set(reason, ERROR_INPUT, "%s: the %s at %.14g Hz, %+.5g Hz/s, fft_len %u, with peak_power %.6g",
              what, signal_kind_name(found->kind), found->freq, found->chirp_rate, found->fft_len,
              found->peak_power);
}

// The best Gaussian depends on the order of the whole search, and the best triplet is a reported one.
static void note_better_bests(const Result *found, const Result *result, Findings *findings) {
    static const SignalKind kinds[] = {SPIKE, AUTOCORR, PULSE};
    for (size_t i = 0; i < COUNT_OF(kinds) && !result->overflow; i++) {
        SignalKind kind = kinds[i];
        double to_beat = result->has_best[kind] ? signal_rank(&result->best[kind]) * (1 + BEST_TOLERANCE) : 0;
        if (found->has_best[kind] && signal_rank(&found->best[kind]) > to_beat)
            note(findings, &found->best[kind], "better than its best");
    }
}

static bool note_omissions(const Result *found, const Result *result, Findings *findings, Error *error) {
    SignalIndex *index = signal_index_create(result->signals, result->count, FOR_COMPARISON, error);
    if (!index) return false;
    for (const Signal *signal = found->signals; signal != found->signals + found->count; signal++) {
        const Signal *nearest = signal_index_nearest(index, signal);
        if (!nearest || signal_gap(signal, nearest, FOR_COMPARISON).size > 1)
            note(findings, signal, "left out");
    }
    note_better_bests(found, result, findings);
    bool finished = signal_index_check(index, error);
    signal_index_destroy(index);
    return finished;
}

static bool check_pairs(const Prepared *prepared, const Result *result, Findings *findings, Error *error) {
    SearchState state = {0};
    findings->count = 0;
    bool done =
        search_plainly(prepared, &state, error) && note_omissions(&state.result, result, findings, error);
    result_free(&state.result);
    return done;
}

// What stricter thresholds would not find was at the edge, and counts for nothing.
static bool check_with_margin(const Prepared *prepared, const Result *result, Findings *findings,
                              Error *error) {
    if (!check_pairs(prepared, result, findings, error)) return false;
    ShiftedPrepared strict;
    shift_thresholds(prepared, THRESHOLD_MARGIN, &strict);
    return findings->count == 0 || check_pairs(&strict.prepared, result, findings, error);
}

bool find_omissions(const Prepared *prepared, const Result *result, Draw *draw, Findings *findings,
                    Error *error) {
    size_t eligible = pairs_searched_whole(&prepared->plan, result);
    if (draw->pairs > eligible) draw->pairs = eligible;
    findings->count = 0;
    if (draw->pairs == 0) return true;

    Header without_tracks = *prepared->header;
    without_tracks.settings.tracks = (TrackSettings){0};
    Prepared part = *prepared;
    part.header = &without_tracks;
    part.plan.pair_count = draw->pairs;
    part.plan.pairs = allocate(draw->pairs, sizeof(Pair), error);
    if (!part.plan.pairs) return false;
    draw_pairs(prepared->plan.pairs, eligible, draw, part.plan.pairs);
    bool done = check_with_margin(&part, result, findings, error);
    free(part.plan.pairs);
    return done;
}
