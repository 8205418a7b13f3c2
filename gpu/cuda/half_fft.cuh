// An FFT in half precision, of a pair and its twin at once, with the points held in registers.
//
// A team of `length / 32` threads makes one transform. Thread t holds points t, t + team, t + 2 team, ...
// both before and after. Between passes of radix 32 the team trades points through shared memory, in
// Stockham's order, so that nothing needs sorting at the end.
#pragma once

#include "gpu/cuda/values.cuh"

constexpr int RADIX = 32;
constexpr uint32_t THREADS_A_MULTIPROCESSOR = 512; // as many as the registers allow

struct __align__(8) Twins {
    half2 re, im;
};

// Left to itself, the compiler moves the two halves to and from global memory one by one.
__device__ inline Twins load_twins(const Twins *from) {
    uint2 bits = *reinterpret_cast<const uint2 *>(from);
    return {reinterpret_cast<half2 &>(bits.x), reinterpret_cast<half2 &>(bits.y)};
}

__device__ inline void store_twins(Twins *to, Twins point) {
    *reinterpret_cast<uint2 *>(to) = {reinterpret_cast<uint32_t &>(point.re),
                                      reinterpret_cast<uint32_t &>(point.im)};
}

// `by` is one complex number, for both lanes.
__device__ inline Twins rotated(Twins point, half2 by) {
    half2 cosine = __low2half2(by), sine = __high2half2(by);
    return {__hfma2(point.re, cosine, -(point.im * sine)), __hfma2(point.re, sine, point.im * cosine)};
}

__device__ inline half2 unit_phasor(float radians) {
    return __floats2half2_rn(__cosf(radians), __sinf(radians));
}

// Fills in the powers, and stores them too, STRIDE apart from `first` on, if the set keeps them.
template <int STRIDE, int COUNT>
__device__ __forceinline__ void take_powers(const BoundSet &set, const Twins (&points)[COUNT], size_t first,
                                            half2 (&power)[COUNT]) {
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        power[i] = __hfma2(points[i].re, points[i].re, points[i].im * points[i].im);
    if (!set.power) return;
    half2 *kept = static_cast<half2 *>(set.power) + first;
#pragma unroll
    for (int i = 0; i < COUNT; i++) kept[i * STRIDE] = power[i];
}

// (a, b) = (a + wb, a - wb), where w is `step` 32nds of a turn, less than half. With the larger part of w
// taken out as a factor, that is six multiply-adds.
__device__ inline void butterfly(Twins &a, Twins &b, int step) {
    constexpr float COSINES[] = {
        1, 0.98078528f, 0.92387953f, 0.83146961f, 0.70710678f, 0.55557023f, 0.38268343f, 0.19509032f, 0};
    Twins turned = step < 8 ? b : Twins{-b.im, b.re};
    if (step % 8 == 0) {
        b = {a.re - turned.re, a.im - turned.im};
        a = {a.re + turned.re, a.im + turned.im};
        return;
    }
    float cosine = COSINES[step % 8], sine = COSINES[8 - step % 8];
    half2 factor = splat<half2>(fmaxf(cosine, sine)),
          ratio = splat<half2>(fminf(cosine, sine) / fmaxf(cosine, sine));
    Twins product = cosine >= sine
                        ? Twins{__hfma2(-turned.im, ratio, turned.re), __hfma2(turned.re, ratio, turned.im)}
                        : Twins{__hfma2(turned.re, ratio, -turned.im), __hfma2(turned.im, ratio, turned.re)};
    b = {__hfma2(-product.re, factor, a.re), __hfma2(-product.im, factor, a.im)};
    a = {__hfma2(product.re, factor, a.re), __hfma2(product.im, factor, a.im)};
}

template <int COUNT>
__device__ __forceinline__ void transform_in_thread(Twins (&points)[COUNT]) {
    if constexpr (COUNT > 1) {
        Twins even[COUNT / 2], odd[COUNT / 2];
#pragma unroll
        for (int i = 0; i < COUNT / 2; i++) even[i] = points[2 * i], odd[i] = points[2 * i + 1];
        transform_in_thread(even);
        transform_in_thread(odd);
#pragma unroll
        for (int i = 0; i < COUNT / 2; i++) {
            butterfly(even[i], odd[i], i * (RADIX / COUNT));
            points[i] = even[i], points[i + COUNT / 2] = odd[i];
        }
    }
}

// Where a team trades its points. Teams lie SIDE_BY_SIDE across the lanes of a warp, or else a team's
// own threads are neighbours, and then a gap after every 32 points keeps them out of each other's banks.
template <int LENGTH, int SIDE_BY_SIDE = 1>
struct Team {
    static constexpr int EACH = LENGTH < RADIX ? LENGTH : RADIX, SIZE = LENGTH / EACH;
    static constexpr int ROOM = SIZE == 1 ? 0 : SIDE_BY_SIDE > 1 ? LENGTH : LENGTH + LENGTH / RADIX;

    Twins *room;
    uint32_t member;
    const half2 *twiddles;

    __device__ static constexpr uint32_t offset_of(uint32_t point) {
        return SIDE_BY_SIDE > 1 ? point * SIDE_BY_SIDE : point + point / RADIX;
    }

    __device__ static void meet() {
        if constexpr (SIZE * SIDE_BY_SIDE <= WARP)
            __syncwarp();
        else
            __syncthreads();
    }

