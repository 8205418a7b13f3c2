#include "client/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/memory.h"
#include "client/judge.h"
#include "client/soundness.h"
#include "client/tracks/track_search.h"

// Stripes start small and grow this fast, since a stripe sends all that beats the bests before it.
static const double STRIPE_GROWTH = 3, SHARED_STRIPE_GROWTH = 8;
// A stripe too short to share anything takes about this many times its cost more.
static const double MOST_LOST_BY_ENDS = 3, SHARE_FOR_ENDS = 0.05;
enum { FIRST_STRIPE_PAIRS = 16, FAULTS_TOLERATED = 1, CAREFUL_STRIPES = 4 };

typedef struct {
    const Plan *plan;
    Screen *screen;
    const SearchOptions *options;
    SearchState *state;
    SearchTally *tally;
    Error *error;
    Judge judge;
    StripeOutput *output;

    Stripe in_flight[MAX_STRIPES_IN_FLIGHT]; // the oldest first
    int in_flight_count;
    uint32_t next_to_submit;
    double pair_cost[LOG_LENGTHS][2]; // by length, without and with pulses
    double cost_left;
    double most_pairs, most_cost;   // of the next stripe
    double timed_since, timed_cost; // of the stripes that have been collected since the last one was resized
    double settled_at;
    int careful_stripes_left, faults_running;
} Search;

static double pair_cost(const Search *search, uint32_t index) {
    Pair pair = search->plan->pairs[index];
    return search->pair_cost[pair.log_length][pair.pulses];
}

static double cost_of(const Search *search, uint32_t first, size_t count) {
    double cost = 0;
    for (uint32_t i = 0; i < count; i++) cost += pair_cost(search, first + i);
    return cost;
}

static double rough_seconds(const Plan *plan, const Screen *screen, int log_length, bool pulses) {
    Pair pair = {.log_length = (uint8_t)log_length, .pulses = pulses};
    if (plan->lengths[log_length].pair_count == 0) return 0;
    return screen->pair_seconds ? screen->pair_seconds(screen, plan, pair)
                                : weighted_work(pair_operations(plan, pair), screen->costs);
}

double search_seconds(const Plan *plan, const Screen *screen) {
    double seconds = 0;
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++) {
        const LengthPlan *at = &plan->lengths[log_length];
        seconds +=
            (double)at->pulse_pair_count * rough_seconds(plan, screen, log_length, true) +
            (double)(at->pair_count - at->pulse_pair_count) * rough_seconds(plan, screen, log_length, false);
    }
    return seconds;
}

static void tabulate_costs(Search *search) {
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++)
        for (int pulses = 0; pulses < 2; pulses++)
            search->pair_cost[log_length][pulses] =
                rough_seconds(search->plan, search->screen, log_length, pulses);
}

static double cost_from(const Search *search, uint32_t first) {
    return cost_of(search, first, search->plan->pair_count - first);
}

// However slow the pace, a stripe is long enough to make little of its ends.
static double least_stripe_cost(const Search *search) {
    return search->screen->ends_seconds / SHARE_FOR_ENDS;
}

// Opposite rates share their phasors, so a stripe keeps them together unless it has to be tiny.
static bool parts_opposite_rates(const Plan *plan, uint32_t end) {
    return end < plan->pair_count &&
           abs(plan->pairs[end].drift_index) == abs(plan->pairs[end - 1].drift_index);
}

static uint32_t signals_left(const Search *search) {
    return search->judge.max_signals - (uint32_t)result_classic_count(&search->state->result);
}

// A screen that shares transforms gains from long stripes, unless they outgrow the bar for Gaussians, which
// rises only between them.
static double stripe_growth(const Search *search) {
    bool gaussians_contend = search->plan->gaussian.points > 0 && !search->state->gaussian_reported;
    return search->screen->ends_seconds > 0 && !gaussians_contend ? SHARED_STRIPE_GROWTH : STRIPE_GROWTH;
}

// What a stripe does past an overflow is lost. So a long one ends where the signals so far would put that.
static double most_pairs_now(const Search *search) {
    if (search->screen->ends_seconds == 0) return search->most_pairs;
    double found = (double)result_classic_count(&search->state->result), submitted = search->next_to_submit;
    double overflow = search->state->next_pair * (1 + signals_left(search) / (found + 1));
    return fmin(search->most_pairs, fmax(overflow - submitted, FIRST_STRIPE_PAIRS + submitted / 8));
}

static Stripe next_stripe(Search *search) {
    uint32_t first = search->next_to_submit, end = first + 1;
    double cost = pair_cost(search, first), most_pairs = most_pairs_now(search);
    while (end < search->plan->pair_count && end - first + 1 <= most_pairs &&
           (cost < search->most_cost || parts_opposite_rates(search->plan, end)))
        cost += pair_cost(search, end++);
    return (Stripe){
        .first_pair = first,
        .pair_count = end - first,
        .bars = judge_bars(&search->judge, search->state),
        .probe = choose_probe(search->plan, first, end - first, search->tally->faults),
        .careful = search->careful_stripes_left > 0,
        .signals_left = signals_left(search),
    };
}

