#include "client/cpu/schedule.h"

#include <stdlib.h>

// A tile of more spectra would not stay in cache.
enum { MOST_INTERPOLATED_SPECTRA = 512 };

// A coarse rate takes two transforms and their bound, and for autocorrelations their cosine and sine sums.
static const double TRANSFORMS_A_GROUP = 2.7, AUTOCORRELATIONS_A_GROUP = 4, TRANSFORMS_A_MEMBER = 0.35;

// Sharing must promise this much, to leave a margin for the pairs that it cannot clear.
static const double WORTHWHILE = 0.8;

// A pair that would take longer is shared out, though each share must make the spectra again.
static const double LONGEST_JOB_SECONDS = 0.04;

// While the gate is open no bin can be ruled out, and each is fitted at every centre.
static const double FULL_FIT_SECONDS = 1e-4;

// The drift between a length's neighbouring rates.
static double drift_step(const Plan *plan, const LengthPlan *at) {
    const Pair *last = plan->pairs + plan->pair_count - 1;
    while (1U << last->log_length != at->length) last--;
    double seconds = plan->duration / at->spectra;
    return 2 * fabs(pair_drift_rate(plan, *last)) * seconds * seconds / (double)(at->pair_count - 1);
}

static Method possible_method(const LengthPlan *at) {
    if (at->length < SHORTEST_SHARED_LENGTH || at->length > LONGEST_ENVELOPE || at->pair_count < 4)
        return BY_PAIR;
    if (at->gaussians || at->triplets || at->pulse_pair_count) {
        bool fits =
            at->spectra <= MOST_INTERPOLATED_SPECTRA && at->spectra * at->length <= MOST_INTERPOLATED_SAMPLES;
        return fits && !at->autocorrelations ? BY_INTERPOLATION : BY_PAIR;
    }
    if (at->autocorrelations)
        return at->length >= SHORTEST_SHARED_AUTOCORRELATION && at->length <= LONGEST_LAGS ? BY_LAGS
                                                                                           : BY_PAIR;
    return at->length >= SHORTEST_ENVELOPE ? BY_ENVELOPE : BY_PAIR;
}

static bool is_worth_sharing(const Sharing *sharing, double pairs, uint32_t coarse_rates) {
    return coarse_rates * sharing->group_seconds + pairs * sharing->member_seconds <
           WORTHWHILE * pairs * sharing->own_seconds;
}

Sharing choose_sharing(const Plan *plan, const Kernels *kernels, uint8_t log_length) {
    const LengthPlan *at = &plan->lengths[log_length];
    ByStage seconds = pair_operations(plan, (Pair){.log_length = log_length, .pulses = true});
    for (int stage = 0; stage < STAGE_COUNT; stage++) seconds.of[stage] *= kernels->costs.of[stage];
    const double spectra = seconds.of[STAGE_SPECTRA], autocorrelations = seconds.of[STAGE_AUTOCORRELATIONS];
    Sharing sharing = {
        .method = possible_method(at),
        .own_seconds = spectra + autocorrelations,
        .group_seconds = TRANSFORMS_A_GROUP * spectra + AUTOCORRELATIONS_A_GROUP * autocorrelations,
        .search_seconds = seconds.of[STAGE_GAUSSIANS] + seconds.of[STAGE_TRIPLETS],
        .pulse_seconds = seconds.of[STAGE_PULSES],
    };
    if (sharing.method == BY_PAIR) return sharing;

    const double step = drift_step(plan, at);
    sharing.reach = sharing.method == BY_ENVELOPE ? WIDEST_REACH : LAG_REACH;
    if (sharing.method == BY_INTERPOLATION) {
        // Where rates lie close, a short reach holds enough of them and saves two taps.
        sharing.reach = step > 0.03 ? 2 : 0.5f;
        sharing.member_seconds = TRANSFORMS_A_MEMBER * spectra;
    }
    sharing.pairs_a_group = fmin(2 * sharing.reach / step, (double)at->pair_count / 2);
    if (!is_worth_sharing(&sharing, sharing.pairs_a_group, 1)) sharing.method = BY_PAIR;
    return sharing;
}

