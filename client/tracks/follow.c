#include "client/tracks/follow.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "dsp/elementary.h"
#include "dsp/fft.h"

// ---- Mixing down

typedef struct {
    const CleanSamples *clean;
    Fft *fft;
    size_t count; // of the samples in hand, for one spectrum
    double *re, *im;
} Baseband;

// Enough to hold a line's sweep, and `bins` on each side of it.
static size_t samples_for(const TrackPlan *plan, double slope, double bins) {
    size_t count = 16;
    while ((double)count < fabs(slope) + 2 * bins + 12 && 2 * count <= plan->length) count *= 2;
    return count;
}

static bool baseband_create(Baseband *baseband, const CleanSamples *clean, size_t most, Error *error) {
    *baseband = (Baseband){clean, fft_create(most, error), 0, allocate(most, sizeof(double), error),
                           allocate(most, sizeof(double), error)};
    return baseband->fft && baseband->re && baseband->im;
}

static void baseband_free(Baseband *baseband) {
    fft_destroy(baseband->fft);
    free(baseband->re);
    free(baseband->im);
}

// Turns the bins around a line back into a few samples, and takes the line's phase out of them. The sum of
// the samples has a power of 1 in noise.
static void mix_down(Baseband *baseband, TrackLine line, uint32_t spectrum, size_t count) {
    const TrackPlan *plan = baseband->clean->plan;
    const Cell *row = baseband->clean->cells + (size_t)spectrum * 2 * plan->length;
    double *re = baseband->re, *im = baseband->im, centre = round(line_at(line, spectrum + 0.5)),
           step = 1.0 / (double)count;
    uint32_t place = cell_in_row(plan, 2 * (int64_t)centre - (int64_t)count);
    for (size_t i = 0; i < count; i++) {
        re[i ^ count / 2] = row[place].re, im[i ^ count / 2] = row[place].im;
        place = place + 2 == 2 * plan->length ? 0 : place + 2;
    }
    fft_transform(baseband->fft, count, re, im);
    Phasor phase = phasor(turn_from(-line_at(line, spectrum / 2.0) * spectrum));
    Phasor tone = phasor(turn_from((centre - line_at(line, spectrum + step / 2)) * step));
    Phasor chirp = phasor(turn_from(-line.slope * step * step));
    phase = (Phasor){phase.re * step / sqrt(CELL_POWER), phase.im * step / sqrt(CELL_POWER)};
    for (size_t i = 0; i < count; i++) {
        ROTATE(re[i], im[i], phase.re, phase.im);
        ROTATE(phase.re, phase.im, tone.re, tone.im);
        ROTATE(tone.re, tone.im, chirp.re, chirp.im);
    }
    baseband->count = count;
}

static Phasor sum_of_part(const Baseband *baseband, size_t part, size_t parts) {
    Phasor sum = {0};
    for (size_t i = part * baseband->count / parts; i < (part + 1) * baseband->count / parts; i++)
        sum = (Phasor){sum.re + baseband->re[i], sum.im + baseband->im[i]};
    return sum;
}

static double power_on_line(Baseband *baseband, TrackLine line, uint32_t spectrum) {
    mix_down(baseband, line, spectrum, samples_for(baseband->clean->plan, line.slope, 2));
    Phasor sum = sum_of_part(baseband, 0, 1);
    return sum.re * sum.re + sum.im * sum.im;
}

// ---- The coherent search around a seed

enum { SAMPLES_A_SPECTRUM = 4, LONGEST_BLOCK = 128, LOG_BLOCKS = 8 };

typedef struct {
    TrackLine line;
    uint32_t first, count; // spectra
} Stretch;

typedef struct {
    Baseband baseband;
    BatchFft *ffts[LOG_BLOCKS];
    Phasor *series; // of the stretch in hand
    bool *hidden;   // for each spectrum: a stronger track passes too near
    double *powers; // for each spectrum
    Points *chirped, *points;
    Sample *chirp_steps;
    Stretch *taken; // those that were added
    size_t taken_count;
    PathPoint *path;
} Follower;