// The first stripe goes alone: until it is judged there are no bars, and nearly everything is a proposal.
static bool keep_screen_busy(Search *search) {
    int depth = search->state->next_pair > 0 ? search->screen->depth : 1;
    while (search->in_flight_count < depth && search->next_to_submit < search->plan->pair_count) {
        Stripe stripe = next_stripe(search);
        if (!search->screen->submit(search->screen, &stripe, search->error)) return false;
        search->in_flight[search->in_flight_count++] = stripe;
        search->next_to_submit += stripe.pair_count;
        search->most_pairs =
            fmin(fmax(search->most_pairs, stripe.pair_count * stripe_growth(search)), MAX_STRIPE_PAIRS);
    }
    return true;
}

static bool collect_oldest(Search *search, Stripe *stripe) {
    *stripe = search->in_flight[0];
    memmove(search->in_flight, search->in_flight + 1, (size_t)--search->in_flight_count * sizeof *stripe);
    search->output->proposals.count = search->output->pairs_left_out = 0;
    return search->screen->collect(search->screen, search->output, search->error);
}

// Throws away the stripes that were started after one that has to be screened again.
static bool rewind_to_judged(Search *search, double most_pairs) {
    for (Stripe dropped; search->in_flight_count > 0;)
        if (!collect_oldest(search, &dropped)) return false;
    search->next_to_submit = search->state->next_pair;
    search->most_pairs = most_pairs;
    return true;
}

// Sizes stripes by the measured pace, since a screen's costs are only right in proportion.
static void keep_pace(Search *search, double cost) {
    double now = wall_seconds(), elapsed = now - search->timed_since, wanted = search->screen->stripe_seconds;
    search->timed_cost += cost;
    if (elapsed < wanted && search->timed_cost < search->screen->depth * search->most_cost) return;
    double fitting = search->timed_cost * wanted / elapsed;
    search->most_cost =
        fmax(fmin(fitting, 2 * search->most_cost), fmax(search->most_cost / 2, least_stripe_cost(search)));
    search->timed_since = now;
    search->timed_cost = 0;
}

static bool is_finished(const Plan *plan, const SearchState *state) {
    return state->next_pair >= plan->pair_count || state->result.overflow;
}

static void advance(Search *search, const Stripe *stripe) {
    SearchState *state = search->state;
    double cost = cost_of(search, stripe->first_pair, stripe->pair_count);
    state->next_pair += stripe->pair_count;
    double ends = fmin(search->screen->ends_seconds, MOST_LOST_BY_ENDS * cost);
    // A share of what is left, so that a search resumed on another screen carries on from where it stood.
    double share = fmin((cost + ends) / (search->cost_left + ends), 1);
    state->progress = is_finished(search->plan, state) ? 1 : state->progress + (1 - state->progress) * share;
    search->cost_left = fmax(search->cost_left - cost, 0);
    if (stripe->careful && search->careful_stripes_left > 0) search->careful_stripes_left--;
    keep_pace(search, cost);
}

// Once there has been a fault every stripe is settled, so that a second one can be laid at its door.
static bool is_time_to_settle(const Search *search) {
    return is_finished(search->plan, search->state) || search->tally->faults > 0 ||
           wall_seconds() - search->settled_at >= search->screen->settle_seconds;
}

static bool announce(Search *search) {
    const SearchOptions *options = search->options;
    search->settled_at = wall_seconds();
    search->faults_running = 0;
    return !options->after_stripe || options->after_stripe(options->context, search->state, search->error);
}

static bool redo_after_fault(Search *search, const Stripe *stripe) {
    search->tally->faults++;
    if (++search->faults_running > FAULTS_TOLERATED)
        return FAIL_IN(search->error, "%s returns wrong numbers", search->screen->name);

    search->careful_stripes_left = 1;
    judge_roll_back(&search->judge, search->state);
    search->cost_left = cost_from(search, search->state->next_pair);
    return rewind_to_judged(search, stripe->pair_count);
}

static Verdict judge_output(Search *search, const Stripe *stripe) {
    double started = wall_seconds();
    search->tally->stripes++;
    search->tally->careful_stripes += stripe->careful;
    search->tally->proposals += search->output->proposals.count;
    Verdict verdict = judge_stripe(&search->judge, stripe, search->output, search->state, search->error);
    if (verdict == VERDICT_ACCEPTED) advance(search, stripe);
    bool settling = verdict == VERDICT_ACCEPTED && is_time_to_settle(search);
    if (settling) verdict = judge_settle(&search->judge, search->state, search->error);
    search->tally->judge_seconds += wall_seconds() - started;
    search->tally->examined = search->judge.examined;
    return settling && verdict == VERDICT_ACCEPTED && !announce(search) ? VERDICT_FAILED : verdict;
}

