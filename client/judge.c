#include "client/judge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "client/science/gaussian_model.h"
#include "client/soundness.h"

// The judging of one stripe.
typedef struct {
    Judge *judge;
    SearchState *state;
    Error *error;
    Verdict verdict;
    const Place *place;            // under examination
    Place first_reported_gaussian; // all zeros, the very first place, if that was in an earlier stripe
    Sighting held_pulse;           // the leader so far of the segment at `held_place`
    Place held_place;
    bool holding, place_reports;
} Hearing;

static double least_rank(const Judge *judge, SignalKind kind) {
    if (kind == GAUSSIAN) return LEAST_GAUSSIAN_SCORE;
    return kind == PULSE ? judge->prepared->header->settings.pulse_display_thresh : 0;
}

static double rank_to_beat(const Judge *judge, const SearchState *state, SignalKind kind) {
    return state->result.has_best[kind] ? state->best_rank[kind] : least_rank(judge, kind);
}

// Rounded down, so that a bar never stands above the best.
static float bar_for(const Judge *judge, const SearchState *state, SignalKind kind) {
    return nextafterf((float)rank_to_beat(judge, state, kind), -INFINITY);
}

Bars judge_bars(const Judge *judge, const SearchState *state) {
    return (Bars){
        .spike = fmaxf(bar_for(judge, state, SPIKE), judge->promised.spike),
        .autocorrelation = fmaxf(bar_for(judge, state, AUTOCORR), judge->promised.autocorrelation),
        .pulse = fmaxf(bar_for(judge, state, PULSE), judge->promised.pulse),
        .gaussian = state->gaussian_reported ? INFINITY : bar_for(judge, state, GAUSSIAN),
        .gate_open = !state->gate_closed,
    };
}

static bool in_session(const Hearing *hearing) {
    return hearing->verdict == VERDICT_ACCEPTED && !hearing->state->result.overflow;
}

static void report(Hearing *hearing, const Signal *signal) {
    Result *result = &hearing->state->result;
    if (!result_append(result, signal, hearing->error)) hearing->verdict = VERDICT_FAILED;
    result->overflow = result_classic_count(result) >= hearing->judge->max_signals;
}

// Once a Gaussian has been reported, later ones must be reported to be best.
static bool shut_out(const Hearing *hearing, const Place *place) {
    return place->kind == GAUSSIAN && hearing->state->gaussian_reported &&
           place_compare(place, &hearing->first_reported_gaussian) >= 0;
}

static void weigh_for_best(Hearing *hearing, const Sighting *sighting) {
    SearchState *state = hearing->state;
    SignalKind kind = sighting->signal.kind;
    if (!sighting->reportable && shut_out(hearing, hearing->place)) return;
    double to_beat = rank_to_beat(hearing->judge, state, kind);
    bool wins_tie =
        sighting->rank == to_beat && place_compare(hearing->place, &hearing->judge->best_place[kind]) < 0;
    if (sighting->rank <= to_beat && !wins_tie) return;
    state->result.best[kind] = sighting->signal;
    state->result.has_best[kind] = true;
    state->best_rank[kind] = sighting->rank;
    hearing->judge->best_place[kind] = *hearing->place;
}

static void hold_pulse(Hearing *hearing, const Sighting *sighting) {
    if (hearing->holding && sighting->excess <= hearing->held_pulse.excess) return;
    hearing->held_pulse = *sighting;
    hearing->held_place = *hearing->place;
    hearing->holding = true;
}

// Reports the held pulse unless `next` is more folds of its segment.
static void release_pulse(Hearing *hearing, const Place *next) {
    const Place *held = &hearing->held_place;
    if (!hearing->holding ||
        (next && next->pair == held->pair && next->row == held->row && next->segment == held->segment))
        return;
    report(hearing, &hearing->held_pulse.signal);
    hearing->holding = false;
}

static bool see(void *context, const Sighting *sighting) {
    Hearing *hearing = context;
    weigh_for_best(hearing, sighting);
    if (!sighting->reportable) return true;
    hearing->place_reports = true;
    if (sighting->signal.kind == GAUSSIAN && !hearing->state->gaussian_reported) {
        hearing->state->gaussian_reported = true;
        hearing->first_reported_gaussian = *hearing->place;
    }
    if (sighting->signal.kind == PULSE)
        hold_pulse(hearing, sighting);
    else
        report(hearing, &sighting->signal);
    return in_session(hearing);
}

static void hear(Hearing *hearing, const Proposal *proposal) {
    if (in_session(hearing) && !may_proceed(hearing->judge->stop_token)) hearing->verdict = VERDICT_STOPPED;
    if (!in_session(hearing)) return;
    hearing->place_reports = false;
    hearing->place = &proposal->place;
    hearing->judge->examined++;
    double value = examine(hearing->judge->examiner, hearing->place, &hearing->state->gate_closed,
                           (Witness){see, hearing});
    if (hearing->verdict == VERDICT_ACCEPTED &&
        !proposal_is_borne_out(proposal, value, hearing->place_reports, hearing->error))
        hearing->verdict = VERDICT_FAULTY;
}

