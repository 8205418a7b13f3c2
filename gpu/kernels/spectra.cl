// What comes before and after a back end's own spectra.
#include "gpu/kernels/findings.h"
#include "gpu/node_set.h"

// The fused cosine transform takes out the expected mean, and what is left of it adds to the rounding.
#define MOST_MEAN_LEFT 0.25f

// A block takes ENVELOPE_BINS samples. It adds to the mean power of each spectrum that they are in, of that
// length and all longer: where there are n spectra, their means start at index n.
KERNEL(256) scale_samples(SampleScale scale, BUFFER(float2, samples), BUFFER(float, means)) {
    OPEN(samples), OPEN(means);
    SHARED float scratch[256];
    float sum = 0;
    for (uint32_t i = thread_in_block(); i < ENVELOPE_BINS; i += 256) {
        GLOBAL float2 *sample = &samples[block_in_grid() * ENVELOPE_BINS + i];
        float2 scaled = make_float2(sample->x * scale.factor, sample->y * scale.factor);
        *sample = scaled;
        sum += scaled.x * scaled.x + scaled.y * scaled.y;
    }
    float share = block_sum(scratch, sum) / ENVELOPE_BINS;
    for (uint32_t index = scale.blocks + block_in_grid(); index > 0 && thread_in_block() == 0;
         index /= 2, share /= 2)
        atomic_add_float(&means[index], share);
}

DEVICE_FUNCTION void offer_autocorrelation(const PairSet *set, GLOBAL Findings *findings, uint32_t pair,
                                           uint32_t spectrum, SpectrumSums sums) {
    float length = (float)set->length, mean = sums.sum * set->unit / length;
    distrust_half_unless(set, findings,
                         fabsf(mean - 1) < MOST_MEAN_LEFT && isfinite(sums.autocorrelation_sum));
    if (surely_silent(mean)) return;
    // Delay 0 is the square of the plain sum.
    float value = sums.autocorrelation_top * length / (sums.sum * sums.sum + sums.autocorrelation_sum);
    Place place = {AUTOCORR, pair, spectrum, 0, 0};
    Proposal proposal =
        ranked_proposal(place, value, set->precision.relative * (value + 1), set->autocorr_thresh);
    offer(set, findings, proposal, &findings->bars.autocorrelation, mean);
}

// Spikes and autocorrelations from the sums of spectra that were too long for one block. Clears the sums.
KERNEL(256)
conclude_spectra(PairSet set, BUFFER(const Rate, rates), BUFFER(SpectrumSums, all_sums),
                 BUFFER(Findings, findings)) {
    OPEN(rates), OPEN(all_sums), OPEN(findings);
    uint32_t index = thread_in_grid(), lanes = lanes_of(&set), rate = index / lanes / set.spectra;
    if (rate >= set.rate_count) return;
    uint32_t pair = rates[rate].pair[index % lanes], spectrum = index / lanes % set.spectra;
    SpectrumSums sums = all_sums[index], none = {0, 0, 0, 0};
    all_sums[index] = none;
    if (pair == NO_PAIR) return;
    if (set.autocorrelations) offer_autocorrelation(&set, findings, pair, spectrum, sums);
    offer_spike(&set, findings, pair, spectrum, sums.sum, sums.top);
    add_to_mean_power(&set, findings, pair, sums.sum);
}