static Verdict carry_on_if(bool well) {
    return well ? VERDICT_ACCEPTED : VERDICT_FAILED;
}

// Deals with the oldest stripe. VERDICT_ACCEPTED means that the search goes on.
static Verdict take_stripe(Search *search) {
    Stripe stripe;
    if (!keep_screen_busy(search) || !collect_oldest(search, &stripe)) return VERDICT_FAILED;
    StripeStatus status = search->output->status;
    if (status == STRIPE_ABANDONED) return VERDICT_STOPPED;
    if (status == STRIPE_CROWDED && stripe.pair_count > 1)
        return carry_on_if(
            rewind_to_judged(search, ceil(stripe.pair_count / (STRIPE_GROWTH * STRIPE_GROWTH))));
    if (status == STRIPE_IMPRECISE && !stripe.careful) {
        search->careful_stripes_left = CAREFUL_STRIPES;
        return carry_on_if(rewind_to_judged(search, fmin(stripe.pair_count, FIRST_STRIPE_PAIRS)));
    }

    Verdict verdict = VERDICT_FAULTY;
    uint32_t left_out = MIN(search->output->pairs_left_out, stripe.pair_count - 1);
    stripe.pair_count -= left_out;
    if (status == STRIPE_SCREENED)
        verdict = judge_output(search, &stripe);
    else
        error_set(search->error, ERROR_DEVICE, "pair %u could not be screened", stripe.first_pair);

    if (verdict == VERDICT_ACCEPTED && left_out > 0 && !is_finished(search->plan, search->state))
        return carry_on_if(rewind_to_judged(search, FIRST_STRIPE_PAIRS));
    return verdict == VERDICT_FAULTY ? carry_on_if(redo_after_fault(search, &stripe)) : verdict;
}

static SearchOutcome screen_all(Search *search) {
    double started = wall_seconds();
    StopToken stop_token = search->options->stop_token;
    Verdict verdict =
        carry_on_if(search->screen->load(search->screen, search->judge.prepared, stop_token, search->error));
    search->timed_since = search->settled_at = wall_seconds();
    search->tally->load_seconds += search->timed_since - started;
    search->most_cost = fmax(search->screen->stripe_seconds, least_stripe_cost(search));
    tabulate_costs(search);
    search->cost_left = cost_from(search, search->state->next_pair);
    while (verdict == VERDICT_ACCEPTED && !is_finished(search->plan, search->state))
        verdict = may_proceed(stop_token) ? take_stripe(search) : VERDICT_STOPPED;
    search->screen->unload(search->screen);
    judge_roll_back(&search->judge, search->state);
    return verdict == VERDICT_ACCEPTED  ? SEARCH_DONE
           : verdict == VERDICT_STOPPED ? SEARCH_STOPPED
                                        : SEARCH_FAILED;
}

static SearchOutcome search_pairs(const Prepared *prepared, Screen *screen, const SearchOptions *options,
                                  SearchState *state, SearchTally *tally, Error *error) {
    if (!(prepared->sample_power > 0)) state->next_pair = (uint32_t)prepared->plan.pair_count;
    if (is_finished(&prepared->plan, state)) {
        state->progress = 1;
        return SEARCH_DONE;
    }
    Search search = {
        .plan = &prepared->plan,
        .screen = screen,
        .options = options,
        .state = state,
        .tally = tally,
        .error = error,
        .judge = {.prepared = prepared,
                  .max_signals = header_signal_cap(prepared->header, options->max_signals),
                  .stop_token = options->stop_token,
                  .examined = tally->examined},
        .output = allocate(1, sizeof(StripeOutput), error),
        .next_to_submit = state->next_pair,
        .most_pairs = FIRST_STRIPE_PAIRS,
    };
    SearchOutcome outcome =
        search.output && judge_open(&search.judge, state, error) ? screen_all(&search) : SEARCH_FAILED;
    if (search.output) proposals_free(&search.output->proposals);
    free(search.output);
    judge_close(&search.judge);
    return outcome;
}

SearchOutcome search_run(const Prepared *prepared, Screen *screen, const SearchOptions *options,
                         SearchState *state, SearchTally *tally, Error *error) {
    double tracks = track_search_seconds(&prepared->plan.tracks, screen->on_gpu);
    double pairs = search_seconds(&prepared->plan, screen);
    SearchOutcome outcome =
        search_tracks(prepared, screen, options, tracks / (tracks + pairs), state, tally, error);
    return outcome == SEARCH_DONE ? search_pairs(prepared, screen, options, state, tally, error) : outcome;
}