// Hears in search order all whose place in that order matters. Returns how many others it left at the front.
static size_t hear_in_order(Hearing *hearing, Proposals *proposals) {
    size_t left = 0;
    Place previous = {.pair = UINT32_MAX};
    for (size_t i = 0; i < proposals->count && in_session(hearing); i++) {
        Proposal *proposal = &proposals->items[i];
        if (place_compare(&proposal->place, &previous) == 0) continue;
        previous = proposal->place;
        release_pulse(hearing, &proposal->place);
        if (proposal->may_report || (proposal->place.kind == GAUSSIAN && !hearing->state->gate_closed))
            hear(hearing, proposal);
        else
            proposals->items[left++] = *proposal;
    }
    if (in_session(hearing)) release_pulse(hearing, NULL);
    return left;
}

static int by_search_order(const void *a, const void *b) {
    return place_compare(&((const Proposal *)a)->place, &((const Proposal *)b)->place);
}

static int by_falling_ceiling(const void *a, const void *b) {
    float first = ((const Proposal *)a)->ceiling, second = ((const Proposal *)b)->ceiling;
    return first != second ? (first < second) - (first > second) : by_search_order(a, b);
}

// The rest can only be bests. With the most promising first, nearly all are beaten before their turn.
static void hear_contenders(Hearing *hearing, Proposal *contenders, size_t count) {
    qsort(contenders, count, sizeof *contenders, by_falling_ceiling);
    for (size_t i = 0; i < count && in_session(hearing); i++) {
        const Place *place = &contenders[i].place;
        if (contenders[i].ceiling >= rank_to_beat(hearing->judge, hearing->state, place->kind) &&
            !shut_out(hearing, place))
            hear(hearing, &contenders[i]);
    }
}

// Leaves only the Gaussians, whose bar a screen cannot raise for itself. Returns how many.
static size_t put_off_contenders(Hearing *hearing, Proposal *contenders, size_t count) {
    size_t gaussians = 0;
    for (size_t i = 0; i < count && in_session(hearing); i++) {
        if (contenders[i].place.kind == GAUSSIAN)
            contenders[gaussians++] = contenders[i];
        else if (!proposals_append(&hearing->judge->waiting, &contenders[i], 1, hearing->error))
            hearing->verdict = VERDICT_FAILED;
    }
    return gaussians;
}

Verdict judge_stripe(Judge *judge, const Stripe *stripe, StripeOutput *output, SearchState *state,
                     Error *error) {
    if (!output_is_sound(judge->prepared, examiner_spectra(judge->examiner), stripe, output, error))
        return VERDICT_FAULTY;
    judge->promised.spike = fmaxf(judge->promised.spike, output->raised.spike);
    judge->promised.autocorrelation = fmaxf(judge->promised.autocorrelation, output->raised.autocorrelation);
    judge->promised.pulse = fmaxf(judge->promised.pulse, output->raised.pulse);
    Proposals *proposals = &output->proposals;
    if (proposals->count == 0) return VERDICT_ACCEPTED;

    Hearing hearing = {.judge = judge, .state = state, .error = error};
    qsort(proposals->items, proposals->count, sizeof(Proposal), by_search_order);
    size_t contenders = hear_in_order(&hearing, proposals);
    hear_contenders(&hearing, proposals->items, put_off_contenders(&hearing, proposals->items, contenders));
    return hearing.verdict;
}

static void start_afresh(Judge *judge, const SearchState *state) {
    judge->settled = *state;
    judge->waiting.count = 0;
    judge->promised = (Bars){0};
    memset(judge->best_place, 0, sizeof judge->best_place);
}

static bool promises_are_kept(const Judge *judge, const SearchState *state, Error *error) {
    Bars promised = judge->promised;
    if (promised.spike <= (float)rank_to_beat(judge, state, SPIKE) &&
        promised.autocorrelation <= (float)rank_to_beat(judge, state, AUTOCORR) &&
        promised.pulse <= (float)rank_to_beat(judge, state, PULSE))
        return true;
    return FAIL(error, ERROR_DEVICE, "a bar was raised above every signal before pair %u", state->next_pair);
}

Verdict judge_settle(Judge *judge, SearchState *state, Error *error) {
    Hearing hearing = {.judge = judge, .state = state, .error = error};
    if (judge->waiting.count > 0) hear_contenders(&hearing, judge->waiting.items, judge->waiting.count);
    if (in_session(&hearing) && !promises_are_kept(judge, state, error)) return VERDICT_FAULTY;
    if (hearing.verdict == VERDICT_ACCEPTED) start_afresh(judge, state);
    return hearing.verdict;
}

void judge_roll_back(Judge *judge, SearchState *state) {
    // Signals are only ever appended, so the old count undoes them wherever the list now lives.
    judge->settled.result.signals = state->result.signals;
    judge->settled.result.capacity = state->result.capacity;
    *state = judge->settled;
    start_afresh(judge, state);
}

bool judge_open(Judge *judge, const SearchState *state, Error *error) {
    start_afresh(judge, state);
    judge->examiner = examiner_create(judge->prepared, error);
    return judge->examiner;
}

void judge_close(Judge *judge) {
    examiner_destroy(judge->examiner);
    proposals_free(&judge->waiting);
}
