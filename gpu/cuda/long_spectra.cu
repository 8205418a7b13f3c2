// Fused spectra too long for a block. A spectrum is a matrix of rows of 512 samples: one pass de-chirps and
// transforms its columns, and a second transforms its rows. Bin b ends in row b % rows, column b / rows.
//
// The autocorrelation's cosine transform is split the same way, backward. Row r of the powers, followed by
// row `rows - 1 - r` reversed, is one row of the evenly extended spectrum, and only even r are needed. The
// second pass transforms two such real rows as one complex row while it still holds them. A third pass
// parts the two again, and transforms the columns.
#include "gpu/cuda/half_fft.cuh"
#include "gpu/cuda/reduce.cuh"

namespace {

constexpr uint32_t ROW_THREADS = 128;

using RowTeam = Team<ROW>;
using ExtendedRowTeam = Team<2 * ROW>;

template <int LOG_LENGTH>
__global__ void __launch_bounds__(COLUMN_THREADS, THREADS_A_MULTIPROCESSOR / COLUMN_THREADS)
    transform_columns(const __grid_constant__ BoundSet set, const half2 *samples, const half2 *twiddles,
                      Twins *matrices) {
    using Column = typename Columns<LOG_LENGTH>::Column;
    Columns<LOG_LENGTH> columns(twiddles);
    uint32_t spectrum = columns.matrix & (set.spectra - 1);
    Turn chirp = set.rates[columns.matrix >> (set.log_samples - LOG_LENGTH)].chirp;
    Twins points[Column::EACH];
    load_dechirped<Column::SIZE * ROW>(points, samples, chirp, (spectrum << LOG_LENGTH) + columns.first(),
                                       sample_scale(LOG_LENGTH));
    columns.transform_and_store(points, matrices + (size_t(columns.matrix) << LOG_LENGTH));
}

// Each half of a warp transforms one row, keeps its powers if they are wanted, and returns its totals.
__device__ __forceinline__ Totals<half2> row_powers(const BoundSet &set, const RowTeam &team,
                                                    const Twins *matrices, uint32_t spectrum_in_set,
                                                    uint32_t row, half2 (&power)[RADIX]) {
    size_t first = (size_t(spectrum_in_set) << set.log_length) + row * ROW + team.member;
    Twins points[RADIX];
#pragma unroll
    for (int i = 0; i < RADIX; i++) points[i] = load_twins(matrices + first + i * RowTeam::SIZE);
    team.transform(points);
    take_powers<RowTeam::SIZE>(set, points, first, power);
    const Rate &rate = set.rates[spectrum_in_set >> (set.log_samples - set.log_length)];
    uint32_t first_bin = row + (team.member << set.log_rows);
    inspect_bins(set, rate, spectrum_in_set & (set.spectra - 1), power, first_bin,
                 RowTeam::SIZE << set.log_rows);
    return totals_of(power, first_bin == 0);
}

__global__ void __launch_bounds__(ROW_THREADS, THREADS_A_MULTIPROCESSOR / ROW_THREADS)
    transform_rows(const __grid_constant__ BoundSet set, const half2 *twiddles, const Twins *matrices) {
    RowTeam team{shared_memory<Twins>() + threadIdx.x / RowTeam::SIZE * RowTeam::ROOM,
                 threadIdx.x % RowTeam::SIZE, twiddles};
    uint32_t row_in_set = (block_from_end() * ROW_THREADS + threadIdx.x) / RowTeam::SIZE,
             spectrum_in_set = row_in_set >> set.log_rows;
    half2 power[RADIX];
    Totals<half2> totals =
        row_powers(set, team, matrices, spectrum_in_set, row_in_set & ((1 << set.log_rows) - 1), power);
    totals.add_across(WARP);
    if (threadIdx.x % WARP == 0) add_to_sums(set, spectrum_in_set, totals);
}

constexpr uint32_t LENGTH = 1 << LOG_LONGEST_IN_PASSES, ROWS = LENGTH / ROW;
constexpr uint32_t EXTENDED_ROWS = ROWS / 2, COMPLEX_ROWS = ROWS / 4;
constexpr float COSINE_SCALE = 1.0f / 512; // keeps the squares of the cosine sums within half precision
constexpr uint32_t WARP_ROOM = ExtendedRowTeam::ROOM + ROW; // and room for the first real row to wait in

// A complex row takes the place of two of the four rows that it was made from.
__device__ uint32_t complex_row_offset(uint32_t complex_row, uint32_t column) {
    return (2 * complex_row + column / ROW * EXTENDED_ROWS) * ROW + column % ROW;
}

__global__ void __launch_bounds__(ROW_THREADS, THREADS_A_MULTIPROCESSOR / ROW_THREADS)
    transform_rows_twice(const __grid_constant__ BoundSet set, const half2 *twiddles, Twins *matrices) {
    uint32_t lane = threadIdx.x % WARP, reversed = lane / RowTeam::SIZE,
             warp = (block_from_end() * ROW_THREADS + threadIdx.x) / WARP;
    uint32_t spectrum_in_set = warp / COMPLEX_ROWS, complex_row = warp % COMPLEX_ROWS;
    Twins *room = shared_memory<Twins>() + threadIdx.x / WARP * WARP_ROOM;
    half2 *real_parts = reinterpret_cast<half2 *>(room + ExtendedRowTeam::ROOM),
          *imaginary_parts = reinterpret_cast<half2 *>(room);
    RowTeam team{room + reversed * RowTeam::ROOM, lane % RowTeam::SIZE, twiddles};

    Totals<half2> totals = {};
#pragma unroll 1
    for (uint32_t part = 0; part < 2; part++) {
        uint32_t row = 2 * complex_row + part * EXTENDED_ROWS;
        half2 power[RADIX];
        totals.add(row_powers(set, team, matrices, spectrum_in_set, reversed ? ROWS - 1 - row : row, power));
        __syncwarp();
        half2 *extended =
            (part ? imaginary_parts : real_parts) + (reversed ? 2 * ROW - 1 - team.member : team.member);
        int step = reversed ? -RowTeam::SIZE : RowTeam::SIZE;
        // Without its expected mean the spectrum changes only at delay 0, and rounds far less.
        half2 mean = splat<half2>(COSINE_SCALE / set.unit);
#pragma unroll
        for (int i = 0; i < RADIX; i++)
            extended[i * step] = __hfma2(power[i], splat<half2>(COSINE_SCALE), -mean);
    }
    totals.add_across(WARP);
    if (lane == 0) add_to_sums(set, spectrum_in_set, totals);

    Twins points[RADIX];
    __syncwarp();
#pragma unroll
    for (int i = 0; i < RADIX; i++)
        points[i] = {real_parts[lane + i * WARP], imaginary_parts[lane + i * WARP]};
    __syncwarp();
    ExtendedRowTeam{room, lane, twiddles}.transform(points);
    Twins *out = matrices + size_t(spectrum_in_set) * LENGTH + complex_row_offset(complex_row, lane);
#pragma unroll
    for (int i = 0; i < RADIX; i++) store_twins(out + complex_row_offset(0, i * WARP), points[i]);
}

using DelayTeam = Team<EXTENDED_ROWS, WARP>;
constexpr uint32_t DELAY_THREADS = DelayTeam::SIZE * WARP,
                   DELAY_BLOCKS = ROW / WARP + 1; // for columns 0 to ROW

// Point i of column c is delay c + 2 ROW i. In the lower half its real part is that delay's cosine sum, and
// in the upper half its imaginary part is the sum of delay LENGTH less that.
__global__ void __launch_bounds__(DELAY_THREADS, THREADS_A_MULTIPROCESSOR / DELAY_THREADS)
    transform_delays(const __grid_constant__ BoundSet set, const half2 *twiddles, const Twins *matrices) {
    DelayTeam team{shared_memory<Twins>() + threadIdx.x % WARP, threadIdx.x / WARP, twiddles};
    uint32_t spectrum_in_set = blockIdx.x / DELAY_BLOCKS,
             column = blockIdx.x % DELAY_BLOCKS * WARP + threadIdx.x % WARP;
    const Twins *matrix = matrices + size_t(spectrum_in_set) * LENGTH;
    const Twins *own = matrix + complex_row_offset(team.member, min(column, ROW));
    const Twins *mirror = matrix + complex_row_offset(team.member, (2 * ROW - min(column, ROW)) % (2 * ROW));

    Twins points[RADIX];
#pragma unroll
    for (int i = 0; i < RADIX / 2; i++) {
        uint32_t offset = complex_row_offset(i * DelayTeam::SIZE, 0);
        Twins a = load_twins(own + offset), b = load_twins(mirror + offset);
        points[i] = {a.re + b.re, a.im - b.im};
        points[i + RADIX / 2] = {a.im + b.im, b.re - a.re};
    }
    float radians_a_row = float(column) * float(2 * M_PI / LENGTH),
          radians = radians_a_row * (float(team.member) + 0.25f);
#pragma unroll
    for (int i = 0; i < RADIX; i++)
        points[i] = rotated(points[i], unit_phasor(radians + radians_a_row * float(i * DelayTeam::SIZE)));
    team.transform(points);

    // Columns 0 and ROW are their own mirrors, so their upper halves only repeat their lower ones.
    half2 squares[RADIX], none = splat<half2>(0);
    const half2 *turns = twiddles + COSINE_TWIDDLES + team.member;
#pragma unroll
    for (int i = 0; i < RADIX; i++) {
        Twins turned = rotated(points[i], __ldg(turns + i * DelayTeam::SIZE));
        squares[i] = i < RADIX / 2 ? turned.re * turned.re : column % ROW ? turned.im * turned.im : none;
    }
    if (column == 0 && team.member == 0) squares[0] = none;
    Totals<half2> totals = column <= ROW ? totals_of(squares, false) : Totals<half2>{};
    totals.add_across(WARP);
    // Parting the rows doubled them.
    if (threadIdx.x % WARP == 0)
        add_to_autocorrelation(set, spectrum_in_set, totals, 1 / (4 * COSINE_SCALE * COSINE_SCALE));
}

template <int LOG_LENGTH = LOG_LONGEST_IN_PASSES>
cudaError_t launch_columns(const BoundSet &set, HalfTables tables, Twins *matrices, cudaStream_t stream) {
    if constexpr (LOG_LENGTH > LOG_SHORTEST_IN_PASSES)
        if (set.log_length < LOG_LENGTH) return launch_columns<LOG_LENGTH - 1>(set, tables, matrices, stream);
    Blocks grid = Columns<LOG_LENGTH>::blocks(size_t(set.rate_count) * set.spectra);
    return launch(transform_columns<LOG_LENGTH>, grid, stream, set, tables.samples, tables.twiddles,
                  matrices);
}

} // namespace

