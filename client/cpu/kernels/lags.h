// Autocorrelations between nodes: see sift/lag_bound.h, and kernels.h for how a node is kept.
#pragma once

#include "client/cpu/kernels/autocorrelation.h"

enum { AHEAD_BYTES = 1024, FLAGS_AHEAD = 4 };

INLINE Complex twin_of(Complex twins, bool sine) {
    Words re = (Words)twins.re, im = (Words)twins.im;
    return sine ? (Complex){high_halves(re), high_halves(im)} : (Complex){low_halves(re), low_halves(im)};
}

// Rounding leaves the powers' mean a little off 1. That `offset` is the cosine sum of delay 0, and it leaks
// into the sine sums of the odd delays.
static void remove_offset(float offset, uint32_t *sines) {
    enum { LEAKY_DELAYS = 256 };
    for (size_t delay = 1; delay < LEAKY_DELAYS; delay += 2) {
        const float leak = offset * (float)M_2_PI / (float)delay;
        sines[delay] = (sines[delay] & 0xFFFF0000) | (uint16_t)((int16_t)sines[delay] - lrintf(leak));
    }
}

// The cosine and the sine sum of a delay are the real and the imaginary part of E exp(i pi d / 2L), or of O.
static bool sum_lags(const Transform *transform, bool odd, uint32_t *planes) {
    const size_t count = transform->length / 2 / LANES, plane = plane_words(transform->length);
    const float gain = (float)LAG_UNIT / (2 * TWIN_UNIT) / sqrtf(SEED_POINTS);
    const DelayTurns by_lane = first_delay_turns(transform->length, gain);
    Complex *data = transform->work;
    Series series = {(const Words *)transform->cells + odd * LANES, .twins = true};
    build_blocks(transform, &series, data, 0, count, count);
    const float offset = 2 * gain * (twin_of(data[0], false).re[0] + twin_of(data[0], false).im[0]);
    Floats top = {0};
    for (size_t v = 0; v < count / 2; v++) {
        const Complex mirror = mirror_of(data, count, v);
        const DelayTurns turns = delay_turns(transform->tables, by_lane, v);
        UNROLL for (int sine = 0; sine < 2; sine++) {
            Words *sums = (Words *)(planes + sine * plane) + v;
            __builtin_prefetch((char *)sums + AHEAD_BYTES, 0, 2);
            Delays at = untangle(twin_of(load(data + v), sine), twin_of(mirror, sine), turns, sine);
            if (__builtin_expect(v == 0, 0))
                at.near[0] = 0, at.far[0] = gain * middle_delay(twin_of(data[count / 2], sine), sine);
            *sums = rounded_halves(at.near, at.far);
            top = larger(top, power_of((Complex){at.near, at.far}));
        }
    }
    remove_offset(offset, planes + plane);
    return !lane_bits((Ints)series.overflows) && sqrtf(lane_max(top)) + fabsf(offset) < INT16_MAX;
}

// Stores U and V side by side, so that a delay costs one miss of the cache, and returns the sum of their
// magnitudes.
INLINE Floats part_delays(Complex even, Complex odd, Complex turn, Words *parts, Floats *energy) {
    odd = times(odd, turn);
    Complex u = {(even.re + odd.re) / 2, (even.im + odd.im) / 2}, v = {even.re - u.re, even.im - u.im};
    stream_words(parts, SHUFFLE(packed_complex(u), packed_complex(v), ZIP_LOW));
    stream_words(parts + 1, SHUFFLE(packed_complex(u), packed_complex(v), ZIP_HIGH));
    *energy += power_of(u) + power_of(v);
    return square_roots(power_of(u)) + square_roots(power_of(v));
}