    // Joins transforms of DONE points into ones of DONE * WAYS.
    template <int DONE, int WAYS>
    __device__ __forceinline__ void pass(Twins (&points)[EACH]) const {
        constexpr int BUTTERFLIES = EACH / WAYS;
#pragma unroll
        for (int i = 0; i < BUTTERFLIES; i++) {
            const half2 *row = twiddles + DONE * WAYS + member % DONE + i * SIZE % DONE;
            Twins ways[WAYS];
#pragma unroll
            for (int way = 0; way < WAYS; way++) {
                ways[way] = points[i + way * BUTTERFLIES];
                if (DONE > 1 && way > 0) ways[way] = rotated(ways[way], __ldg(row + way * DONE));
            }
            transform_in_thread(ways);
#pragma unroll
            for (int way = 0; way < WAYS; way++) points[i + way * BUTTERFLIES] = ways[way];
        }
    }

    // The team must meet between these two.
    template <int DONE>
    __device__ __forceinline__ void put(const Twins (&points)[EACH]) const {
        Twins *out = room + offset_of(member / DONE * DONE * RADIX + member % DONE);
#pragma unroll
        for (int i = 0; i < EACH; i++) out[offset_of(i * DONE)] = points[i];
    }

    __device__ __forceinline__ void take(Twins (&points)[EACH]) const {
        const Twins *in = room + offset_of(member);
#pragma unroll
        for (int i = 0; i < EACH; i++) points[i] = in[offset_of(i * SIZE)];
    }

    // Unscaled, with the positive exponent. The room must be free when it starts.
    template <int DONE = 1>
    __device__ __forceinline__ void transform(Twins (&points)[EACH]) const {
        constexpr int WAYS = LENGTH / DONE < RADIX ? LENGTH / DONE : RADIX;
        pass<DONE, WAYS>(points);
        if constexpr (DONE * WAYS < LENGTH) {
            if constexpr (DONE > 1) meet();
            put<DONE>(points);
            meet();
            take(points);
            transform<DONE * WAYS>(points);
        }
    }
};

// A transform too long for a block is a matrix, whose columns are transformed first.
constexpr uint32_t ROW = 1 << LOG_ROW_LENGTH, COLUMN_THREADS = 256;

// One thread's part in that.
template <int LOG_LENGTH>
struct Columns {
    static constexpr uint32_t ROWS = 1 << (LOG_LENGTH - LOG_ROW_LENGTH),
                              IN_BLOCK = COLUMN_THREADS / Team<ROWS>::SIZE, BLOCKS = ROW / IN_BLOCK;
    using Column = Team<ROWS, IN_BLOCK>;

    Column team;
    uint32_t matrix, column;

    static Blocks blocks(size_t matrices) {
        return {matrices * BLOCKS, COLUMN_THREADS, IN_BLOCK * Column::ROOM * sizeof(Twins)};
    }

    __device__ explicit Columns(const half2 *twiddles)
        : team{shared_memory<Twins>() + threadIdx.x % IN_BLOCK, threadIdx.x / IN_BLOCK, twiddles},
          matrix(blockIdx.x / BLOCKS), column(blockIdx.x % BLOCKS * IN_BLOCK + threadIdx.x % IN_BLOCK) {}

    // The place in the matrix of its first point. The rest are Column::SIZE rows apart.
    __device__ uint32_t first() const {
        return team.member * ROW + column;
    }

    __device__ __forceinline__ void transform_and_store(Twins (&points)[Column::EACH], Twins *out) const {
        team.transform(points);
        float radians_a_row = float(column) * float(2 * M_PI / (1 << LOG_LENGTH)),
              radians = radians_a_row * float(team.member);
#pragma unroll
        for (int i = 0; i < Column::EACH; i++)
            store_twins(out + first() + i * Column::SIZE * ROW,
                        rotated(points[i], unit_phasor(radians + radians_a_row * float(i * Column::SIZE))));
    }
};

// Each item is one complex number: (re, im).
struct HalfTables {
    half2 *twiddles, *samples;

    explicit HalfTables(DeviceAddress address)
        : twiddles(items_at<half2>(address)), samples(twiddles + TWIDDLE_COUNT) {}
};

// The twiddles of the pass that completes `length` points start at index `length`, as [way][point].
// After them come the quarter-sample turns of the fused cosine transform.
constexpr uint32_t COSINE_TWIDDLES = 2 << LOG_LONGEST_IN_BLOCK;

// Samples are scaled by this power of two, so that a spectrum's mean power is 1 or 2 and fits half precision.
// See half_unit.
__host__ __device__ constexpr float sample_scale(int log_length) {
    return 1.0f / float(1 << log_length / 2);
}

// Loads samples `first`, `first + STRIDE`, ... and de-chirps them: lane 0 by the chirp, lane 1 by its
// opposite.
template <int STRIDE, int COUNT>
__device__ __forceinline__ void load_dechirped(Twins (&points)[COUNT], const half2 *samples, Turn chirp,
                                               uint32_t first, float scale) {
    // Over so few steps, the top 32 bits of the phase and of its differences are enough.
    uint32_t phase = chirp * first * first >> 32, step = chirp * STRIDE * (2 * first + STRIDE) >> 32;
    uint32_t bend = chirp * STRIDE * STRIDE * 2 >> 32;
    samples += first;
#pragma unroll
    for (int i = 0; i < COUNT; i++, phase += step, step += bend) {
        constexpr uint32_t ONE = 0x3F800000;
        float radians =
            __uint_as_float(ONE + (phase >> 9)) * float(2 * M_PI); // a turn too many, which is harmless
        float sine = __sinf(radians);
        half2 cosines = splat<half2>(__cosf(radians)), sines = __floats2half2_rn(sine, -sine);
        half2 sample = __ldg(samples + i * STRIDE) * splat<half2>(scale);
        half2 re = __low2half2(sample), im = __high2half2(sample);
        points[i] = {__hfma2(re, cosines, -(im * sines)), __hfma2(re, sines, im * cosines)};
    }
}
