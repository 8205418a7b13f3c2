#include "tests/client/replay_screen.h"

#include "client/plain_screen.h"
#include "client/science/gaussian_model.h"

Proposals record_proposals(const Prepared *prepared) {
    static StripeOutput output;
    Error error;
    Screen *plain = plain_screen_create(&error);
    assert_non_null(plain);
    Stripe all = {.pair_count = (uint32_t)prepared->plan.pair_count,
                  .bars = {.gaussian = (float)LEAST_GAUSSIAN_SCORE, .gate_open = true}};
    output.proposals = (Proposals){0};
    assert_true(plain->load(plain, prepared, (StopToken){0}, &error) && plain->submit(plain, &all, &error) &&
                plain->collect(plain, &output, &error));
    plain->destroy(plain);
    return output.proposals;
}

static bool holds(const Stripe *stripe, uint32_t pair) {
    return pair >= stripe->first_pair && pair < stripe->first_pair + stripe->pair_count;
}

static bool matters(const Proposal *proposal, Bars *bars, bool raising) {
    SignalKind kind = proposal->place.kind;
    if (kind == TRIPLET) return true;
    if (kind == GAUSSIAN)
        return proposal->may_report || bars->gate_open || proposal->ceiling > bars->gaussian;
    float *bar = kind == SPIKE ? &bars->spike : kind == PULSE ? &bars->pulse : &bars->autocorrelation;
    if (raising) *bar = fmaxf(*bar, proposal->value - proposal->slack);
    return proposal->may_report || proposal->ceiling > *bar;
}

static void send(ReplayScreen *replay, Proposal proposal, Proposals *sent) {
    Error error;
    if (replay->habits.untidy) {
        proposal.ceiling += (float)roll(&replay->dice);
        proposal.may_report |= roll(&replay->dice) < 0.02;
    }
    assert_true(proposals_append(sent, &proposal, 1, &error));
    if (!replay->habits.untidy) return;
    Proposal *other = &sent->items[roll_below(&replay->dice, sent->count)];
    sent->items[sent->count - 1] = *other;
    *other = proposal;
}

static void gather(ReplayScreen *replay, const Stripe *stripe, Bars bars, StripeOutput *output) {
    for (size_t i = 0; i < replay->recorded->count; i++) {
        const Proposal *proposal = &replay->recorded->items[i];
        if (!holds(stripe, proposal->place.pair)) continue;
        if (matters(proposal, &bars, replay->habits.settle_every))
            send(replay, *proposal, &output->proposals);
        if (replay->habits.untidy && roll(&replay->dice) < 0.05) send(replay, *proposal, &output->proposals);
    }
    output->raised = replay->habits.settle_every ? bars : (Bars){0};

    const Probe probe = stripe->probe;
    const Pair pair = replay->prepared->plan.pairs[probe.pair];
    const uint32_t length = 1U << pair.log_length;
    const double *power =
        spectra_of(replay->spectra, pair_drift_rate(&replay->prepared->plan, pair), length, probe.spectrum);
    output->probed_power = (float)(power[probe.bin] / (length * replay->prepared->sample_power));
    for (uint32_t i = 0; i < stripe->pair_count; i++) output->mean_power[i] = 1;
}

static void spoil(Fault fault, const Stripe *stripe, StripeOutput *output) {
    if (fault == GARBLED_BAR) output->raised.pulse = NAN;
    if (fault == LOST_POWER) output->mean_power[stripe->pair_count - 1] = 0.97f;
    if (fault == WRONG_PROBE) output->probed_power = 2 * output->probed_power + 1;
    if (fault == ALWAYS_CROWDED) output->status = STRIPE_CROWDED;
    for (size_t i = 0; i < output->proposals.count; i++) {
        Proposal *proposal = &output->proposals.items[i];
        if (fault == WRONG_VALUES) proposal->value *= 1.001f;
        if (fault == DENIED_REPORTS) proposal->may_report = false, proposal->ceiling = INFINITY;
        if (fault == STRAY_PLACE) proposal->place.row |= 1U << 30;
    }
}

static bool replay_collect(Screen *screen, StripeOutput *output, Error *error) {
    (void)error;
    ReplayScreen *replay = (ReplayScreen *)screen;
    Habits *habits = &replay->habits;
    assert_true(replay->collected < replay->submitted);
    const Stripe *stripe = &replay->queue[replay->collected++ % MAX_STRIPES_IN_FLIGHT];
    // No clock decides when to settle.
    screen->settle_seconds = habits->settle_every && replay->collected % habits->settle_every ? INFINITY : 0;
    output->status = habits->imprecise && !stripe->careful                           ? STRIPE_IMPRECISE
                     : habits->most_pairs && stripe->pair_count > habits->most_pairs ? STRIPE_CROWDED
                                                                                     : STRIPE_SCREENED;
    if (output->status != STRIPE_SCREENED) return true;
    bool faulty = holds(stripe, habits->fault_pair) && habits->fault_count-- > 0;
    Bars bars = stripe->bars;
    if (faulty && habits->fault == FALSE_BAR) bars.spike = 1e6f;
    gather(replay, stripe, bars, output);
    if (faulty) spoil(habits->fault, stripe, output);
    return true;
}

static bool replay_submit(Screen *screen, const Stripe *stripe, Error *error) {
    (void)error;
    ReplayScreen *replay = (ReplayScreen *)screen;
    assert_true(replay->submitted - replay->collected < screen->depth && holds(stripe, stripe->probe.pair));
    replay->queue[replay->submitted++ % MAX_STRIPES_IN_FLIGHT] = *stripe;
    return true;
}

static bool replay_load(Screen *screen, const Prepared *prepared, StopToken stop_token, Error *error) {
    (void)stop_token;
    ReplayScreen *replay = (ReplayScreen *)screen;
    replay->prepared = prepared;
    replay->spectra = spectra_create(prepared, prepared->plan.longest_length, error);
    return replay->spectra;
}

static void replay_unload(Screen *screen) {
    spectra_destroy(((ReplayScreen *)screen)->spectra);
}

ReplayScreen replay_screen(const Proposals *recorded, Habits habits) {
    Screen screen = {
        .name = "replay",
        .depth = habits.depth ? habits.depth : 1,
        .stripe_seconds = habits.wide_stripes ? 1e9 : 0,
        .costs = {{1e-9, 1e-9, 1e-9, 1e-9, 1e-9}},
        .load = replay_load,
        .submit = replay_submit,
        .collect = replay_collect,
        .unload = replay_unload,
    };
    return (ReplayScreen){.screen = screen, .habits = habits, .recorded = recorded, .dice = {.seed = 8}};
}

static bool proceed(void *context) {
    const ReplayScreen *replay = context;
    return !replay->habits.stop_after || replay->collected < replay->habits.stop_after;
}

StopToken replay_stop_token(ReplayScreen *replay) {
    return (StopToken){proceed, replay};
}