// A word of magnitudes has the near and the far delay of an even vector in its low bytes, and of the next in
// its high.
static NodeSummary make_node(const Transform *transform, const uint32_t *planes, uint32_t *node) {
    const size_t plane = plane_words(transform->length) / LANES;
    const Complex by_lane = first_delay_turns(transform->length, 1).first, eighth = broadcast(SMALL_ROOTS[1]);
    const float unit = (float)MAGNITUDE_UNIT / LAG_UNIT;
    Words *magnitudes = (Words *)(node + transform->length), earlier = {0};
    Floats energy = {0}, top = {0};
    for (size_t v = 0; v < transform->length / 4 / LANES; v++) {
        const Words *at = (const Words *)planes + v;
        UNROLL for (size_t i = 0; i < 2; i++)
            __builtin_prefetch((const char *)(at + i * plane) + AHEAD_BYTES);
        __builtin_prefetch((char *)(magnitudes + v / 2) + AHEAD_BYTES);
        Complex turn = times(by_lane, broadcast(transform->tables->delay_roots[v][0])),
                far_turn = times(eighth, (Complex){turn.re, -turn.im});
        if (v == 0) far_turn.re[0] = SMALL_ROOTS[2].re, far_turn.im[0] = SMALL_ROOTS[2].im;
        Floats near = part_delays((Complex){low_halves(at[0]), low_halves(at[plane])},
                                  (Complex){low_halves(at[2 * plane]), low_halves(at[3 * plane])}, turn,
                                  (Words *)node + 4 * v, &energy);
        Floats far = part_delays((Complex){high_halves(at[0]), high_halves(at[plane])},
                                 (Complex){high_halves(at[2 * plane]), high_halves(at[3 * plane])}, far_turn,
                                 (Words *)node + 4 * v + 2, &energy);
        Words rounded_up = rounded_halves(near * unit + 0.5f, far * unit + 0.5f);
        if (v % 2) magnitudes[v / 2] = earlier | rounded_up << 8;
        earlier = rounded_up;
        top = larger(top, larger(near, far));
    }
    return (NodeSummary){.brightest = lane_max(top) / LAG_UNIT,
                         .variance =
                             lane_sum(energy) / ((float)LAG_UNIT * LAG_UNIT * (float)transform->length)};
}

// The weights add up to less than 2, so that a bound on bytes fits into 15 bits.
enum { WEIGHT_UNIT = 64 };

INLINE Shorts lag_bounds(const Words *const magnitudes[LAG_TAPS], size_t at, bool high,
                         const Shorts *weights) {
    enum { BEFORE = LAG_TAPS / 2 - 1, AFTER };
    Shorts bytes[LAG_TAPS];
    UNROLL for (size_t j = 0; j < LAG_TAPS; j++) bytes[j] =
        (Shorts)((HalfWords)magnitudes[j][at] >> 8 * high & 0xFF);
    Shorts bound = larger_shorts(bytes[BEFORE], bytes[AFTER]) * (WEIGHT_UNIT - weights[BEFORE]);
    UNROLL for (size_t j = 0; j <= BEFORE; j++) bound += (bytes[j] + bytes[LAG_TAPS - 1 - j]) * weights[j];
    return bound;
}

static size_t scan_lags(const LagWindow *window, float limit, Flags flags) {
    const Shorts highest_clear =
        (int16_t)fminf(limit * MAGNITUDE_UNIT * WEIGHT_UNIT - 1, INT16_MAX) + (Shorts){0};
    const Words *magnitudes[LAG_TAPS];
    Shorts weights[LAG_TAPS / 2];
    for (size_t j = 0; j < LAG_TAPS; j++) magnitudes[j] = (const Words *)(window->nodes[j] + window->length);
    for (size_t j = 0; j < LAG_TAPS / 2; j++)
        weights[j] = (int16_t)ceilf(window->interpolator->weights[j] * WEIGHT_UNIT) + (Shorts){0};
    size_t count = 0;
    for (size_t at = 0; at < window->length / 8 / LANES; at++) {
        UNROLL for (size_t j = 0; j < LAG_TAPS; j++)
            __builtin_prefetch((const char *)(magnitudes[j] + at) + AHEAD_BYTES / 2);
        UNROLL for (size_t high = 0; high < 2; high++) {
            Words passes = (Words)(lag_bounds(magnitudes, at, high, weights) > highest_clear);
            for (uint32_t bits = lane_bits((Ints)passes); bits; bits &= bits - 1)
                for (uint32_t far = 0, l = __builtin_ctz(bits); far < 2; far++) {
                    if (count == flags.room) return count;
                    flags.items[count] = 2 * ((2 * at + high) * LANES + l) + far;
                    count += passes[l] >> 16 * far & 1;
                }
        }
    }
    return count;
}

