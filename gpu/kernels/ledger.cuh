// Writing findings into a stripe's ledger.
#pragma once

#include "gpu/kernels/values.cuh"

// Half precision is trusted only between these powers, in units of the expected mean. Below, values lose
// digits. Above, a peak's rounding error would swamp the other bins of its spectrum.
constexpr float FAINTEST_IN_HALF = 2e-3f, BRIGHTEST_IN_HALF = 256;

__device__ inline void distrust_half_unless(const Batch &batch, bool trusted) {
    if (batch.half && !trusted) batch.ledger->imprecise = 1;
}

__device__ inline uint32_t bin_in_column(const Batch &batch, uint32_t column) {
    uint32_t log_row_length = batch.log_length - batch.log_rows;
    return (column >> log_row_length) + ((column & ((1 << log_row_length) - 1)) << batch.log_rows);
}

__device__ inline void send(const Batch &batch, const Proposal &proposal) {
    uint32_t index = atomicAdd(&batch.ledger->proposal_count, 1);
    if (index < batch.proposal_room) batch.proposals[index] = proposal;
}

// Positive floats order as their bits do.
__device__ inline void raise_to(float *highest, float value) {
    if (value > 0) atomicMax(reinterpret_cast<int *>(highest), __float_as_int(value));
}

// Sends what may be reported or may beat the bar, and raises the bar for the rest of the stripe.
__device__ inline void offer(const Batch &batch, const Proposal &proposal, float *bar, float mean) {
    float to_beat = *static_cast<volatile float *>(bar), surely = proposal.value - proposal.slack;
    if (!proposal.may_report && !(proposal.ceiling > to_beat)) return;
    if (surely > to_beat && surely_audible(mean)) raise_to(bar, surely);
    send(batch, proposal);
}
