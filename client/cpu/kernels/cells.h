// What is done with a coarse rate's cells: see sift/interpolation.h. Cells and taps are pairs of 16-bit
// numbers, so that one instruction does half of a complex product.
#pragma once

#include "client/cpu/kernels/complex.h"

// As interpolation_tap, with an alignment in each lane.
static Complex lane_taps(const Interpolator *interpolator, Floats drift, Floats offset, uint32_t m) {
    Floats terms[TAP_TERMS];
    UNROLL for (int p = 0; p < TAP_TERMS; p++) terms[p] = splat(0);
    for (int q = TAP_TERMS - 1; q >= 0; q--)
        UNROLL for (int p = 0; p < TAP_TERMS; p++) terms[p] =
            terms[p] * offset + interpolator->terms[p][q][m];
    Complex tap = {{0}, {0}};
    UNROLL for (int p = TAP_TERMS - 1; p >= 0; p--) tap =
        (Complex){terms[p] - tap.im * drift, tap.re * drift};
    return times(tap, broadcast(turned_for_fft((Sample){1, 0}, m)));
}

// Lane l of vector 2m is what gives the real part of tap m's product, and of vector 2m + 1 the imaginary
// part.
static void fit_taps(const Interpolator *interpolator, const Alignments *alignments, uint32_t *taps) {
    for (uint32_t m = 0; m < interpolator->taps; m++) {
        Complex tap =
            lane_taps(interpolator, load_floats(alignments->drift), load_floats(alignments->offset), m);
        ((Words *)taps)[2 * m] = rounded_halves(tap.re * (float)TAP_UNIT, tap.im * -(float)TAP_UNIT);
        ((Words *)taps)[2 * m + 1] = rounded_halves(tap.im * (float)TAP_UNIT, tap.re * (float)TAP_UNIT);
    }
}

static void interpolate_finely(const Interpolator *interpolator, const Alignments *alignments,
                               const PackedCell *cells, float *powers) {
    Complex sum = {{0}, {0}};
    for (uint32_t m = 0; m < interpolator->taps; m++) {
        Complex term =
            times(lane_taps(interpolator, load_floats(alignments->drift), load_floats(alignments->offset), m),
                  unpacked_complex(load_words(cells + m * MOST_LANES)));
        sum = (Complex){sum.re + term.re, sum.im + term.im};
    }
    store_floats(powers, power_of(sum) * (1 / ((float)CELL_UNIT * CELL_UNIT)));
}

INLINE Floats interpolated_power(Words re, Words im) {
    const float unit = (float)CELL_UNIT * TAP_UNIT;
    return power_of((Complex){signed_floats(re), signed_floats(im)}) * (1 / (unit * unit));
}

// Slots come in rows of LANES^2, and a bin's neighbours stand in its column of other rows.
enum { ROW = LANES * LANES };

// After the last row, each column goes on in the column of the next higher bins.
static void move_to_next_columns(Floats *row) {
    float by_bin[ROW + 1];
    for (size_t v = 0; v < LANES; v++)
        UNROLL for (size_t l = 0; l < LANES; l++) by_bin[mirrored(v, LANES) * LANES + mirrored(l, LANES)] =
            row[v][l];
    by_bin[ROW] = by_bin[0];
    for (size_t v = 0; v < LANES; v++)
        UNROLL for (size_t l = 0; l < LANES; l++) row[v][l] =
            by_bin[mirrored(v, LANES) * LANES + mirrored(l, LANES) + 1];
}

INLINE void sum_row(const PackedCell *cells, uint32_t length, uint32_t row, Floats *sums) {
    const uint32_t rows = length / ROW;
    const Words *even = (const Words *)cells + 2 * bits_reversed(row & (rows - 1), rows) * LANES,
                *ahead = (const Words *)cells + 2 * bits_reversed((row + 2) & (rows - 1), rows) * LANES;
    UNROLL for (size_t v = 0; v < LANES; v++) {
        __builtin_prefetch(ahead + v);
        __builtin_prefetch(ahead + LANES + v);
        sums[v] = signed_floats(dot_halves(even[v], even[v])) +
                  signed_floats(dot_halves(even[LANES + v], even[LANES + v]));
    }
    if (row >= rows) move_to_next_columns(sums);
}