cudaError_t launch_long_spectra(const PairSet *set, const Operands *at, cudaStream_t stream) {
    BoundSet bound(set, at);
    Twins *matrices = items_at<Twins>(at->scratch);
    const half2 *twiddles = HalfTables(at->half_tables).twiddles;
    if (cudaError_t status = launch_columns(bound, HalfTables(at->half_tables), matrices, stream))
        return status;

    size_t blocks = (size_t(set->rate_count) << set->log_samples) / (ROW_THREADS * RADIX),
           warps = ROW_THREADS / WARP;
    if (set->autocorrelations)
        return launch(transform_rows_twice, {blocks / 2, ROW_THREADS, warps * WARP_ROOM * sizeof(Twins)},
                      stream, bound, twiddles, matrices);
    return launch(transform_rows, {blocks, ROW_THREADS, warps * 2 * RowTeam::ROOM * sizeof(Twins)}, stream,
                  bound, twiddles, matrices);
}

cudaError_t launch_long_autocorrelations(const PairSet *set, const Operands *at, cudaStream_t stream) {
    Blocks grid{size_t(set->rate_count) * set->spectra * DELAY_BLOCKS, DELAY_THREADS,
                WARP * DelayTeam::ROOM * sizeof(Twins)};
    return launch(transform_delays, grid, stream, BoundSet(set, at), HalfTables(at->half_tables).twiddles,
                  items_at<Twins>(at->scratch));
}