// The best found with coherent blocks of some length.
typedef struct {
    double offset, turn; // from the seed's line: bins in the middle, and bins from end to end
    double power;        // over all blocks
} Peak;

// Each lane tries another slope. A round leaves the series chirped for the next BATCH of them.
ALSO_FOR_AVX2 static void try_slopes(Follower *follower, size_t spectra, size_t block, double first_turn,
                                     double turn_step, Peak *best) {
    size_t filled = SAMPLES_A_SPECTRUM * block, length = 2 * filled, reach = 3 * block / 2;
    const BatchFft *fft = follower->ffts[__builtin_ctzll(block)];
    const uint32_t *places = batch_fft_places(fft);
    Points *points = follower->points;
    Batch *sums = (Batch *)(points + length);
    memset(sums, 0, (2 * reach + 1) * sizeof *sums);
    for (size_t first = 0; first < SAMPLES_A_SPECTRUM * spectra; first += filled) {
        for (size_t i = 0; i < filled; i++) {
            Points *point = &follower->chirped[first + i];
            points[i] = *point;
            ROTATE(point->re, point->im, follower->chirp_steps[first + i].re,
                   follower->chirp_steps[first + i].im);
        }
        memset(points + filled, 0, filled * sizeof *points);
        batch_fft_transform(fft, points);
        for (size_t i = 0; i <= 2 * reach; i++) {
            const Points *point = &points[places[(i - reach) & (length - 1)]];
            sums[i] += point->re * point->re + point->im * point->im;
        }
    }
    for (size_t i = 0; i <= 2 * reach; i++)
        for (size_t lane = 0; lane < BATCH; lane++)
            if (sums[i][lane] > best->power * (double)block)
                *best = (Peak){((double)i - (double)reach) / (double)(2 * block),
                               first_turn + (double)lane * turn_step, sums[i][lane] / (double)block};
}

// Over three quarters of a bin each way, and a bin each way from end to end: as far as a tree's track is off.
static Peak search_blocks(Follower *follower, size_t spectra, size_t block) {
    size_t slopes = MAX(block == spectra ? block : 2 * block, BATCH), count = SAMPLES_A_SPECTRUM * spectra;
    double turn_step = 2.0 / (double)slopes, first_turn = turn_step / 2 - 1;
    for (size_t i = 0; i < count; i++) {
        double time = ((double)i + 0.5) / (double)count - 0.5, turns = -(double)spectra * time * time / 2;
        Phasor value = follower->series[i], first = phasor(turn_from(first_turn * turns));
        Phasor step = phasor(turn_from(turn_step * turns)), steps = {1, 0};
        ROTATE(value.re, value.im, first.re, first.im);
        for (size_t lane = 0; lane < BATCH; lane++) {
            follower->chirped[i].re[lane] = (float)value.re, follower->chirped[i].im[lane] = (float)value.im;
            ROTATE(value.re, value.im, step.re, step.im);
            ROTATE(steps.re, steps.im, step.re, step.im);
        }
        follower->chirp_steps[i] = (Sample){(float)steps.re, (float)steps.im};
    }
    Peak best = {0};
    for (size_t slope = 0; slope < slopes; slope += BATCH)
        try_slopes(follower, spectra, block, first_turn + (double)slope * turn_step, turn_step, &best);
    return best;
}

