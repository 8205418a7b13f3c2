#include "tests/client/replay_screen.h"

#include "client/plain_screen.h"
#include "client/science/gaussian_model.h"

Candidates record_candidates(const Scene *scene) {
    static Harvest harvest;
    Error error;
    Screen *plain = plain_screen_create(&error);
    assert_non_null(plain);
    Stripe all = {.pair_count = (uint32_t)scene->plan.pair_count,
                  .bars = {.gaussian = (float)LEAST_GAUSSIAN_SCORE, .gate_open = true}};
    harvest.candidates = (Candidates){0};
    assert_true(plain->load(plain, scene, (Leash){0}, &error) && plain->submit(plain, &all, &error) &&
                plain->collect(plain, &harvest, &error));
    plain->destroy(plain);
    return harvest.candidates;
}

static bool holds(const Stripe *stripe, uint32_t pair) {
    return pair >= stripe->first_pair && pair < stripe->first_pair + stripe->pair_count;
}

static bool matters(const Candidate *candidate, Bars *bars, bool raising) {
    SignalKind kind = candidate->place.kind;
    if (kind == TRIPLET) return true;
    if (kind == GAUSSIAN)
        return candidate->may_report || bars->gate_open || candidate->ceiling > bars->gaussian;
    float *bar = kind == SPIKE ? &bars->spike : kind == PULSE ? &bars->pulse : &bars->autocorrelation;
    if (raising) *bar = fmaxf(*bar, candidate->value - candidate->slack);
    return candidate->may_report || candidate->ceiling > *bar;
}

static void send(ReplayScreen *replay, Candidate candidate, Candidates *sent) {
    Error error;
    if (replay->habits.untidy) {
        candidate.ceiling += (float)roll(&replay->dice);
        candidate.may_report |= roll(&replay->dice) < 0.02;
    }
    assert_true(candidates_append(sent, &candidate, 1, &error));
    if (!replay->habits.untidy) return;
    Candidate *other = &sent->items[roll_below(&replay->dice, sent->count)];
    sent->items[sent->count - 1] = *other;
    *other = candidate;
}

static void gather(ReplayScreen *replay, const Stripe *stripe, Bars bars, Harvest *harvest) {
    for (size_t i = 0; i < replay->recorded->count; i++) {
        const Candidate *candidate = &replay->recorded->items[i];
        if (!holds(stripe, candidate->place.pair)) continue;
        if (matters(candidate, &bars, replay->habits.settle_every))
            send(replay, *candidate, &harvest->candidates);
        if (replay->habits.untidy && roll(&replay->dice) < 0.05)
            send(replay, *candidate, &harvest->candidates);
    }
    harvest->raised = replay->habits.settle_every ? bars : (Bars){0};

    const Probe probe = stripe->probe;
    const Pair pair = replay->scene->plan.pairs[probe.pair];
    const uint32_t length = 1U << pair.log_length;
    const double *power =
        spectra_of(replay->spectra, pair_drift_rate(&replay->scene->plan, pair), length, probe.spectrum);
    harvest->probed_power = (float)(power[probe.bin] / (length * replay->scene->sample_power));
    for (uint32_t i = 0; i < stripe->pair_count; i++) harvest->mean_power[i] = 1;
}

static void spoil(Fault fault, const Stripe *stripe, Harvest *harvest) {
    if (fault == GARBLED_BAR) harvest->raised.pulse = NAN;
    if (fault == LOST_POWER) harvest->mean_power[stripe->pair_count - 1] = 0.97f;
    if (fault == WRONG_PROBE) harvest->probed_power = 2 * harvest->probed_power + 1;
    if (fault == ALWAYS_CROWDED) harvest->status = STRIPE_CROWDED;
    for (size_t i = 0; i < harvest->candidates.count; i++) {
        Candidate *candidate = &harvest->candidates.items[i];
        if (fault == WRONG_VALUES) candidate->value *= 1.001f;
        if (fault == DENIED_REPORTS) candidate->may_report = false, candidate->ceiling = INFINITY;
        if (fault == STRAY_PLACE) candidate->place.row |= 1U << 30;
    }
}

static bool replay_collect(Screen *screen, Harvest *harvest, Error *error) {
    (void)error;
    ReplayScreen *replay = (ReplayScreen *)screen;
    Habits *habits = &replay->habits;
    assert_true(replay->collected < replay->submitted);
    const Stripe *stripe = &replay->queue[replay->collected++ % MAX_STRIPES_IN_FLIGHT];
    // No clock decides when to settle.
    screen->settle_seconds = habits->settle_every && replay->collected % habits->settle_every ? INFINITY : 0;
    harvest->status = habits->imprecise && !stripe->careful                           ? STRIPE_IMPRECISE
                      : habits->most_pairs && stripe->pair_count > habits->most_pairs ? STRIPE_CROWDED
                                                                                      : STRIPE_SCREENED;
    if (harvest->status != STRIPE_SCREENED) return true;
    bool faulty = holds(stripe, habits->fault_pair) && habits->fault_count-- > 0;
    Bars bars = stripe->bars;
    if (faulty && habits->fault == FALSE_BAR) bars.spike = 1e6f;
    gather(replay, stripe, bars, harvest);
    if (faulty) spoil(habits->fault, stripe, harvest);
    return true;
}

static bool replay_submit(Screen *screen, const Stripe *stripe, Error *error) {
    (void)error;
    ReplayScreen *replay = (ReplayScreen *)screen;
    assert_true(replay->submitted - replay->collected < screen->depth && holds(stripe, stripe->probe.pair));
    replay->queue[replay->submitted++ % MAX_STRIPES_IN_FLIGHT] = *stripe;
    return true;
}

static bool replay_load(Screen *screen, const Scene *scene, Leash leash, Error *error) {
    (void)leash;
    ReplayScreen *replay = (ReplayScreen *)screen;
    replay->scene = scene;
    replay->spectra = spectra_create(scene, scene->plan.longest_length, error);
    return replay->spectra;
}

static void replay_unload(Screen *screen) {
    spectra_destroy(((ReplayScreen *)screen)->spectra);
}

ReplayScreen replay_screen(const Candidates *recorded, Habits habits) {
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

Leash replay_leash(ReplayScreen *replay) {
    return (Leash){proceed, replay};
}
