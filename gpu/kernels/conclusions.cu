// Spikes and autocorrelations from the sums of spectra that were too long for one block.
#include "gpu/kernels/reduce.cuh"

namespace {

constexpr uint32_t THREADS = 128;

// The fused cosine transform takes out the expected mean, and what is left of it adds to the rounding.
constexpr float MOST_MEAN_LEFT = 0.25f;

__device__ void offer_autocorrelation(const Batch &batch, uint32_t pair, uint32_t spectrum,
                                      SpectrumSums sums) {
    float length = float(batch.at.length), mean = sums.sum * batch.unit / length;
    distrust_half_unless(batch, fabsf(mean - 1) < MOST_MEAN_LEFT && isfinite(sums.autocorrelation_sum));
    if (surely_silent(mean)) return;
    // Delay 0 is the square of the plain sum.
    float value = sums.autocorrelation_top * length / (sums.sum * sums.sum + sums.autocorrelation_sum);
    Proposal proposal = ranked_proposal({AUTOCORR, pair, spectrum, 0, 0}, value,
                                        batch.precision.relative * (value + 1), batch.autocorr_thresh);
    offer(batch, proposal, &batch.ledger->bars.autocorrelation, mean);
}

__global__ void conclude(const __grid_constant__ Batch batch) {
    size_t index = thread_in_grid(), lanes = batch_lanes(&batch), job = index / lanes / batch.at.spectra;
    if (job >= batch.job_count) return;
    uint32_t pair = batch.jobs[job].pair[index % lanes], spectrum = index / lanes % batch.at.spectra;
    SpectrumSums sums = batch.sums[index];
    batch.sums[index] = {};
    if (pair == NO_PAIR) return;
    if (batch.at.autocorrelations) offer_autocorrelation(batch, pair, spectrum, sums);
    offer_spike(batch, pair, spectrum, sums.sum, sums.top);
    add_to_mean_power(batch, pair, sums.sum);
}

} // namespace

cudaError_t launch_conclusions(const Batch *batch, cudaStream_t stream) {
    size_t count = size_t(batch->job_count) * batch->at.spectra * batch_lanes(batch);
    return launch(conclude, {blocks_for(count, THREADS), THREADS, 0}, stream, *batch);
}