// Where a node keeps a flagged delay's U. Its V comes next.
INLINE size_t flagged_word(uint32_t flag) {
    const size_t word = flag / 2, lane = word % LANES;
    return (word / LANES * 4 + flag % 2 * 2 + lane / 2 % 2) * LANES + lane / 4 * 4 + lane % 2 * 2;
}

// Keeps the flags whose bounds pass the limit with some lane's own taps, which are far fewer. Returns how
// many.
static size_t thin_out_flags(const LagWindow *window, const Floats *taps, float limit,
                             const uint32_t *flagged, size_t count, uint32_t *kept) {
    size_t passed = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t word = flagged[i] / 2, at = window->length + word / (2 * LANES) * LANES + word % LANES,
                     shift = flagged[i] % 2 * 16 + word / LANES % 2 * 8;
        Floats bound = {0};
        UNROLL for (size_t j = 0; j < LAG_TAPS; j++) bound +=
            larger(taps[j], -taps[j]) * (float)(window->nodes[j][at] >> shift & 0xFF);
        kept[passed] = flagged[i];
        passed += lane_bits(bound >= limit * MAGNITUDE_UNIT / LAG_UNIT) != 0;
    }
    return passed;
}

// Half of a shift (see shift_of), in units of 2^-32 turn: times a delay, it is the turn of U.
INLINE uint32_t turn_a_delay(Turn shift) {
    return (uint32_t)((int64_t)shift >> 33);
}

// The nodes' turns are the powers of one, so they are summed by Horner's rule, from the last node down.
static uint32_t interpolate_lags(const LagWindow *window, const Turn *chirps, float limit, Flags flags,
                                 size_t count) {
    const size_t length = window->length;
    const Turn node_shift = shift_of(window->spacing, length, window->spectrum);
    Floats taps[LAG_TAPS] = {{0}}, top = {0};
    Complex wrapped_taps[LAG_TAPS];
    Words turns = {0}, wraps = {0};
    for (size_t l = 0; l < LANES; l++) {
        Turn shift = shift_of(chirps[l], length, window->spectrum) + (LAG_TAPS / 2 - 1) * node_shift;
        const float *row =
            window->interpolator->taps[lag_position(chirp_size(chirps[l]), chirp_size(window->spacing))];
        turns[l] = turn_a_delay(shift), wraps[l] = (uint32_t)(shift * length >> 32);
        for (size_t j = 0; j < LAG_TAPS; j++) taps[j][l] = row[j] / LAG_UNIT;
    }
    for (size_t j = 0; j < LAG_TAPS; j++) {
        Complex wrap = phasors(wraps - (uint32_t)(j * node_shift * length >> 32));
        wrapped_taps[j] = (Complex){wrap.re * taps[j], wrap.im * taps[j]};
    }
    uint32_t *flagged = flags.items + flags.room;
    count = thin_out_flags(window, taps, limit, flags.items, count, flagged);
    for (size_t i = 0; i < count; i++) {
        const size_t word = flagged[i] / 2, far = flagged[i] % 2, at = flagged_word(flagged[i]);
        const uint32_t delay = !far ? word : word ? length / 2 - word : length / 4;
        if (i + FLAGS_AHEAD < count)
            UNROLL for (size_t j = 0; j < LAG_TAPS; j++)
                __builtin_prefetch(window->nodes[j] + flagged_word(flagged[i + FLAGS_AHEAD]), 0, 2);
        Complex step = phasors(turn_a_delay(node_shift) * delay + (Words){0}), sum = {{0}, {0}};
        UNROLL for (size_t back = 1; back <= LAG_TAPS; back++) {
            const size_t j = LAG_TAPS - back;
            Complex u = unpacked_complex(window->nodes[j][at] + (Words){0}),
                    v = times(unpacked_complex(window->nodes[j][at + 1] + (Words){0}), wrapped_taps[j]);
            sum = times(sum, step);
            sum = (Complex){sum.re + (v.re + u.re * taps[j]), sum.im + (v.im + u.im * taps[j])};
        }
        Floats real = times(sum, phasors(-turns * delay)).re;
        top = larger(top, larger(real, -real));
    }
    return lane_bits(top >= limit);
}
