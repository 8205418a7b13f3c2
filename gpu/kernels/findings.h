// How kernels write a stripe's findings.
#pragma once

#include "gpu/kernels/dialect.h"
#include "gpu/pair_set.h"

// Half precision is trusted only between these powers, in units of the expected mean. Below, values lose
// digits. Above, a peak's rounding error would swamp the other bins of its spectrum.
#define FAINTEST_IN_HALF 2e-3f
#define BRIGHTEST_IN_HALF 256.0f

DEVICE_FUNCTION void distrust_half_unless(const PairSet *set, GLOBAL Findings *findings, bool trusted) {
    if (set->in_half && !trusted) findings->imprecise = 1;
}

DEVICE_FUNCTION uint32_t bin_in_column(const PairSet *set, uint32_t column) {
    uint32_t log_row_length = set->log_length - set->log_rows;
    return (column >> log_row_length) + ((column & ((1 << log_row_length) - 1)) << set->log_rows);
}

DEVICE_FUNCTION void send(const PairSet *set, GLOBAL Findings *findings, Proposal proposal) {
    uint32_t index = atomic_count(&findings->proposal_count, 1U);
    if (index < set->proposal_room) ((GLOBAL Proposal *)(findings + 1))[index] = proposal;
}

// Sends what may be reported or may beat the bar, and raises the bar for the rest of the stripe.
DEVICE_FUNCTION void offer(const PairSet *set, GLOBAL Findings *findings, Proposal proposal,
                           GLOBAL float *bar, float mean) {
    float to_beat = read_bar(bar), surely = proposal.value - proposal.slack;
    if (!proposal.may_report && !(proposal.ceiling > to_beat)) return;
    if (surely > to_beat && surely_audible(mean)) raise_to(bar, surely);
    send(set, findings, proposal);
}

// `sum` is of some of the pair's stored powers.
DEVICE_FUNCTION void add_to_mean_power(const PairSet *set, GLOBAL Findings *findings, uint32_t pair,
                                       float sum) {
    if (pair != NO_PAIR)
        atomic_add_float(&findings->mean_power[pair - findings->first_pair],
                         sum * set->unit / (float)(1 << set->log_samples));
}

// `sum` and `top` are of the spectrum's stored powers.
DEVICE_FUNCTION void offer_spike(const PairSet *set, GLOBAL Findings *findings, uint32_t pair,
                                 uint32_t spectrum, float sum, float top) {
    if (pair == NO_PAIR) return;
    float mean = sum * set->unit / (float)set->length, value = top * set->unit / mean;
    distrust_half_unless(set, findings,
                         mean > FAINTEST_IN_HALF && isfinite(mean) &&
                             (!set->keeps_power || top * set->unit < BRIGHTEST_IN_HALF));
    if (!set->spikes || surely_silent(mean)) return;
    Place place = {SPIKE, pair, spectrum, 0, 0};
    Proposal proposal =
        ranked_proposal(place, value, set->precision.relative * (value + 1), set->spike_thresh);
    offer(set, findings, proposal, &findings->bars.spike, mean);
}