static size_t scan_envelope(const Envelope *envelope, const PackedCell *cells, uint32_t length, float limit,
                            Flags flags) {
    enum { RING = MOST_TAPS / 2 };
    const uint32_t weights = envelope->interpolator.taps / 2;
    Floats sums[RING][LANES];
    size_t count = 0;
    limit *= (float)CELL_UNIT * CELL_UNIT;
    for (uint32_t row = 0; row + 1 < weights; row++) sum_row(cells, length, row, sums[row]);
    for (uint32_t row = 0; row < length / ROW; row++) {
        sum_row(cells, length, row + weights - 1, sums[(row + weights - 1) % RING]);
        Floats bounds[LANES];
        UNROLL for (size_t v = 0; v < LANES; v++) bounds[v] = splat(0);
        for (uint32_t j = 0; j < weights; j++)
            UNROLL for (size_t v = 0; v < LANES; v++) bounds[v] +=
                envelope->weights[j] * sums[(row + j) % RING][v];
        UNROLL for (size_t v = 0; v < LANES; v++) for (uint32_t bits = lane_bits(bounds[v] >= limit); bits;
                                                       bits &= bits - 1) {
            if (count == flags.room) return count;
            size_t column = mirrored(v, LANES) * LANES + mirrored(__builtin_ctz(bits), LANES);
            flags.items[count++] = column * (length / ROW) + row;
        }
    }
    return count;
}

static void interpolate_windows(const uint32_t *taps, uint32_t tap_count, const PackedCell *windows,
                                size_t count, float *tops) {
    Floats top = {0};
    for (const PackedCell *cell = windows; cell < windows + count * tap_count;) {
        Words re = {0}, im = {0};
        for (const Words *tap = (const Words *)taps; tap < (const Words *)taps + 2 * tap_count;
             tap += 2, cell++) {
            re += dot_halves(*cell + (Words){0}, tap[0]);
            im += dot_halves(*cell + (Words){0}, tap[1]);
        }
        top = larger(top, interpolated_power(re, im));
    }
    store_floats(tops, top);
}

INLINE Floats interpolate_block(const PackedCell *leading, const PackedCell *trailing, const uint32_t *taps,
                                uint32_t tap_count, bool fused, float *powers) {
    Words re[TILE_VECTORS], im[TILE_VECTORS];
    UNROLL for (size_t v = 0; v < TILE_VECTORS; v++) re[v] = im[v] = (Words){0};
    for (size_t at = 0; at < tap_count / 2; at++)
        UNROLL for (size_t odd = 0; odd < 2; odd++, taps += 2 * LANES)
            UNROLL for (size_t v = 0; v < TILE_VECTORS; v++) {
            Words cells = in_register(load_words((odd ? trailing : leading) + at + v * LANES));
            re[v] = add_dot_halves(re[v], cells, taps[0] + (Words){0}, fused);
            im[v] = add_dot_halves(im[v], cells, taps[LANES] + (Words){0}, fused);
        }
    Floats top = {0};
    UNROLL for (size_t v = 0; v < TILE_VECTORS; v++) {
        Floats power = interpolated_power(re[v], im[v]);
        store_floats(powers + v * LANES, power);
        top = larger(top, power);
    }
    return top;
}

// The cells of one spectrum's even taps and of its odd ones. The tile begins at `first`, which wraps round.
typedef struct {
    const PackedCell *leading, *trailing;
    size_t first;
} TileRow;

INLINE TileRow tile_row(const Tile *tile, size_t spectrum) {
    const size_t odd = tile->first_cells[spectrum] % 2, pitch = tile->length + CELL_PADDING;
    return (TileRow){tile->cells + (2 * spectrum + odd) * pitch,
                     tile->cells + (2 * spectrum + 1 - odd) * pitch + odd,
                     tile->first_cells[spectrum] / 2 + tile->first_bin};
}

// A tile's rows are too short for the hardware to foresee, so each fetches the next.
INLINE float interpolate_rows(Tile tile, bool fused) {
    enum { BLOCK = TILE_VECTORS * LANES };
    Floats top = {0};
    TileRow next = tile_row(&tile, 0);
    for (size_t s = 0; s < tile.spectra; s++) {
        const uint32_t *taps = tile.taps + s / LANES * 2 * tile.tap_count * LANES + s % LANES;
        const TileRow row = next;
        if (s + 1 < tile.spectra) next = tile_row(&tile, s + 1);
        for (size_t i = 0; i < tile.bins; i += BLOCK) {
            const size_t at = (row.first + i) & (tile.length - 1),
                         ahead = (next.first + i) & (tile.length - 1);
            UNROLL for (size_t line = 0; line <= BLOCK; line += 16)
                __builtin_prefetch(next.leading + ahead + line),
                __builtin_prefetch(next.trailing + ahead + line);
            top = larger(top, interpolate_block(row.leading + at, row.trailing + at, taps, tile.tap_count,
                                                fused, tile.powers + s * tile.stride + i));
        }
    }
    return lane_max(top);
}

static float interpolate_tile(const Tile *tile) {
    return can_fuse_dots() ? interpolate_rows(*tile, true) : interpolate_rows(*tile, false);
}