// The sum of the single spectra's powers, on the peak's line.
static double incoherent_power(const Follower *follower, size_t spectra, Peak peak) {
    double total = 0;
    for (size_t t = 0; t < spectra; t++) {
        double bins = peak.offset + peak.turn * (((double)t + 0.5) / (double)spectra - 0.5);
        Phasor sum = {0}, step = phasor(turn_from(bins / SAMPLES_A_SPECTRUM));
        for (const Phasor *at = follower->series + SAMPLES_A_SPECTRUM * t, *end = at + SAMPLES_A_SPECTRUM;
             at < end; at++) {
            ROTATE(sum.re, sum.im, step.re, step.im);
            sum = (Phasor){sum.re + at->re, sum.im + at->im};
        }
        total += sum.re * sum.re + sum.im * sum.im;
    }
    return total;
}

// However strong its sum, noise points any way among its spectra. The share of it that adds up coherently in
// `blocks` has a beta distribution, and this is the log of its tail.
static double log_coherent_chance(size_t spectra, size_t blocks, double share) {
    share = fmin(share, 1 - 1e-3);
    double term = 1, sum = 1;
    for (size_t i = 1; i < blocks; i++)
        sum += term *= (double)(spectra - i) / (double)i * share / (1 - share);
    return (double)(spectra - 1) * exact_log(1 - share) + exact_log(sum);
}

// Moves the line to where a steady tone fits best, and returns the log of the chance that noise fits as well.
static double follow_coherently(Follower *follower, Stretch *stretch, size_t visible) {
    double trials_a_block_squared = __builtin_ctz(stretch->count) - 1; // fitted to noise
    size_t count = samples_for(follower->baseband.clean->plan, stretch->line.slope, 2),
           spectra = stretch->count;
    for (size_t t = 0; t < spectra; t++) {
        mix_down(&follower->baseband, stretch->line, stretch->first + t, count);
        for (size_t i = 0; i < SAMPLES_A_SPECTRUM; i++)
            follower->series[SAMPLES_A_SPECTRUM * t + i] =
                follower->hidden[t] ? (Phasor){0} : sum_of_part(&follower->baseband, i, SAMPLES_A_SPECTRUM);
    }
    Peak best = {0};
    double least = 0;
    for (size_t block = MIN(spectra, LONGEST_BLOCK); block >= 4; block /= 4) {
        if (spectra / block >= visible) break;
        Peak peak = search_blocks(follower, spectra, block);
        double chance = exact_log(trials_a_block_squared * (double)(block * block)) +
                        log_coherent_chance(visible, spectra / block,
                                            peak.power / incoherent_power(follower, spectra, peak));
        if (chance < least) least = chance, best = peak;
    }
    double slope = best.turn / (double)spectra;
    stretch->line.start += best.offset - slope * (stretch->first + (double)spectra / 2);
    stretch->line.slope += slope;
    return least;
}

// ---- Strongest first, then mask

static TrackLine line_of(const TrackPlan *plan, const TreeTrack *seed) {
    double slope = (seed->shear + seed->slope / (seed->spectra - 1.0)) / 2;
    return (TrackLine){(double)tree_track_cell(plan, seed, seed->first) / 2 - slope * (seed->first + 0.5),
                       slope};
}

// A tone shows in the spectra of another rate over as many bins as the two part by.
static size_t hide_crossings(Follower *follower, const Stretch *stretch) {
    double length = follower->baseband.clean->plan->length;
    size_t visible = stretch->count;
    memset(follower->hidden, 0, stretch->count * sizeof(bool));
    for (const Stretch *other = follower->taken; other < follower->taken + follower->taken_count; other++) {
        TrackLine apart = {stretch->line.start - other->line.start, stretch->line.slope - other->line.slope};
        double reach = 2.5 + fabs(apart.slope) / 2;
        uint32_t end = MIN(stretch->first + stretch->count, other->first + other->count);
        for (uint32_t t = MAX(stretch->first, other->first); t < end; t++) {
            double bins = line_at(apart, t + 0.5);
            if (fabs(bins - length * floor(bins / length + 0.5)) > reach ||
                follower->hidden[t - stretch->first])
                continue;
            follower->hidden[t - stretch->first] = true;
            visible--;
        }
    }
    return visible;
}

