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

// Where a thread's results belong: register i at `first` + reversed(i) * `stride`.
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

// The phase chirp * n * n is a 64-bit fraction of a turn, and is stepped by its differences.
DEVICE_FUNCTION void load_dechirped(float2 *points, GLOBAL const float2 *samples, uint64_t chirp, uint32_t n,
                                    uint32_t stride, bool padded) {
    uint64_t phase = chirp * n * n, rise = chirp * stride * (2 * n + stride),
             bend = 2 * chirp * stride * stride;
    UNROLLED for (uint32_t i = 0; i < EACH; i++, phase += rise, rise += bend) {
        if (i < EACH / 2 || !padded)
            points[i] = complex_product(samples[n + i * stride], turn_phasor(phase >> 32));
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

    if (pass->source == FROM_POINTS) {
        UNROLLED for (uint32_t i = 0; i < EACH; i++) {
            points[i] = from[(transform << pass->log_length) + n + i * stride];
        }
    } else if (pass->source == FROM_SAMPLES) {
        uint32_t spectrum = pass->first_spectrum + transform, log_spectra = pass->log_samples - log_unpadded;
        load_dechirped(points, from, rates[spectrum >> log_spectra].chirp,
                       (low_bits(spectrum, log_spectra) << log_unpadded) + n, stride, pass->log_padding);
    } else {
        // Even bins upward, then odd bins downward.
        GLOBAL const float *power = (GLOBAL const float *)from + (transform << log_unpadded);
        UNROLLED for (uint32_t i = 0; i < EACH; i++) {
            uint32_t bin = 2 * (n + i * stride);
            if (i < EACH / 2 || !pass->log_padding)
                points[i].x = power[min(bin, (2U << log_unpadded) - 1 - bin)];
        }
    }
}

// Pairs the registers that differ in one bit, from the highest down. `angle` is that of the first pairs.
DEVICE_FUNCTION void butterflies(float2 *points, uint32_t layer, uint32_t angle) {
    const float2 TURNS[] = {
        {1, 0}, {M_SQRT1_2_F, M_SQRT1_2_F}, {0.92387953f, 0.38268343f}, {0.38268343f, 0.92387953f}};
    uint32_t apart = EACH / 2 >> layer;
    float2 first = turn_phasor(angle);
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

// Scatters a tile's indexes, so that neighbouring threads meet different banks of local memory.
DEVICE_FUNCTION uint32_t banked(uint32_t index, uint32_t log_apart, uint32_t log_step) {
    return index ^ (index >> max(5U, log_apart + log_step) << log_apart & 31);
}

// Scattering is linear in the bits, so a register's place is the sum of a term for each bit of its number.
DEVICE_FUNCTION uint32_t place_of(uint32_t i, uint32_t first, const uint32_t *terms) {
    return first ^ (i & 8 ? terms[3] : 0) ^ (i & 4 ? terms[2] : 0) ^ (i & 2 ? terms[1] : 0) ^
           (i & 1 ? terms[0] : 0);
}

// Puts a step's results in their places in the tile, and takes every 256th for the next step. The real and
// imaginary parts take turns, since together they would fill a small card's local memory.
DEVICE_FUNCTION void exchange(float2 *points, LOCAL float *tile, uint32_t log_apart, uint32_t log_step) {
    uint32_t thread = thread_in_block(), low = low_bits(thread, log_apart), to_terms[LOG_EACH],
             from_terms[LOG_EACH];
    uint32_t to = banked((thread - low) << log_step | low, log_apart, log_step),
             from = banked(thread, log_apart, log_step);
    UNROLLED for (uint32_t bit = 0; bit < LOG_EACH; bit++) {
        // Below a radix of 16 a thread does several transforms, which its registers' low bits number.
        uint32_t layer = LOG_EACH - 1 - bit,
                 place = layer < log_step ? log_apart + layer : LOG_THREADS + log_step + bit;
        to_terms[bit] = banked(1U << place, log_apart, log_step);
        from_terms[bit] = banked(THREADS << bit, log_apart, log_step);
    }
    UNROLLED for (uint32_t i = 0; i < EACH; i++) tile[place_of(i, to, to_terms)] = points[i].x;
    block_barrier();
    UNROLLED for (uint32_t i = 0; i < EACH; i++) points[i].x = tile[place_of(i, from, from_terms)];
    block_barrier();
    UNROLLED for (uint32_t i = 0; i < EACH; i++) tile[place_of(i, to, to_terms)] = points[i].y;
    block_barrier();
    UNROLLED for (uint32_t i = 0; i < EACH; i++) points[i].y = tile[place_of(i, from, from_terms)];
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
DEVICE_FUNCTION Outlet transform_tile(float2 *points, const Pass *pass, LOCAL float *tile) {
    uint32_t log_kept = pass->log_done ? LOG_TILE - pass->log_radix : 0;
    uint32_t log_inner = 0, log_step = (pass->log_radix - 1) % LOG_EACH + 1;
    for (;; log_step = LOG_EACH) {
        uint32_t low = low_bits(thread_in_block() >> log_kept, log_inner) << pass->log_done |
                       low_bits(own_column(pass), pass->log_done);
        uint32_t angle = low << (31 - pass->log_done - log_inner);
        UNROLLED for (uint32_t layer = 0; layer < LOG_EACH; layer++) {
            if (layer < log_step) butterflies(points, layer, angle >> layer);
        }
        if (log_inner + log_step == pass->log_radix) return outlet_of(pass);
        exchange(points, tile, log_kept + log_inner, log_step);
        log_inner += log_step;
    }
}
