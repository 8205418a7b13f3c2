// The sums of the track search, as client/tracks/pass.h defines them. A thread takes one cell.
#include "gpu/kernels/dialect.h"
#include "gpu/kernels/track_sums.h"

// A row of powers begins where the leftmost of the tile's shears needs it. This is that shear, from the
// least.
DEVICE_FUNCTION int32_t leftmost_shear(const TrackTile *tile, uint32_t spectrum) {
    return 2 * spectrum < tile->spectra ? (int32_t)tile->shear_count - 1 : 0;
}

DEVICE_FUNCTION int32_t from_middle(const TrackTile *tile, uint32_t spectrum) {
    return (int32_t)spectrum - (int32_t)tile->spectra / 2;
}

KERNEL(256) make_track_powers(TrackTile tile, BUFFER(const uint16_t, cells), BUFFER(uint16_t, powers)) {
    OPEN(cells), OPEN(powers);
    enum { REACH = 2 * (CHIRP_TAPS - 1) };
    SHARED int32_t re[256 + 2 * REACH], im[256 + 2 * REACH];
    uint32_t thread = thread_in_block(), blocks = tile.power_stride / 256;
    uint32_t spectrum = block_in_grid() / blocks, first = block_in_grid() % blocks * 256;
    int32_t start = tile.first_cell + (int32_t)first - REACH +
                    (tile.least_shear + leftmost_shear(&tile, spectrum)) * from_middle(&tile, spectrum);
    for (uint32_t i = thread; i < 256 + 2 * REACH; i += 256) {
        int32_t place = (start + (int32_t)i) % (int32_t)tile.row_length;
        uint32_t cell = cells[spectrum * tile.row_length + (place < 0 ? place + tile.row_length : place)];
        re[i] = (int32_t)(cell << 24) >> 24;
        im[i] = (int32_t)(cell << 16) >> 24;
    }
    block_barrier();
    uint32_t at = thread + REACH;
    int32_t sum_re = re[at] * tile.taps_re[0] - im[at] * tile.taps_im[0];
    int32_t sum_im = im[at] * tile.taps_re[0] + re[at] * tile.taps_im[0];
#pragma unroll
    for (uint32_t m = 1; m < CHIRP_TAPS; m++) {
        if (m >= tile.tap_count) continue;
        int32_t both_re = re[at - 2 * m] + re[at + 2 * m], both_im = im[at - 2 * m] + im[at + 2 * m];
        sum_re += both_re * tile.taps_re[m] - both_im * tile.taps_im[m];
        sum_im += both_im * tile.taps_re[m] + both_re * tile.taps_im[m];
    }
    powers[thread_in_grid()] = (uint16_t)filtered_power(sum_re, sum_im, tile.power_shift, tile.power_cap);
}

// Which cell a thread has, and which run of `rows` rows of which shear.
typedef struct {
    uint32_t shear, row, cell;
} TreePlace;

DEVICE_FUNCTION TreePlace tree_place(const TrackTile *tile, uint32_t rows) {
    uint32_t blocks = tile->stride / 256, run = block_in_grid() / blocks, runs = tile->spectra / rows;
    TreePlace place = {run / runs, run % runs * rows, block_in_grid() % blocks * 256 + thread_in_block()};
    return place;
}

DEVICE_FUNCTION uint32_t sheared_power(const TrackTile *tile, TreePlace place, uint32_t spectrum) {
    return spectrum * tile->power_stride + place.cell +
           ((int32_t)place.shear - leftmost_shear(tile, spectrum)) * from_middle(tile, spectrum);
}

DEVICE_FUNCTION uint32_t sum_index(const TrackTile *tile, TreePlace place, uint32_t row) {
    return (place.shear * tile->spectra + row) * tile->stride + place.cell;
}

// By a spectrum, a track has moved no more cells than that, so the cells beyond are of no use.
KERNEL(256) join_two_spectra(TrackTile tile, BUFFER(const uint16_t, powers), BUFFER(uint16_t, sums)) {
    OPEN(powers), OPEN(sums);
    TreePlace place = tree_place(&tile, 2);
    if (place.cell >= tile.cell_count + place.row) return;
    uint32_t first = powers[sheared_power(&tile, place, place.row)],
             next = sheared_power(&tile, place, place.row + 1);
    sums[sum_index(&tile, place, place.row)] = (uint16_t)(first + powers[next]);
    sums[sum_index(&tile, place, place.row + 1)] = (uint16_t)(first + powers[next + 1]);
}

// Two levels of the tree at once: four slopes from the one slope of each quarter.
KERNEL(256)
join_quarters(TrackTile tile, BUFFER(const uint16_t, from), BUFFER(uint16_t, sums), BUFFER(uint32_t, keys)) {
    OPEN(from), OPEN(sums), OPEN(keys);
    TreePlace place = tree_place(&tile, 4);
    uint32_t first = place.row & ~(tile.joined - 1), quarter = tile.joined / 4,
             slope = (place.row - first) / 4;
    if (place.cell >= tile.cell_count + first) return;
    uint32_t at[4];
    for (uint32_t q = 0; q < 4; q++)
        at[q] = quarter == 1 ? sheared_power(&tile, place, first + q)
                             : sum_index(&tile, place, first + q * quarter + slope) + q * slope;
    uint32_t start = from[at[0]], low = start + from[at[1]], high = start + from[at[1] + 1],
             middle = from[at[2] + 1];
    uint32_t four[4] = {low + from[at[2]] + from[at[3]], low + middle + from[at[3] + 1],
                        high + middle + from[at[3] + 2], high + from[at[2] + 2] + from[at[3] + 3]};
    uint32_t key = 0;
    for (uint32_t k = 0; k < 4; k++) {
        if (tile.joined < tile.spectra) sums[sum_index(&tile, place, place.row + k)] = (uint16_t)four[k];
        uint32_t own = box_key(four[k], 4 * slope + k, place.cell % TRACK_BOX);
        key = own > key ? own : key;
    }
    if (key >> 16 < tile.threshold || place.cell >= tile.cell_count) return;
    uint32_t part = (tile.spectra / tile.joined - 1) / 3 + first / tile.joined;
    atomic_highest(&keys[((place.shear * TRACK_PARTS + part) * tile.cell_count + place.cell) / TRACK_BOX],
                   key);
}

// Leaves the keys cleared.
KERNEL(256)
send_boxes(TrackTile tile, BUFFER(uint32_t, keys), BUFFER(uint32_t, count), BUFFER(TreeTrack, sent)) {
    OPEN(keys), OPEN(count), OPEN(sent);
    uint32_t box = thread_in_grid(), boxes = tile.cell_count / TRACK_BOX, row = box / boxes;
    if (row >= tile.shear_count * TRACK_PARTS || keys[box] == 0) return;
    uint32_t part = row % TRACK_PARTS,
             parts = part == 0   ? 1
                     : part <= 4 ? 4
                                 : 16,
             spectra = tile.spectra / parts;
    TreeTrack track = {tile.least_shear + (int32_t)(row / TRACK_PARTS),
                       tile.first_cell + (int32_t)(box % boxes * TRACK_BOX),
                       (uint16_t)spectra,
                       (uint16_t)((part - (parts - 1) / 3) * spectra),
                       0,
                       0};
    uint32_t index = atomic_count(count, 1U);
    if (index < tile.room) sent[index] = track_from_key(track, keys[box]);
    keys[box] = 0;
}