// The seed's sum without its hidden spectra, whose powers are worked out again.
static double visible_power(Follower *follower, const TreeTrack *seed, size_t visible) {
    const TrackPlan *plan = follower->baseband.clean->plan;
    double power = seed->sum / plan->unit, rate = 2 * floor((seed->shear + 2) / 4.0);
    for (uint32_t t = seed->first; visible < seed->spectra && t < (uint32_t)seed->first + seed->spectra;
         t++) {
        if (!follower->hidden[t - seed->first]) continue;
        TrackLine line = {(double)tree_track_cell(plan, seed, t) / 2 - rate * (t + 0.5), rate};
        power -= fmin(1.05 * power_on_line(&follower->baseband, line, t), plan->power_cap / plan->unit);
    }
    return power;
}

// The run of spectra that most suggests a tone of this level. Returns the log of its likelihood ratio, and
// that of all.
static double likeliest_run(const double *powers, uint32_t spectra, double level, Stretch *run,
                            double *whole) {
    double gain = 1 - 1 / level, cost = exact_log(level), sum = 0, best = -INFINITY;
    *whole = 0;
    for (uint32_t t = 0, first = 0; t < spectra; t++) {
        double evidence = gain * fmin(powers[t], 4 * level) - cost;
        if (sum <= 0) sum = 0, first = t;
        sum += evidence, *whole += evidence;
        if (sum > best) best = sum, run->first = first, run->count = t + 1 - first;
    }
    return best;
}

// Narrows or widens the stretch to when the tone is on, if that is clearly not all the time. A tone that is
// on for only part of its seed is stronger than the seed's `level` says. Returns whether the stretch changed.
static bool find_ends(Follower *follower, Stretch *stretch, double level) {
    const double clear = 8;
    uint32_t spectra = follower->baseband.clean->plan->spectra;
    for (uint32_t t = 0; t < spectra; t++)
        follower->powers[t] = power_on_line(&follower->baseband, stretch->line, t);
    Stretch best = {stretch->line, 0, spectra};
    double to_beat = 0;
    for (int doublings = 0; doublings < 3; doublings++) {
        Stretch run = best;
        double whole, evidence = likeliest_run(follower->powers, spectra, 1 + (level - 1) * (1 << doublings),
                                               &run, &whole);
        if (doublings == 0) to_beat = whole + clear;
        if (evidence > to_beat) to_beat = evidence, best = run;
    }
    bool changed = best.first != stretch->first || best.count != stretch->count;
    *stretch = best;
    return changed;
}

// The coherent search takes a power of two of spectra, so those beyond the stretch are hidden.
static void fit_again(Follower *follower, Stretch *stretch) {
    Stretch wider = {stretch->line, 0, 4};
    while (wider.count < stretch->count) wider.count *= 2;
    wider.first = MIN(stretch->first, follower->baseband.clean->plan->spectra - wider.count);
    for (uint32_t t = 0; t < wider.count; t++)
        follower->hidden[t] = wider.first + t - stretch->first >= stretch->count;
    follow_coherently(follower, &wider, stretch->count);
    stretch->line = wider.line;
}

static bool take_stretch(Follower *follower, Stretch stretch, double level, double significance,
                         Pieces *pieces, Error *error) {
    const double sure = 4; // less may be a lucky part of a tone whose whole has yet to be tried
    for (int fits = 0; find_ends(follower, &stretch, level) && fits < 3; fits++)
        fit_again(follower, &stretch);
    if (significance > sure) follower->taken[follower->taken_count++] = stretch;
    Piece piece = {.count = 2 * (size_t)stretch.count - 1, .significance = significance};
    for (uint32_t t = 0; t < stretch.count; t++)
        piece.power += follower->powers[stretch.first + t] / stretch.count;
    for (size_t i = 0; i < piece.count; i++) {
        double time = stretch.first + 0.5 + (double)i / 2;
        follower->path[i] = (PathPoint){(float)time, (float)line_at(stretch.line, time), 0, 1};
    }
    return pieces_add(pieces, piece, follower->path, error);
}

