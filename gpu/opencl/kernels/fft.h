// One pass of Stockham's FFT, by a block of threads.
//
// Stockham's step of radix r, after steps whose radices make s, takes the j-th r points that lie length / r
// apart, turns the i-th by i * (j % s) / (r * s), transforms them, and puts them s apart from
// (j - j % s) * r + j % s. The last step leaves the bins in natural order.
//
// A pass is such a step, with a radix of up to a whole tile. A tile has TILE / radix neighbouring values of j
// as its columns, so that memory is read and written in runs. Within the tile the pass is again made of
// Stockham's steps, of radix 16 but for the first, each in a thread's registers.
#pragma once

#include "gpu/opencl/kernels/numbers.h"

#define UNROLLED _Pragma("unroll")

// Where a thread's results belong: the i-th, which is in register reversed(i), at `first` + i * `stride`.
typedef struct {
    uint32_t first, stride;
} Outlet;

DEVICE_FUNCTION uint32_t reversed(uint32_t i) {
    return (i & 1) << 3 | (i & 2) << 1 | (i & 4) >> 1 | i >> 3;
}

DEVICE_FUNCTION uint32_t low_bits(uint32_t value, uint32_t count) {
    return value & ((1U << count) - 1);
}

// This thread's j, counted through all the transforms.
DEVICE_FUNCTION uint32_t own_column(const Pass *pass) {
    uint32_t log_columns = LOG_TILE - pass->log_radix;
    return block_in_grid() << log_columns | low_bits(thread_in_block(), log_columns);
}

// The phase chirp * n * n is a 64-bit fraction of a turn. Over a thread's few points its upper half is
// enough, stepped by its differences.
DEVICE_FUNCTION void dechirp(float2 *points, uint64_t chirp, uint32_t n, uint32_t stride, bool padded) {
    uint32_t phase = chirp * n * n >> 32, rise = chirp * stride * (2 * n + stride) >> 32;
    uint32_t bend = (2 * chirp * stride * stride + 0x80000000) >> 32;
    UNROLLED for (uint32_t i = 0; i < EACH; i++, phase += rise, rise += bend) {
        if (i < EACH / 2 || !padded) points[i] = complex_product(points[i], turn_phasor(phase));
    }
}

// A thread's points lie a sixteenth of their transform apart.
DEVICE_FUNCTION void load_points(float2 *points, const Pass *pass, GLOBAL const float2 *from,
                                 GLOBAL const Rate *rates) {
    uint32_t log_across = pass->log_length - pass->log_radix, transform = own_column(pass) >> log_across;
    uint32_t row = thread_in_block() >> (LOG_TILE - pass->log_radix);
    uint32_t n = row << log_across | low_bits(own_column(pass), log_across);
    uint32_t stride = 1U << (pass->log_length - LOG_EACH),
             log_unpadded = pass->log_length - pass->log_padding;
    UNROLLED for (uint32_t i = 0; i < EACH; i++) points[i] = 0;

    if (pass->source == FROM_POWERS) {
        // Even bins upward, then odd bins downward.
        GLOBAL const float *power = (GLOBAL const float *)from + (transform << log_unpadded);
        UNROLLED for (uint32_t i = 0; i < EACH; i++) {
            uint32_t bin = 2 * (n + i * stride);
            if (i < EACH / 2 || !pass->log_padding)
                points[i].x = power[min(bin, (2U << log_unpadded) - 1 - bin)];
        }
        return;
    }
    uint32_t counted = pass->first_transform + transform, rate = counted >> pass->log_spectra;
    uint32_t spectrum = pass->first_spectrum + low_bits(counted, pass->log_spectra);
    n += pass->source == FROM_POINTS ? transform << pass->log_length : spectrum << log_unpadded;
    uint64_t chirp =
        pass->source == FROM_RATES ? rates[rate].chirp : pass->first_chirp + rate * pass->chirp_step;
    from += n;
    UNROLLED for (uint32_t i = 0; i < EACH; i++, from += stride) {
        if (i < EACH / 2 || !pass->log_padding) points[i] = *from;
    }
    if (pass->source != FROM_POINTS) dechirp(points, chirp, n, stride, pass->log_padding);
}

