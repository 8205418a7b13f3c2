#include "tests/screens/reference.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "client/plain_screen.h"
#include "tests/unit.h"

enum { FAULTS_SHOWN = 12 };

const char *check_name(int check) {
    return check == CHECK_PROBE        ? "probe"
           : check == CHECK_MEAN_POWER ? "mean power"
                                       : signal_kind_name((SignalKind)check);
}

static int by_place(const void *a, const void *b) {
    return place_compare(&((const Proposal *)a)->place, &((const Proposal *)b)->place);
}

static void sort_by_place(Proposals *list) {
    if (list->count) qsort(list->items, list->count, sizeof(Proposal), by_place);
}

static const Proposal *find(const Proposals *list, const Proposal *like) {
    return list->count ? bsearch(like, list->items, list->count, sizeof *like, by_place) : NULL;
}

bool reference_create(const Prepared *prepared, Bars bars, Reference *reference, Error *error) {
    *reference = (Reference){prepared, bars, allocate(1, sizeof(StripeOutput), error),
                             examiner_create(prepared, error)};
    Screen *plain = plain_screen_create(error);
    Stripe whole = {.pair_count = (uint32_t)prepared->plan.pair_count, .bars = bars};
    bool made = reference->output && reference->examiner && plain &&
                plain->load(plain, prepared, (StopToken){0}, error) && plain->submit(plain, &whole, error) &&
                plain->collect(plain, reference->output, error);
    if (plain) plain->destroy(plain);
    if (made) sort_by_place(&reference->output->proposals);
    return made;
}

void reference_free(Reference *reference) {
    if (reference->output) proposals_free(&reference->output->proposals);
    free(reference->output);
    examiner_destroy(reference->examiner);
}

// The plain screen's ceiling is the rank and a millionth more.
static double rank_of(const Proposal *truth) {
    if (truth->place.kind != GAUSSIAN) return truth->value;
    return truth->ceiling - 1e-6 * (1 + fabsf(truth->ceiling));
}

float reference_leader(const Reference *reference, SignalKind kind) {
    const Proposals *all = &reference->output->proposals;
    double leader = -INFINITY;
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].place.kind == kind) leader = fmax(leader, rank_of(&all->items[i]));
    }
    return (float)leader;
}

unsigned reportable_kinds(const Reference *reference) {
    const Proposals *all = &reference->output->proposals;
    unsigned kinds = 0;
    for (size_t i = 0; i < all->count; i++)
        kinds |= (unsigned)all->items[i].may_report << all->items[i].place.kind;
    return kinds;
}

typedef struct {
    const Reference *reference;
    const Stripe *stripe;
    const StripeOutput *output;
    Findings *findings;
} Comparison;

static void fault(Comparison c, int check, Place place, const char *what, double theirs, double truth) {
    if (c.findings->faults++ >= FAULTS_SHOWN || c.findings->quiet) return;
    Pair pair = c.reference->prepared->plan.pairs[place.pair];
    print_error(
        "%s %s: %.8g against the true %.8g, at length %u, drift index %d, row %u, segment %u, folds %#x, "
        "in %u pairs from %u\n",
        check_name(check), what, theirs, truth, 1U << pair.log_length, pair.drift_index, place.row,
        place.segment, place.folds, c.stripe->pair_count, c.stripe->first_pair);
}

static void check_error(Comparison c, int check, Place place, double theirs, double truth, double slack) {
    double share = theirs == truth ? 0 : fabs(theirs - truth) / slack;
    c.findings->checked[check]++;
    c.findings->worst[check] = fmax(c.findings->worst[check], share);
    if (!(share < 1)) fault(c, check, place, "is outside its slack", theirs, truth);
}