// A seed's sum and its coherence are independent in noise, so their chances multiply, as Fisher showed.
static double weigh_seed(Follower *follower, const TreeTrack *seed, Stretch *stretch, double *level) {
    const TrackPlan *plan = follower->baseband.clean->plan;
    const TrackSpan *span = span_of(plan, seed->spectra);
    *stretch = (Stretch){line_of(plan, seed), seed->first, seed->spectra};
    size_t visible = hide_crossings(follower, stretch);
    if (2 * visible < seed->spectra) return -INFINITY;
    double power = visible_power(follower, seed, visible);
    double log_seeds = log_seed_odds(span, span->spectra, span->threshold / plan->unit);
    double log_sum_chance = log_seed_odds(span, visible, power) - log_seeds;
    if (log_sum_chance > 3) return -INFINITY;
    double log_both = fmin(log_sum_chance + follow_coherently(follower, stretch, visible), 0);
    *level = power / (double)visible;
    return exact_log(span->share) - log_seeds - log_both - exact_log(1 - log_both);
}

static bool follower_create(Follower *follower, const CleanSamples *clean, size_t seed_count, Error *error) {
    size_t spectra = clean->plan->spectra, samples = SAMPLES_A_SPECTRUM * spectra;
    *follower = (Follower){
        .series = allocate(samples, sizeof(Phasor), error),
        .hidden = allocate(spectra, sizeof(bool), error),
        .powers = allocate(spectra, sizeof(double), error),
        .chirped = allocate_aligned(samples, sizeof(Points), error),
        .points = allocate_aligned((size_t)3 * SAMPLES_A_SPECTRUM * LONGEST_BLOCK, sizeof(Points), error),
        .chirp_steps = allocate(samples, sizeof(Sample), error),
        .taken = allocate(seed_count, sizeof(Stretch), error),
        .path = allocate(2 * spectra, sizeof(PathPoint), error),
    };
    for (size_t i = 0; i < LOG_BLOCKS; i++)
        if (!(follower->ffts[i] = batch_fft_create((size_t)2 * SAMPLES_A_SPECTRUM << i, error))) return false;
    return baseband_create(&follower->baseband, clean,
                           samples_for(clean->plan, clean->plan->shears / 2.0 + 4, 2), error) &&
           follower->series && follower->hidden && follower->powers && follower->chirped &&
           follower->points && follower->chirp_steps && follower->taken && follower->path;
}

static void follower_free(Follower *follower) {
    baseband_free(&follower->baseband);
    for (size_t i = 0; i < LOG_BLOCKS; i++) batch_fft_destroy(follower->ffts[i]);
    void *arrays[] = {follower->series, follower->hidden,      follower->powers, follower->chirped,
                      follower->points, follower->chirp_steps, follower->taken,  follower->path};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
}

bool follow_seeds(CleanSamples *clean, const Seeds *seeds, double odds, StopToken stop_token, Error *error) {
    Follower follower;
    bool done = follower_create(&follower, clean, seeds->count, error);
    Stretch stretch, best = {0};
    double level = 0, best_level = 0, best_significance = -INFINITY;
    for (size_t i = 0; done && i < seeds->count && may_proceed(stop_token); i++) {
        double significance = weigh_seed(&follower, &seeds->items[i], &stretch, &level);
        if (significance >= -exact_log(odds))
            done = take_stretch(&follower, stretch, level, significance, &clean->pieces, error);
        else if (significance > best_significance)
            best = stretch, best_level = level, best_significance = significance;
    }
    if (done && clean->pieces.count == 0 && best.count > 0)
        done = take_stretch(&follower, best, best_level, best_significance, &clean->pieces, error);
    follower_free(&follower);
    return done;
}
