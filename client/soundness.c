#include "client/soundness.h"

#include <math.h>

#include "client/examine.h"
#include "dsp/random.h"

// Far beyond the rounding of any screen, half precision included, so that sound hardware never trips them.
static const double MEAN_POWER_TOLERANCE = 0.01, PROBE_AMPLITUDE_TOLERANCE = 0.05, SLACKS_TOLERATED = 2;

Probe choose_probe(const Plan *plan, uint32_t first_pair, uint32_t pair_count, uint64_t salt) {
    uint64_t seed = salt << 32 | first_pair;
    uint32_t pair = first_pair + random_at(seed, 0) % pair_count;
    const LengthPlan *at = &plan->lengths[plan->pairs[pair].log_length];
    return (Probe){pair, random_at(seed, 1) % at->spectra, random_at(seed, 2) % at->length};
}

// A transform keeps the total power, at any drift rate.
static bool power_is_kept(const Stripe *stripe, const StripeOutput *output, Error *error) {
    for (uint32_t i = 0; i < stripe->pair_count; i++)
        if (!(fabs(output->mean_power[i] - 1.0) <= MEAN_POWER_TOLERANCE))
            return FAIL(error, ERROR_DEVICE, "the spectra of pair %u hold %g times the power of the samples",
                        stripe->first_pair + i, output->mean_power[i]);
    return true;
}

static bool probe_is_right(const Prepared *prepared, Spectra *spectra, Probe probe, double claimed,
                           Error *error) {
    Pair pair = prepared->plan.pairs[probe.pair];
    uint32_t length = 1U << pair.log_length;
    double rate = pair_drift_rate(&prepared->plan, pair);
    double exact =
        *spectra_bin(spectra, rate, length, probe.bin, probe.spectrum, 1) / (length * prepared->sample_power);
    if (fabs(sqrt(claimed) - sqrt(exact)) <= PROBE_AMPLITUDE_TOLERANCE * fmax(1, sqrt(exact))) return true;
    return FAIL(error, ERROR_DEVICE, "a spot check of pair %u gave a power of %g, not %g", probe.pair,
                claimed, exact);
}

static bool is_well_formed(const Plan *plan, const Stripe *stripe, const Proposal *proposal) {
    return proposal->place.pair - stripe->first_pair < stripe->pair_count &&
           place_is_planned(plan, &proposal->place) && isfinite(proposal->value) && proposal->slack >= 0 &&
           isfinite(proposal->slack) && !isnan(proposal->ceiling);
}

bool output_is_sound(const Prepared *prepared, Spectra *spectra, const Stripe *stripe,
                     const StripeOutput *output, Error *error) {
    for (size_t i = 0; i < output->proposals.count; i++)
        if (!is_well_formed(&prepared->plan, stripe, &output->proposals.items[i]))
            return FAIL(error, ERROR_DEVICE, "a proposal of the stripe from pair %u is garbled",
                        stripe->first_pair);
    // Nothing beats a bar that is not a number, so the screen would have kept back its contenders.
    if (isnan(output->raised.spike) || isnan(output->raised.autocorrelation) || isnan(output->raised.pulse))
        return FAIL(error, ERROR_DEVICE, "a bar of the stripe from pair %u is garbled", stripe->first_pair);
    bool probe_is_left_out = stripe->probe.pair - stripe->first_pair >= stripe->pair_count;
    return power_is_kept(stripe, output, error) &&
           (probe_is_left_out ||
            probe_is_right(prepared, spectra, stripe->probe, output->probed_power, error));
}

bool proposal_is_borne_out(const Proposal *proposal, double value, bool reports, Error *error) {
    const char *kind = signal_kind_name(proposal->place.kind);
    if (reports && !proposal->may_report)
        return FAIL(error, ERROR_DEVICE, "a reportable %s of pair %u was passed over", kind,
                    proposal->place.pair);
    // A silent place has no value, and a screen may send one that is nearly audible.
    if (isnan(value) || fabs(value - proposal->value) <= SLACKS_TOLERATED * proposal->slack) return true;
    return FAIL(error, ERROR_DEVICE, "a %s of pair %u was screened as %g, and is %g", kind,
                proposal->place.pair, proposal->value, value);
}