static void check_powers(Comparison c, double tolerance) {
    const Prepared *prepared = c.reference->prepared;
    for (uint32_t i = 0, pair = c.stripe->first_pair; i < c.stripe->pair_count; i++, pair++) {
        check_error(c, CHECK_MEAN_POWER, (Place){.pair = pair}, c.output->mean_power[i],
                    c.reference->output->mean_power[pair], tolerance);
    }
    Probe probe = c.stripe->probe;
    Pair pair = prepared->plan.pairs[probe.pair];
    uint32_t length = 1U << pair.log_length;
    const double *exact = spectra_of(examiner_spectra(c.reference->examiner),
                                     pair_drift_rate(&prepared->plan, pair), length, probe.spectrum);
    double amplitude = sqrt(exact[probe.bin] / (length * prepared->sample_power));
    check_error(c, CHECK_PROBE, (Place){.pair = probe.pair, .row = probe.bin}, sqrtf(c.output->probed_power),
                amplitude, tolerance * fmax(amplitude, 1));
}

static bool ignore(void *context, const Sighting *sighting) {
    (void)context, (void)sighting;
    return true;
}

// NaN where the place is silent.
static double true_value(const Reference *reference, const Proposal *proposal, uint32_t *kept_pair) {
    const Proposal *known = find(&reference->output->proposals, proposal);
    if (known) return known->value;
    const Plan *plan = &reference->prepared->plan;
    Pair pair = plan->pairs[proposal->place.pair];
    Error error;
    assert_true(*kept_pair == proposal->place.pair ||
                spectra_keep_pair(examiner_spectra(reference->examiner), pair_drift_rate(plan, pair),
                                  1U << pair.log_length, &error));
    *kept_pair = proposal->place.pair;
    bool gate_closed = true;
    return examine(reference->examiner, &proposal->place, &gate_closed, (Witness){ignore, NULL});
}

// Also raises `bars`, by kind, as far as the screen was entitled to.
static void check_sent(Comparison c, double *bars) {
    const Proposals *sent = &c.output->proposals;
    uint32_t kept_pair = UINT32_MAX;
    for (const Proposal *proposal = sent->items; proposal != sent->items + sent->count; proposal++) {
        Place place = proposal->place;
        if (place.pair - c.stripe->first_pair >= c.stripe->pair_count ||
            !place_is_planned(&c.reference->prepared->plan, &place)) {
            fault(c, CHECK_PROBE, (Place){0}, "came with a place that the stripe lacks", place.pair,
                  c.stripe->first_pair);
            continue;
        }
        double truth = true_value(c.reference, proposal, &kept_pair);
        if (!isfinite(proposal->value + proposal->slack) || isnan(proposal->ceiling)) {
            fault(c, place.kind, place, "is not a number", proposal->value, truth);
        } else if (!isnan(truth)) {
            check_error(c, place.kind, place, proposal->value, truth, proposal->slack);
            if (place.kind != GAUSSIAN)
                bars[place.kind] = fmax(bars[place.kind], proposal->value - proposal->slack);
        }
    }
}

static void check_none_missed(Comparison c, const double *bars) {
    const Proposals *all = &c.reference->output->proposals;
    for (const Proposal *truth = all->items; truth != all->items + all->count; truth++) {
        Place place = truth->place;
        double rank = rank_of(truth);
        bool wanted = truth->may_report || rank > bars[place.kind] ||
                      (place.kind == GAUSSIAN && c.stripe->bars.gate_open);
        if (!wanted || place.pair - c.stripe->first_pair >= c.stripe->pair_count) continue;
        const Proposal *sent = find(&c.output->proposals, truth);
        if (!sent)
            fault(c, place.kind, place, "was missed with the bar at", bars[place.kind], rank);
        else if (truth->may_report && !sent->may_report)
            fault(c, place.kind, place, "is wrongly said not to report", sent->value, truth->value);
        else if (sent->ceiling < rank)
            fault(c, place.kind, place, "has too low a ceiling", sent->ceiling, rank);
    }
}

void compare_output(const Reference *reference, const Stripe *stripe, StripeOutput *output, double tolerance,
                    Findings *findings) {
    Comparison comparison = {reference, stripe, output, findings};
    double bars[CLASSIC_KINDS] = {[SPIKE] = stripe->bars.spike,
                                  [AUTOCORR] = stripe->bars.autocorrelation,
                                  [GAUSSIAN] = stripe->bars.gaussian,
                                  [PULSE] = stripe->bars.pulse};
    sort_by_place(&output->proposals);
    check_powers(comparison, tolerance);
    check_sent(comparison, bars);
    check_none_missed(comparison, bars);
}
