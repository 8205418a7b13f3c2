// One pass over each segment finds its mean and its three highest points. Only where the third may be hot,
// which is rare, does the block go back to list the hot points and look for a triplet.
#include "client/sift/triplet_sift.h"
#include "gpu/cuda/values.cuh"

namespace {

constexpr uint32_t THREADS = 128, POINTS_A_THREAD = 128, FEWEST_COLUMNS = 8;
constexpr uint32_t MOST_HOT_POINTS = 192; // a segment with more goes to the judge untested

template <class Value>
struct Survey {
    float sum[LANES<Value>];
    Value highest[3];

    __device__ void rank(Value value) {
        for (Value &place : highest) {
            Value beaten = lower(place, value);
            place = higher(place, value);
            value = beaten;
        }
    }

    __device__ void add_to_sum(Value value) {
        for (int lane = 0; lane < LANES<Value>; lane++) sum[lane] += lane_of(value, lane);
    }

    __device__ void merge(const Survey &other) {
        for (int lane = 0; lane < LANES<Value>; lane++) sum[lane] += other.sum[lane];
        for (Value value : other.highest) rank(value);
    }
};

// Of the points `first`, `first + apart`, ... of a column.
template <class Value>
__device__ Survey<Value> survey_column(const BoundSet &set, const Value *column, uint32_t first,
                                       uint32_t apart) {
    constexpr uint32_t AT_ONCE = 16;
    Survey<Value> survey = {};
    for (uint32_t point = first; point < set.segment_length; point += AT_ONCE * apart) {
        Value values[AT_ONCE];
#pragma unroll
        for (uint32_t i = 0; i < AT_ONCE; i++)
            values[i] = point + i * apart < set.segment_length ? column[(point + i * apart) << set.log_length]
                                                               : splat<Value>(0);
        survey.add_to_sum(tree_sum<AT_ONCE>(values));
#pragma unroll
        for (Value value : values) survey.rank(value);
    }
    return survey;
}

struct Suspect {
    Proposal proposal;
    uint32_t column, lane;
    float maybe_hot, surely_hot;
};

// The whole block lists one suspect's hot points, sorts them by counting, and one thread tests them.
template <class Value>
__device__ void try_suspect(const BoundSet &set, const Value *segment, const Suspect &suspect) {
    __shared__ HotPoint found[MOST_HOT_POINTS], sorted[MOST_HOT_POINTS];
    __shared__ uint32_t count;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
#pragma unroll 4
    for (uint32_t point = threadIdx.x; point < set.segment_length; point += THREADS) {
        float power = lane_of(segment[(point << set.log_length) + suspect.column], suspect.lane);
        if (power < suspect.maybe_hot) continue;
        uint32_t index = atomicAdd(&count, 1);
        if (index < MOST_HOT_POINTS) found[index] = hot_point(point, power >= suspect.surely_hot);
    }
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < count && count <= MOST_HOT_POINTS; i += THREADS) {
        uint32_t earlier = 0;
        for (uint32_t other = 0; other < count; other++) earlier += found[other] < found[i];
        sorted[earlier] = found[i];
    }
    __syncthreads();
    if (threadIdx.x == 0 && (count > MOST_HOT_POINTS || may_hold_triplet(sorted, count)))
        send(&set, set.findings, suspect.proposal);
}

template <class Value>
__global__ void __launch_bounds__(THREADS)
    segments(const __grid_constant__ BoundSet set, uint32_t log_columns) {
    __shared__ Survey<Value> surveys[THREADS];
    __shared__ Suspect suspects[THREADS * LANES<Value>];
    __shared__ uint32_t suspect_count;
    uint32_t log_blocks = set.log_length - log_columns, columns = 1 << log_columns;
    uint32_t rate = (block_from_end() >> log_blocks) / set.segment_count,
             segment = (block_from_end() >> log_blocks) % set.segment_count;
    uint32_t column = ((block_from_end() & ((1 << log_blocks) - 1)) << log_columns) + threadIdx.x % columns;
    const Value *power = static_cast<const Value *>(set.power) + (size_t(rate) << set.log_samples) +
                         (first_of_segment(&set, segment) << set.log_length);

    Survey<Value> survey =
        survey_column(set, power + column, threadIdx.x >> log_columns, THREADS >> log_columns);
    surveys[threadIdx.x] = survey;
    if (threadIdx.x == 0) suspect_count = 0;
    __syncthreads();

    for (uint32_t other = threadIdx.x + columns; threadIdx.x < columns && other < THREADS; other += columns)
        survey.merge(surveys[other]);
#pragma unroll
    for (uint32_t lane = 0; lane < LANES<Value> && threadIdx.x < columns; lane++) {
        float stored_mean = survey.sum[lane] / float(set.segment_length), mean = stored_mean * set.unit;
        if (set.pulses)
            set.means[((size_t(block_from_end() >> log_blocks) << set.log_length) + column) * LANES<Value> +
                      lane] = mean;
        Place place{TRIPLET, set.rates[rate].pair[lane], bin_in_column(&set, column), segment, 0};
        if (place.pair == NO_PAIR || place.row == 0) continue;
        distrust_half_unless(&set, set.findings, mean > FAINTEST_IN_HALF);
        float slack = bin_slack(set.precision, mean), hot = set.triplet_thresh * stored_mean;
        if (!set.triplets || surely_silent(mean) || !(lane_of(survey.highest[2], lane) >= hot * (1 - slack)))
            continue;
        Proposal proposal = triplet_proposal(place, lane_of(survey.highest[0], lane) / stored_mean, slack);
        suspects[atomicAdd(&suspect_count, 1)] = {proposal, column, lane, hot * (1 - slack),
                                                  hot * (1 + slack)};
    }
    __syncthreads();
    for (uint32_t i = 0; i < suspect_count; i++) try_suspect(set, power, suspects[i]);
}

} // namespace

cudaError_t launch_segments(const PairSet *set, const Operands *at, cudaStream_t stream) {
    // Threads share a long segment's column, since its length leaves few columns to go round.
    uint32_t columns = min(THREADS, set->length);
    while (columns > FEWEST_COLUMNS && set->segment_length > POINTS_A_THREAD * (THREADS / columns))
        columns /= 2;
    Blocks grid{size_t(set->rate_count) * set->segment_count * (set->length / columns), THREADS, 0};
    return launch(set->in_half ? segments<half2> : segments<float>, grid, stream, BoundSet(set, at),
                  uint32_t(__builtin_ctz(columns)));
}
