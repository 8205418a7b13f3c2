#include "client/cpu/group_search.h"

#include <string.h>
#include <sys/param.h>

enum {
    TILE_POWERS = 1 << 15,
    TILE_PADDING = MOST_LANES, // keeps a column from falling into one set of the cache
    ALIGNED_SPECTRA = 1 << 12, // of all the rates that go through the tiles together
};

// The slack follows the loudest spectrum, and is a larger share of a faint bin. Past these it would swamp the
// judge.
static const float LOUDEST_SPECTRUM = 4, FAINTEST_MEAN = 0.15f;

typedef struct {
    Workspace *space;
    BinSearch *bins;
    Job *job;
    const Kernels *kernels;
    const LengthPlan *at;
    const Interpolator *interpolator;
    Turn coarse_chirp;
    uint32_t spectra;            // rounded up to whole vectors
    float least_mean, most_mean; // of the spectra
    float error;                 // of an amplitude

    // In the workspace's room.
    PackedCell *cells;
    uint32_t *taps, *first_cells; // for a run of members
    float *powers;                // of a tile
    uint32_t *slots;              // of each bin, and then room for a transform's cells

    bool searched[ALIGNED_SPECTRA]; // for spikes, by a transform of its own
} GroupSearch;

static uint32_t tile_bins(const LengthPlan *at) {
    return MIN(MAX(TILE_POWERS / at->spectra, TILE_VECTORS * MOST_LANES), at->length);
}

static size_t cell_room(const LengthPlan *at) {
    return (size_t)2 * at->spectra * (at->length + CELL_PADDING);
}

static size_t tile_room(const LengthPlan *at) {
    return (size_t)at->spectra * (tile_bins(at) + TILE_PADDING);
}

size_t group_search_room(const LengthPlan *at) {
    return (cell_room(at) + (2 * MOST_TILE_TAPS + 1) * ALIGNED_SPECTRA + tile_room(at) + 2 * at->length) *
           sizeof(uint32_t);
}

// False if the samples are too uneven to be interpolated, or have so many spikes that nothing would be
// gained.
static bool make_cells(GroupSearch *search) {
    const LengthPlan *at = search->at;
    const Tables *tables = &search->job->setup->tables;
    for (uint32_t spectrum = 0; spectrum < at->spectra; spectrum++) {
        float mean = spectrum_mean(tables, at->length, spectrum);
        search->least_mean = fminf(search->least_mean, mean),
        search->most_mean = fmaxf(search->most_mean, mean);
    }
    if (search->most_mean > LOUDEST_SPECTRUM || search->least_mean < 2 * FAINTEST_MEAN) return false;

    for (uint32_t bin = 0; bin < at->length; bin++)
        search->slots[bin] = slot_of_bin(bin, at->length, search->kernels->lanes);
    Transform transform = transform_at(search->space, search->job, at, search->coarse_chirp, 1);
    transform.cell_gain = CELL_UNIT / sqrtf((float)at->length);
    PackedCell *in_slots = search->slots + at->length, *cells = search->cells;
    float brightest = 0, bar = job_spike_bar(search->job);
    for (uint32_t half = 0, spiky = 0; half < 2 * at->spectra; half++, cells += at->length + CELL_PADDING) {
        float mean = spectrum_mean(tables, at->length, half / 2);
        float top = transform_cells(search->job, &transform, half / 2, half % 2, in_slots, mean);
        brightest = fmaxf(brightest, top), spiky += top > bar * mean;
        if (!(top < BRIGHTEST_CELL) || spiky > 2 + at->spectra / 8) return false;
        for (uint32_t bin = 0; bin < at->length; bin++) cells[bin] = in_slots[search->slots[bin]];
        memcpy(cells + at->length, cells, CELL_PADDING * sizeof *cells);
    }
    search->error = interpolation_error(search->interpolator, at->length, search->most_mean,
                                        ROUNDING / CELL_UNIT, brightest);
    return true;
}

// The job's pair, in a vector of spectra.
static Alignments align_spectra(const GroupSearch *search, const Interpolator *interpolator, uint32_t first) {
    const Turn chirp = pair_chirp(search->job->setup->prepared, search->job->pair) - search->coarse_chirp;
    Alignments alignments;
    for (uint32_t l = 0; l < search->kernels->lanes; l++)
        set_alignment(&alignments, l,
                      align_taps(interpolator, chirp, __builtin_ctz(search->at->length), first + l));
    return alignments;
}

// `place` is the pair's among those that go through the tiles together.
static void fit_pair(GroupSearch *search, size_t place) {
    for (uint32_t spectrum = 0; spectrum < search->spectra; spectrum += search->kernels->lanes) {
        const size_t at = place * search->spectra + spectrum;
        Alignments alignments = align_spectra(search, search->interpolator, spectrum);
        search->kernels->fit_taps(search->interpolator, &alignments,
                                  search->taps + at * 2 * search->interpolator->taps);
        memcpy(search->first_cells + at, alignments.first_cell, search->kernels->lanes * sizeof(uint32_t));
    }
    memset(search->searched + place * search->spectra, false, search->spectra);
}

// A spike's value is the highest of a whole spectrum, which no tile shows, so its spectrum gets a transform
// of its own.
static bool search_spikes(GroupSearch *search, const Powers *powers, float top, bool *searched) {
    const float limit = spike_limit(job_spike_bar(search->job), search->least_mean, search->error);
    for (uint32_t spectrum = 0; top >= limit && spectrum < search->at->spectra; spectrum++) {
        if (searched[spectrum]) continue;
        const float *row = columns_from(powers, powers->first, spectrum).first;
        for (uint32_t i = 0; i < powers->end - powers->first; i++) searched[spectrum] |= row[i] >= limit;
        if (searched[spectrum] && !search_one_spectrum(search->space, search->job, spectrum)) return false;
    }
    return true;
}