// Pairs the registers that differ in one bit, from the highest down. `first` turns the first pairs.
DEVICE_FUNCTION void butterflies(float2 *points, uint32_t layer, float2 first) {
    const float2 TURNS[] = {
        {1, 0}, {M_SQRT1_2_F, M_SQRT1_2_F}, {0.92387953f, 0.38268343f}, {0.38268343f, 0.92387953f}};
    uint32_t apart = EACH / 2 >> layer;
    UNROLLED for (uint32_t pair = 0; pair < EACH / 2; pair++) {
        uint32_t group = pair / apart, low = pair + group * apart;
        float2 turn = group < 2 ? first : complex_product(first, TURNS[group / 2]);
        if (group % 2) turn = make_float2(-turn.y, turn.x);
        float2 a = points[low], b = points[low + apart];
        float2 sum = make_float2(a.x + turn.x * b.x - turn.y * b.y, a.y + turn.x * b.y + turn.y * b.x);
        points[low] = sum;
        points[low + apart] = 2 * a - sum;
    }
}

// A step of a radix below 16 is the first few layers of one of 16. Each layer's angle is half the last one's.
DEVICE_FUNCTION void take_step(float2 *points, uint32_t log_step, uint32_t angle) {
    float2 second = turn_phasor(angle / 2);
    butterflies(points, 0, complex_product(second, second));
    if (log_step > 1) butterflies(points, 1, second);
    if (log_step <= 2) return;
    float2 fourth = turn_phasor(angle / 8);
    butterflies(points, 2, complex_product(fourth, fourth));
    if (log_step > 3) butterflies(points, 3, fourth);
}

// The offset in bytes of a tile's point, such that neighbouring threads meet different banks of local memory.
// It is linear in the index's bits, under exclusive or.
DEVICE_FUNCTION uint32_t banked(uint32_t index) {
    return (index ^ (index >> 4 & 15)) * sizeof(float2);
}

// Puts a step's results in their places in the tile, and takes every 256th for the next step.
DEVICE_FUNCTION void exchange(float2 *points, LOCAL char *tile, uint32_t log_apart, uint32_t log_step) {
    uint32_t thread = thread_in_block(), low = low_bits(thread, log_apart), places[EACH];
    places[0] = banked((thread - low) << log_step | low);
    UNROLLED for (uint32_t bit = 0; bit < LOG_EACH; bit++) {
        // Below a radix of 16 a thread does several transforms, which its registers' low bits number.
        uint32_t layer = LOG_EACH - 1 - bit;
        uint32_t term = banked(1U << (layer < log_step ? log_apart + layer : LOG_THREADS + log_step + bit));
        UNROLLED for (uint32_t i = 0; i < EACH; i++) {
            if (i >> bit == 1) places[i] = places[i - (1 << bit)] ^ term;
        }
    }
    UNROLLED for (uint32_t i = 0; i < EACH; i++) * (LOCAL float2 *)(tile + places[i]) = points[i];
    block_barrier();
    UNROLLED for (uint32_t i = 0; i < EACH; i++) points[i] =
        ((LOCAL float2 *)(tile + banked(thread)))[i * THREADS];
    block_barrier();
}

DEVICE_FUNCTION Outlet outlet_of(const Pass *pass) {
    uint32_t thread = thread_in_block(), log_team = pass->log_radix - LOG_EACH;
    uint32_t column = own_column(pass), row = thread >> (LOG_TILE - pass->log_radix);
    if (pass->log_done == 0) column = thread_in_grid() >> log_team, row = low_bits(thread, log_team);
    uint32_t low = low_bits(column, pass->log_done);
    Outlet outlet = {(column - low) << pass->log_radix | row << pass->log_done | low,
                     1U << (log_team + pass->log_done)};
    return outlet;
}

// A first pass writes each column as one run, so its steps turn the tile from columns into rows. A later
// one keeps the columns, and there the pass's own turn goes in with those of its steps.
DEVICE_FUNCTION void transform_tile(float2 *points, const Pass *pass, LOCAL float2 *tile) {
    uint32_t log_kept = pass->log_done ? LOG_TILE - pass->log_radix : 0;
    uint32_t log_inner = 0, log_step = (pass->log_radix - 1) % LOG_EACH + 1;
    for (;; log_step = LOG_EACH) {
        uint32_t low = low_bits(thread_in_block() >> log_kept, log_inner) << pass->log_done |
                       low_bits(own_column(pass), pass->log_done);
        take_step(points, log_step, low << (31 - pass->log_done - log_inner));
        if (log_inner + log_step == pass->log_radix) return;
        exchange(points, (LOCAL char *)tile, log_kept + log_inner, log_step);
        log_inner += log_step;
    }
}
