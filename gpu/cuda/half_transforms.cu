// The shared transforms in half precision, for a rate and its opposite at once. A transform is a matrix with
// rows of 512 points, of which the later half are zeros. One pass transforms its columns and another its
// rows.
#include "gpu/cuda/half_fft.cuh"

namespace {

constexpr uint32_t ROW_THREADS = 128;

template <int LOG_LENGTH, bool FROM_SAMPLES>
__global__ void __launch_bounds__(COLUMN_THREADS, THREADS_A_MULTIPROCESSOR / COLUMN_THREADS)
    padded_columns(const __grid_constant__ Transforms transforms, HalfTables tables, const Twins *in,
                   Twins *matrices) {
    using Shape = Columns<LOG_LENGTH>;
    Shape columns(tables.twiddles);
    constexpr int EACH = Shape::Column::EACH, STRIDE = Shape::Column::SIZE * ROW;
    size_t matrix = size_t(columns.matrix) << LOG_LENGTH;

    Twins lower[EACH / 2], points[EACH] = {};
    if constexpr (FROM_SAMPLES) {
        uint32_t spectrum =
            transforms.first_spectrum + (columns.matrix & ((1 << transforms.log_spectra) - 1));
        Turn chirp =
            transforms.first_chirp + (columns.matrix >> transforms.log_spectra) * transforms.chirp_step;
        load_dechirped<STRIDE>(lower, tables.samples, chirp, (spectrum << (LOG_LENGTH - 1)) + columns.first(),
                               sample_scale(LOG_LENGTH - 1));
    } else {
#pragma unroll
        for (int i = 0; i < EACH / 2; i++) lower[i] = load_twins(in + matrix + columns.first() + i * STRIDE);
    }
#pragma unroll
    for (int i = 0; i < EACH / 2; i++) points[i] = lower[i];
    columns.transform_and_store(points, matrices + matrix);
}

// The threads of a row are neighbours as they load it. After they have traded points, neighbours hold
// neighbouring rows, which is what the natural order has side by side.
__global__ void __launch_bounds__(ROW_THREADS, THREADS_A_MULTIPROCESSOR / ROW_THREADS)
    rows_in_order(const half2 *twiddles, const Twins *matrices, uint32_t log_rows, Twins *out) {
    using Row = Team<ROW>;
    // The gap keeps the rows out of each other's banks.
    constexpr uint32_t ROWS = ROW_THREADS / Row::SIZE, ROOM = Row::ROOM + 2;
    __shared__ Twins rooms[ROWS * ROOM];
    Row loading{rooms + threadIdx.x / Row::SIZE * ROOM, threadIdx.x % Row::SIZE, twiddles},
        storing{rooms + threadIdx.x % ROWS * ROOM, threadIdx.x / ROWS, twiddles};
    uint32_t first_row = block_from_end() * ROWS;

    Twins points[RADIX];
    const Twins *in = matrices + size_t(first_row + threadIdx.x / Row::SIZE) * ROW + loading.member;
#pragma unroll
    for (int i = 0; i < RADIX; i++) points[i] = load_twins(in + i * Row::SIZE);
    loading.pass<1, RADIX>(points);
    loading.put<1>(points);
    __syncthreads();
    storing.take(points);
    storing.pass<RADIX, ROW / RADIX>(points);

    uint32_t row = (first_row & ((1 << log_rows) - 1)) + threadIdx.x % ROWS;
    out += (size_t(first_row >> log_rows << log_rows) * ROW) + row + (storing.member << log_rows);
#pragma unroll
    for (int i = 0; i < RADIX; i++) store_twins(out + (i * Row::SIZE << log_rows), points[i]);
}

template <int LOG_LENGTH = LOG_LONGEST_IN_PASSES + 1>
cudaError_t launch_columns(const Transforms &transforms, cudaStream_t stream) {
    if constexpr (LOG_LENGTH > LOG_SHORTEST_SHARED_IN_HALF + 1)
        if (transforms.log_length < LOG_LENGTH) return launch_columns<LOG_LENGTH - 1>(transforms, stream);
    auto kernel = padded_columns<LOG_LENGTH, true>;
    // Only autocorrelations transform anything but samples.
    if constexpr (LOG_LENGTH == LOG_LONGEST_IN_PASSES + 1)
        if (!transforms.samples.buffer) kernel = padded_columns<LOG_LENGTH, false>;
    return launch(kernel, Columns<LOG_LENGTH>::blocks(transforms.count), stream, transforms,
                  HalfTables(transforms.half_tables), items_at<Twins>(transforms.points),
                  items_at<Twins>(transforms.work));
}

} // namespace

cudaError_t launch_half_transforms(const Transforms *transforms, cudaStream_t stream) {
    if (cudaError_t status = launch_columns(*transforms, stream)) return status;
    Blocks grid{(size_t(transforms->count) << transforms->log_length) / (ROW_THREADS * RADIX), ROW_THREADS,
                0};
    return launch(rows_in_order, grid, stream, HalfTables(transforms->half_tables).twiddles,
                  items_at<Twins>(transforms->work), transforms->log_length - LOG_ROW_LENGTH,
                  items_at<Twins>(transforms->points));
}