// An error of y times the root of the mean in each amplitude moves a sum of powers by a factor of (1 + y)^2
// at most. A statistic is the ratio of two such sums, and ((1 + y) / (1 - y))^2 is 1 + 4y / (1 - y)^2.
static Precision interpolated_precision(float error) {
    float least = 1 - error / sqrtf(FAINTEST_MEAN);
    return (Precision){SINGLE_PRECISION_RELATIVE, 4 * error / (least * least)};
}

static Precision refine_bin(const void *context, uint32_t bin, float *series) {
    const GroupSearch *search = context;
    const LengthPlan *at = search->at;
    const Interpolator *fine = &search->job->setup->fine_taps[__builtin_ctz(at->length)];
    for (uint32_t first = 0; first < at->spectra; first += search->kernels->lanes) {
        Alignments alignments = align_spectra(search, fine, first);
        PackedCell cells[MOST_TAPS * MOST_LANES] = {0};
        for (uint32_t l = 0; l < search->kernels->lanes && first + l < at->spectra; l++)
            for (uint32_t m = 0; m < fine->taps; m++) {
                uint32_t cell = alignments.first_cell[l] + m + 2 * bin;
                cells[m * MOST_LANES + l] =
                    search->cells[(2 * (first + l) + cell % 2) * (at->length + CELL_PADDING) +
                                  (cell / 2 & (at->length - 1))];
            }
        search->kernels->interpolate_finely(fine, &alignments, cells, series + first);
    }
    return interpolated_precision(amplitude_error(fine, at->length, search->most_mean, ROUNDING / CELL_UNIT));
}

static bool search_tile(GroupSearch *search, size_t place, uint32_t first_bin) {
    const LengthPlan *at = search->at;
    Job *job = search->job;
    const Tile tile = {
        .cells = search->cells,
        .length = at->length,
        .spectra = at->spectra,
        .tap_count = search->interpolator->taps,
        .taps = search->taps + place * search->spectra * 2 * search->interpolator->taps,
        .first_cells = search->first_cells + place * search->spectra,
        .first_bin = first_bin,
        .bins = tile_bins(at),
        .powers = search->powers,
        .stride = tile_bins(at) + TILE_PADDING,
    };
    const Powers powers = {
        .at = at,
        .first = first_bin,
        .end = first_bin + tile.bins,
        .in_order = true,
        .rows = tile.powers,
        .stride = tile.stride,
        .precision = interpolated_precision(search->error),
        .faintest = FAINTEST_MEAN,
        .refine = refine_bin,
        .context = search,
    };
    float top = search->kernels->interpolate_tile(&tile);
    if (job->probe.pair == job->pair && job->probe.bin - first_bin < tile.bins)
        job->probed_power = *columns_from(&powers, job->probe.bin, job->probe.spectrum).first;
    job_lap(job, STAGE_SPECTRA);
    return search_spikes(search, &powers, top, search->searched + place * search->spectra) &&
           search_bins(search->bins, job, &powers);
}

// Tiles are taken in a scattered order, so that a faint part of the band is met before much work is lost on
// it.
static bool search_together(GroupSearch *search, const uint32_t *pairs, uint32_t count, bool *done) {
    Job *job = search->job;
    const uint32_t bins = tile_bins(search->at), tiles = search->at->length >> __builtin_ctz(bins);
    for (uint32_t i = 0; i < count; i++) {
        job->pair = pairs[i], done[i] = true;
        fit_pair(search, i);
    }
    for (uint32_t tile = 0; tile < tiles; tile++)
        for (uint32_t i = 0; i < count; i++) {
            job->pair = pairs[i];
            if (done[i] && !search_tile(search, i, bits_reversed(tile, tiles) * bins)) done[i] = false;
            if (job->stopped || job->failed) return false;
        }
    return true;
}

bool search_group(Workspace *space, BinSearch *bins, Job *job) {
    const Prepared *prepared = job->setup->prepared;
    const uint32_t *pairs = job->assignment.pairs, count = job->assignment.pair_count;
    const uint32_t log_length = prepared->plan.pairs[pairs[0]].log_length;
    const LengthPlan *at = &prepared->plan.lengths[log_length];
    const Turn first = pair_chirp(prepared, pairs[0]), last = pair_chirp(prepared, pairs[count - 1]);
    GroupSearch search = {
        .space = space,
        .bins = bins,
        .job = job,
        .kernels = job->setup->kernels,
        .at = at,
        .interpolator = &job->setup->tile_taps[log_length],
        .coarse_chirp = first + (Turn)((int64_t)(last - first) / 2),
        .spectra = MAX(at->spectra, MOST_LANES),
        .least_mean = INFINITY,
        .cells = space->room,
    };
    search.taps = search.cells + cell_room(at);
    search.first_cells = search.taps + 2 * MOST_TILE_TAPS * ALIGNED_SPECTRA;
    search.slots = search.first_cells + ALIGNED_SPECTRA;
    search.powers = (float *)(search.slots + 2 * at->length);

    bool done[MAX_STRIPE_PAIRS] = {0};
    const uint32_t together = make_cells(&search) ? ALIGNED_SPECTRA / search.spectra : 0;
    for (uint32_t i = 0; together && i < count && job_wants(job, pairs[i]); i += together)
        if (!search_together(&search, pairs + i, MIN(together, count - i), done + i)) return false;

    for (uint32_t i = 0; i < count; i++) {
        job->pair = pairs[i];
        if (!done[i] && job_wants(job, pairs[i]) && !search_pair(space, bins, job)) return false;
    }
    return true;
}