double seconds_a_pair(Sharing sharing, bool pulses) {
    double spectra = sharing.method == BY_PAIR
                         ? sharing.own_seconds
                         : sharing.group_seconds / sharing.pairs_a_group + sharing.member_seconds;
    return spectra + sharing.search_seconds + (pulses ? sharing.pulse_seconds : 0);
}

static uint32_t extra_rates(const Sharing *sharing) {
    return sharing->method == BY_LAGS ? LAG_TAPS : 0;
}

double ends_seconds(const Sharing sharing[LOG_LENGTHS]) {
    double ends = 0; // of one sign, where a group is half empty on average
    for (const Sharing *length = sharing; length < sharing + LOG_LENGTHS; length++)
        if (length->method != BY_PAIR) ends += (extra_rates(length) + 0.5) * length->group_seconds;
    return 2 * ends;
}

// One length's part in making a schedule.
typedef struct {
    const Prepared *prepared;
    const Stripe *stripe;
    const LengthPlan *at;
    const Sharing *sharing;
    int threads;
    Schedule *schedule;
} Planner;

static void assign_singly(Planner planner, const uint32_t *pairs, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        double seconds = planner.prepared->plan.pairs[pairs[i]].pulses ? planner.sharing->pulse_seconds : 0;
        if (planner.at->gaussians && planner.stripe->bars.gate_open)
            seconds += planner.at->length * FULL_FIT_SECONDS;
        uint32_t parts = (uint32_t)fmin(1 + seconds / LONGEST_JOB_SECONDS, planner.threads);
        planner.schedule->items[planner.schedule->count++] =
            (Assignment){BY_PAIR, pairs + i, 1, .parts = parts};
    }
}

static void assign_groups(Planner planner, RateGroups groups, const uint32_t *pairs, uint32_t count) {
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint32_t group = group_of(groups, pair_chirp(planner.prepared, pairs[first]));
        while (end < count && group_of(groups, pair_chirp(planner.prepared, pairs[end])) == group) end++;
        if (is_worth_sharing(planner.sharing, end - first, 1))
            planner.schedule->items[planner.schedule->count++] =
                (Assignment){BY_INTERPOLATION, pairs + first, end - first, .parts = 1};
        else
            assign_singly(planner, pairs + first, end - first);
    }
}

static void assign(Planner planner, const uint32_t *pairs, uint32_t count) {
    const Sharing *sharing = planner.sharing;
    RateGroups groups = {0};
    bool fits_every_bin = planner.at->gaussians && planner.stripe->bars.gate_open;
    if (sharing->method != BY_PAIR && !planner.stripe->careful && !fits_every_bin)
        groups = rate_groups(planner.prepared, planner.stripe, planner.at->length, sharing->reach);
    uint32_t coarse_rates = groups.count + extra_rates(sharing);

    if (groups.count == 0 || !is_worth_sharing(sharing, count, coarse_rates))
        assign_singly(planner, pairs, count);
    else if (sharing->method == BY_INTERPOLATION)
        assign_groups(planner, groups, pairs, count);
    else
        planner.schedule->items[planner.schedule->count++] =
            (Assignment){sharing->method, pairs, count, planner.at->spectra, groups};
}

static int by_first_pair(const void *a, const void *b) {
    return (int)((const Assignment *)a)->pairs[0] - (int)((const Assignment *)b)->pairs[0];
}

void schedule_stripe(const Prepared *prepared, const Sharing sharing[LOG_LENGTHS], const Stripe *stripe,
                     int threads, Schedule *schedule) {
    const Plan *plan = &prepared->plan;
    uint32_t *next = schedule->pairs;
    schedule->count = 0;
    for (int log_length = 0; log_length < LOG_LENGTHS; log_length++)
        for (int negative = 0; negative < 2 && plan->lengths[log_length].pair_count; negative++) {
            const uint32_t *first = next;
            for (uint32_t pair = stripe->first_pair; pair < stripe->first_pair + stripe->pair_count; pair++)
                if (plan->pairs[pair].log_length == log_length &&
                    (plan->pairs[pair].drift_index < 0) == negative)
                    *next++ = pair;
            assign((Planner){prepared, stripe, &plan->lengths[log_length], &sharing[log_length], threads,
                             schedule},
                   first, (uint32_t)(next - first));
        }
    qsort(schedule->items, schedule->count, sizeof(Assignment), by_first_pair);
}
