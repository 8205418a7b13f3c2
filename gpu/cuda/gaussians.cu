// The Gaussian screen: a block sums some columns' powers in runs, then each thread slides a window down one
// bin, and its warp fits the bin only if a window reaches its floor (see client/sift/gaussian_floors.h).
#include "gpu/cuda/warp_sift.cuh"

namespace {

constexpr uint32_t THREADS = 128;

// A tile is [point][column][lane], in floats. Longer profiles than the usual get narrower tiles.
constexpr uint32_t USUAL_POINTS = 64, USUAL_BINS = THREADS, FEWEST_BINS = 16;

// A thread loads a quad of neighbouring columns at a time.
constexpr uint32_t LOG_QUAD = 2, QUAD = 1 << LOG_QUAD;

// A run this long would keep one thread for milliseconds, so the tile is one quad and a warp shares the run.
constexpr uint32_t LONG_RUN = 256, LOG_LONG_RUN_TEAM = 5;

struct Tiling {
    uint32_t log_columns, log_team; // of a block; of the threads that sum one run
};

// A gap after each row spreads a column over the banks.
constexpr int row_length(uint32_t bins) {
    return int(bins + QUAD);
}

template <class Value, int ROW>
__device__ void sum_runs(const BoundSet &set, const Value *power, uint32_t points, Tiling tiling,
                         float *tile) {
    constexpr uint32_t AT_ONCE = 4, BINS = QUAD * LANES<Value>; // points a thread; of a quad
    uint32_t run = set.spectra / points, row = set.length / QUAD, point_stride = run * row;
    uint32_t log_quads = tiling.log_columns - LOG_QUAD, log_abreast = log_quads + tiling.log_team;
    uint32_t quad = threadIdx.x & ((1 << log_quads) - 1),
             member = (threadIdx.x & ((1 << log_abreast) - 1)) >> log_quads;
#pragma unroll 1
    for (uint32_t first = (threadIdx.x >> log_abreast) * AT_ONCE; first < points;
         first += (THREADS >> log_abreast) * AT_ONCE) {
        auto from =
            reinterpret_cast<const Quad<Value> *>(power) + (first * point_stride + member * row + quad);
        float sums[AT_ONCE][BINS] = {};
#pragma unroll 1
        for (uint32_t left = run >> tiling.log_team; left > 0; left--, from += row << tiling.log_team) {
#pragma unroll
            for (uint32_t i = 0; i < AT_ONCE; i++) {
                Quad<Value> powers = Quad<Value>::load(from + i * point_stride);
                for (uint32_t bin = 0; bin < BINS; bin++)
                    sums[i][bin] += lane_of(powers.of[bin / LANES<Value>], bin % LANES<Value>);
            }
        }
#pragma unroll 1
        for (uint32_t bit = 1 << log_quads; bit < 1U << log_abreast; bit *= 2)
            for (auto &of_point : sums)
                for (float &part : of_point) part += __shfl_xor_sync(WHOLE_WARP, part, bit);
        if (member != 0) continue;
#pragma unroll
        for (uint32_t i = 0; i < AT_ONCE; i++)
            for (uint32_t bin = 0; bin < BINS; bin += QUAD)
                *reinterpret_cast<float4 *>(tile + (first + i) * ROW + quad * BINS + bin) = {
                    sums[i][bin], sums[i][bin + 1], sums[i][bin + 2], sums[i][bin + 3]};
    }
}

// The highest ratio of a window to its floor, and the bin's total.
template <int ROW>
__device__ float highest_window(const float *sums, int points, int reach, const float *inverse_floors,
                                float *total) {
    const float *entering = sums, *leaving = sums;
    float entered = 0, left = 0, highest = 0;
    int centre = 0;
    for (int i = 0; i < min(reach, points); i++, entering += ROW) entered += *entering;
    auto slide_to = [&](int end, bool enter, bool leave) {
#pragma unroll 8
        for (; centre < end; centre++) {
            if (enter) entered += *entering, entering += ROW;
            if (leave) left += *leaving, leaving += ROW;
            highest = fmaxf(highest, (entered - left) * inverse_floors[centre]);
        }
    };
    slide_to(min(reach + 1, points - reach), true, false);
    slide_to(points - reach, true, true);
    slide_to(min(reach + 1, points), false, false);
    slide_to(points, false, true);
    *total = entered;
    return highest;
}

// Half precision sends what may matter for a second look. Early in a search that is most bins, so as the
// list fills it keeps to the stripe's leaders: the judge will seldom need to hear the rest.
__device__ void send_or_doubt(const BoundSet &set, const Proposal &proposal, Turn chirp) {
    constexpr float NEAR_THE_LEAD = 2.5f;
    volatile Findings *findings = set.findings;
    float lead = proposal.ceiling - findings->bars.gaussian;
    bool trails = findings->doubt_count > MOST_DOUBTS / 8 && lead < findings->gaussian_lead - NEAR_THE_LEAD;
    if (lead > findings->gaussian_lead) raise_to(&set.findings->gaussian_lead, lead);
    bool doubtful = set.in_half && (proposal.may_report || (lead > 0 && !trails));
    uint32_t index = doubtful ? atomicAdd(&set.findings->doubt_count, 1) : uint32_t(MOST_DOUBTS);
    if (index < MOST_DOUBTS)
        set.findings->doubts[index] = {chirp, proposal.place, set.log_length};
    else
        send(&set, set.findings, proposal);
}

template <class Value, int ROW>
__global__ void __launch_bounds__(THREADS, 6)
    gaussians(const __grid_constant__ BoundSet set, const GaussianSift *sift, const float *floors,
              uint32_t points, Tiling tiling) {
    uint32_t log_columns = tiling.log_columns;
    uint32_t bins = LANES<Value> << log_columns, log_blocks = set.log_length - log_columns,
             own = threadIdx.x % bins;
    uint32_t rate_index = block_from_end() >> log_blocks,
             first_column = (block_from_end() & ((1 << log_blocks) - 1)) << log_columns;
    const Rate &rate = set.rates[rate_index];
    Place place{GAUSSIAN, rate.pair[own % LANES<Value>],
                bin_in_column(&set, first_column + own / LANES<Value>), 0, 0};
    int reach = 2 * sift->half_width;
    float *tile = shared_memory<float>(), *inverse_floors = tile + points * ROW;
    for (uint32_t i = threadIdx.x; i < points; i += THREADS) inverse_floors[i] = 1 / floors[i];
    sum_runs<Value, ROW>(
        set, static_cast<const Value *>(set.power) + (size_t(rate_index) << set.log_samples) + first_column,
        points, tiling, tile);
    __syncthreads();

    float total, highest = highest_window<ROW>(tile + own, points, reach, inverse_floors, &total);
    float to_mean = set.unit / float(set.spectra);
    bool searched = threadIdx.x < bins && place.pair != NO_PAIR && place.row != 0;
    distrust_half_unless(&set, set.findings, !searched || total * to_mean > FAINTEST_IN_HALF);
    bool suspect = searched && highest * (1 + bin_slack(set.precision, total * to_mean)) >= total;
    for (uint32_t suspects = __ballot_sync(WHOLE_WARP, suspect); suspects; suspects &= suspects - 1) {
        uint32_t owner = __ffs(suspects) - 1;
        float sum = __shfl_sync(WHOLE_WARP, total, owner);
        SiftedBin bin{tile + __shfl_sync(WHOLE_WARP, own, owner), ROW, set.spectra / points, sum,
                      sum * to_mean};
        Proposal proposal{place, 0, 0, 0, false};
        if (sift_in_warp(sift, floors, set.findings->bars, set.precision, bin, &proposal) &&
            threadIdx.x % WARP == owner)
            send_or_doubt(set, proposal, own % LANES<Value> ? -rate.chirp : rate.chirp);
    }
}

template <uint32_t BINS>
cudaError_t launch_tiles(const BoundSet &set, const GaussianSift *sift, uint32_t points, const float *floors,
                         cudaStream_t stream) {
    constexpr int ROW = row_length(BINS);
    Tiling tiling{uint32_t(__builtin_ctz(min(BINS / lanes_of(&set), set.length))), 0};
    if (set.spectra / points >= LONG_RUN) tiling = {LOG_QUAD, LOG_LONG_RUN_TEAM};
    Blocks grid{size_t(set.rate_count) << (set.log_length - tiling.log_columns), THREADS,
                (ROW + 1) * points * sizeof(float)};
    return launch(set.in_half ? gaussians<half2, ROW> : gaussians<float, ROW>, grid, stream, set, sift,
                  floors, points, tiling);
}

} // namespace

cudaError_t launch_gaussians(const PairSet *set, const Operands *at, cudaStream_t stream) {
    uint32_t points = set->profile_points;
    return (points <= USUAL_POINTS
                ? launch_tiles<USUAL_BINS>
                : launch_tiles<FEWEST_BINS>)({set, at}, items_at<GaussianSift>(at->sift), points,
                                             items_at<float>(at->floors) + set->log_length * points, stream);
}
