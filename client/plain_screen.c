#include "client/plain_screen.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "client/examine.h"
#include "client/folds.h"
#include "client/tracks/tree.h"
#include "dsp/dechirp.h"

// Only rounding to single precision parts its values from the judge's.
static const double SLACK = 1e-6;

typedef struct {
    Screen screen;
    const Prepared *prepared;
    StopToken stop_token;
    Examiner *examiner;
    Stripe stripe;
    StripeOutput *output;
    Error *error;
} PlainScreen;

typedef struct {
    double rank;
    bool reportable;
} Summary;

static bool summarise(void *context, const Sighting *sighting) {
    Summary *summary = context;
    summary->rank = fmax(summary->rank, sighting->rank);
    summary->reportable |= sighting->reportable;
    return true;
}

static float bar_of(Bars bars, SignalKind kind) {
    const float by_kind[SIGNAL_KINDS] = {[SPIKE] = bars.spike,
                                         [AUTOCORR] = bars.autocorrelation,
                                         [GAUSSIAN] = bars.gaussian,
                                         [PULSE] = bars.pulse,
                                         [TRIPLET] = INFINITY};
    return by_kind[kind];
}

static bool visit(PlainScreen *plain, Place place) {
    Bars bars = plain->stripe.bars;
    Summary summary = {-INFINITY, false};
    bool gate_closed = true, closes_gate = false;
    double value = examine(plain->examiner, &place, &gate_closed, (Witness){summarise, &summary});
    if (place.kind == GAUSSIAN && bars.gate_open) {
        // The bin that closes the gate is heard whatever its ceiling.
        Summary as_first = {0};
        examine(plain->examiner, &place, &closes_gate, (Witness){summarise, &as_first});
        summary.reportable |= as_first.reportable;
    }
    double ceiling = summary.rank > -INFINITY ? summary.rank + SLACK * (1 + fabs(summary.rank)) : -INFINITY;
    if (!summary.reportable && !closes_gate && !(ceiling > bar_of(bars, place.kind))) return true;
    Proposal proposal = {place, (float)value, (float)(SLACK * (1 + fabs(value))), (float)ceiling,
                         summary.reportable};
    return proposals_append(&plain->output->proposals, &proposal, 1, plain->error);
}

static bool visit_folds(PlainScreen *plain, Place place, uint32_t segment_length) {
    for (uint32_t terms = FEWEST_TERMS; terms <= MOST_TERMS; terms++)
        for (uint32_t width = widest_group(terms, segment_length);
             width >= narrowest_group(terms, segment_length); width--) {
            place.folds = group_code((FoldGroup){terms, width});
            if (!visit(plain, place)) return false;
        }
    return true;
}

static bool visit_bin(PlainScreen *plain, uint32_t index, uint32_t bin) {
    Pair pair = plain->prepared->plan.pairs[index];
    const LengthPlan *at = &plain->prepared->plan.lengths[pair.log_length];
    if (at->gaussians && !visit(plain, (Place){GAUSSIAN, index, bin, 0, 0})) return false;
    for (uint32_t segment = 0; (at->triplets || pair.pulses) && segment < at->segment_count; segment++) {
        if (at->triplets && !visit(plain, (Place){TRIPLET, index, bin, segment, 0})) return false;
        if (pair.pulses && !visit_folds(plain, (Place){PULSE, index, bin, segment, 0}, at->segment_length))
            return false;
    }
    return true;
}

static bool screen_pair(PlainScreen *plain, uint32_t index) {
    const Plan *plan = &plain->prepared->plan;
    const LengthPlan *at = &plan->lengths[plan->pairs[index].log_length];
    Spectra *spectra = examiner_spectra(plain->examiner);
    double rate = pair_drift_rate(plan, plan->pairs[index]),
           unit = at->length * plain->prepared->sample_power, total = 0;
    if (!spectra_keep_pair(spectra, rate, at->length, plain->error)) return false;

    Probe probe = plain->stripe.probe;
    for (uint32_t row = 0; row < at->spectra; row++) {
        const double *power = spectra_of(spectra, rate, at->length, row);
        total += ordered_sum(power, at->length);
        if (probe.pair == index && probe.spectrum == row)
            plain->output->probed_power = (float)(power[probe.bin] / unit);
        if (at->spikes && !visit(plain, (Place){SPIKE, index, row, 0, 0})) return false;
        if (at->autocorrelations && !visit(plain, (Place){AUTOCORR, index, row, 0, 0})) return false;
    }
    plain->output->mean_power[index - plain->stripe.first_pair] =
        (float)(total / unit / plain->prepared->header->sample_count);
    for (uint32_t bin = 1; bin < at->length && plain->output->status == STRIPE_SCREENED; bin++) {
        if (!visit_bin(plain, index, bin)) return false;
        if (!may_proceed(plain->stop_token)) plain->output->status = STRIPE_ABANDONED;
    }
    return true;
}

static bool plain_load(Screen *screen, const Prepared *prepared, StopToken stop_token, Error *error) {
    PlainScreen *plain = (PlainScreen *)screen;
    plain->prepared = prepared;
    plain->stop_token = stop_token;
    plain->examiner = examiner_create(prepared, error);
    return plain->examiner;
}

static bool plain_submit(Screen *screen, const Stripe *stripe, Error *error) {
    (void)error;
    ((PlainScreen *)screen)->stripe = *stripe;
    return true;
}

static bool plain_collect(Screen *screen, StripeOutput *output, Error *error) {
    PlainScreen *plain = (PlainScreen *)screen;
    plain->output = output;
    plain->error = error;
    output->status = STRIPE_SCREENED;
    for (uint32_t i = 0; i < plain->stripe.pair_count && output->status == STRIPE_SCREENED; i++)
        if (!screen_pair(plain, plain->stripe.first_pair + i)) return false;
    return true;
}

static void plain_unload(Screen *screen) {
    PlainScreen *plain = (PlainScreen *)screen;
    examiner_destroy(plain->examiner);
    plain->examiner = NULL;
}

static bool plain_sum_tracks(Screen *screen, const TrackPass *pass, StopToken stop_token, TreeTracks *tracks,
                             Error *error) {
    (void)screen;
    return tree_sum_pass(pass, (TreeOptions){0}, stop_token, tracks, error);
}

static void plain_destroy(Screen *screen) {
    plain_unload(screen);
    free(screen);
}

Screen *plain_screen_create(Error *error) {
    PlainScreen *plain = allocate(1, sizeof *plain, error);
    if (!plain) return NULL;
    plain->screen = (Screen){
        .name = "plain C",
        .depth = 1,
        .stripe_seconds = 0.25,
        .costs = {{4e-10, 8e-10, 1e-7, 1e-8, 2e-9}},
        .load = plain_load,
        .submit = plain_submit,
        .collect = plain_collect,
        .unload = plain_unload,
        .sum_tracks = plain_sum_tracks,
        .destroy = plain_destroy,
    };
    return &plain->screen;
}
