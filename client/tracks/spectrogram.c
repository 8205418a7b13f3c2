#include "client/tracks/spectrogram.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "dsp/elementary.h"
#include "dsp/random.h"
#include "dsp/statistics.h"

// Comparisons are spelt as arithmetic on sign bits, since GCC takes wide ones apart where vectors are narrow.
typedef int32_t BatchInts __attribute__((vector_size(sizeof(Batch))));
#define IS_NEGATIVE(bits) ((BatchBits)((BatchInts)(bits) >> 31))
#define IS_LIVE(bits) IS_NEGATIVE((bits) | -(bits))
#define ONLY_WHERE(mask, floats) ((Batch)((BatchBits)(floats) & (mask)))
#define RE_OF(bits) ((Batch)((bits)&0xFFFF0000))
#define IM_OF(bits) ((Batch)((bits) << 16))
#define POWER_OF(bits) (RE_OF(bits) * RE_OF(bits) + IM_OF(bits) * IM_OF(bits))

// At 8 times the mean of noise, which leaves that as it is.
#define CAPPED(powers) ((powers) + ONLY_WHERE(IS_NEGATIVE(8 - (powers)), 8 - (powers)))

// A float's bits are nearly its logarithm. For the powers of noise their mean is this much under the log of
// the mean.
#define ROUGH_LOG2(floats) (__builtin_convertvector((BatchInts)(floats), Batch) * 0x1p-23F - 127)
static const double ROUGH_LOG2_OF_NOISE = -0.89;

static const Batch ONES = {1, 1, 1, 1, 1, 1, 1, 1};

static size_t hop_of(const Spectrogram *spectrogram) {
    return spectrogram->plan->length / 2;
}

static BatchBits *bins_of(const Spectrogram *spectrogram, uint32_t group) {
    return spectrogram->bins + (size_t)group * spectrogram->plan->length;
}

// Where the transform leaves a bin, or where it takes it from on the way back.
static size_t turned_bin(const TrackPlan *plan, size_t bin) {
    return bin < plan->bins_below ? bin + plan->length - plan->bins_below : bin - plan->bins_below;
}

// ---- From samples to frames

// Ignition, radar and lightning would raise the noise of whole frames, or make a comb of lines.
static void blank_impulses(Sample *samples, size_t count, float *powers) {
    enum { RUN = 8 };
    const float too_bright = 8; // noise passes it once in 10^17 runs
    size_t runs = count / RUN, live = 0;
    uint64_t logs = 0;
    for (size_t run = 0; run < runs; run++) {
        const Batch *parts = (const Batch *)(samples + run * RUN);
        Batch squares = parts[0] * parts[0] + parts[1] * parts[1];
        powers[run] = (squares[0] + squares[4]) + (squares[1] + squares[5]) +
                      ((squares[2] + squares[6]) + (squares[3] + squares[7]));
        uint32_t bits;
        memcpy(&bits, &powers[run], sizeof bits);
        logs += bits;
        live += bits > 0;
    }
    uint32_t bits = (uint32_t)(logs / MAX(live, 1));
    float typical;
    memcpy(&typical, &bits, sizeof typical);
    for (size_t run = 0; run < runs; run++)
        if (powers[run] > too_bright * typical) memset(samples + run * RUN, 0, RUN * sizeof *samples);
}

// A group's frames cover one hop more than there are of them. Those beyond the ends are silent.
static void read_hops(const Spectrogram *spectrogram, const Workunit *workunit, uint32_t group,
                      Sample *hops) {
    size_t hop = hop_of(spectrogram);
    memcpy(hops, hops + BATCH * hop, hop * sizeof *hops);
    for (size_t i = 0; i < BATCH; i++) {
        size_t number = (size_t)group * BATCH + i;
        Sample *samples = hops + (i + 1) * hop;
        if (number + 1 >= spectrogram->frames) {
            memset(samples, 0, hop * sizeof *samples);
            continue;
        }
        workunit_unpack_part(workunit, number * hop, hop, samples);
        blank_impulses(samples, hop, (float *)spectrogram->points);
    }
}

// Workunits hold the conjugate of ordinary I/Q.
ALSO_FOR_AVX2 static void transform_group(Spectrogram *spectrogram, uint32_t group, const Sample *hops) {
    const TrackPlan *plan = spectrogram->plan;
    Points *points = spectrogram->points;
    for (size_t n = 0, hop = hop_of(spectrogram); n < plan->length; n += BATCH / 2) {
        Batch rows[BATCH];
#pragma GCC unroll 8
        for (size_t lane = 0; lane < BATCH; lane++) rows[lane] = *(const Batch *)(hops + lane * hop + n);
        batch_transpose(rows);
#pragma GCC unroll 4
        for (size_t i = 0; i < BATCH / 2; i++) {
            points[n + i].re = rows[2 * i] * spectrogram->window[n + i];
            points[n + i].im = rows[2 * i + 1] * -spectrogram->window[n + i];
        }
    }
    batch_fft_transform(spectrogram->fft, points);
    const uint32_t *places = batch_fft_places(spectrogram->fft);
    BatchBits *bins = bins_of(spectrogram, group);
    for (size_t bin = 0; bin < plan->length; bin++) {
        const Points *point = &points[places[turned_bin(plan, bin)]];
        BatchBits bits = ((BatchBits)point->re & 0xFFFF0000) | (BatchBits)point->im >> 16;
        bins[bin] = bits & IS_LIVE(bits & 0x7FFF7FFF);
    }
}

// ---- The level of the noise, as a gain for each frame times a shape in frequency
//
// Both are means of logarithms, which bright things hardly move. The shape is taken in blocks of bins.

typedef struct {
    size_t block_bins, block_count;
    Batch *sums, *counts;        // of each block, in the group in hand
    double *shape, *sum, *count; // of each block: what is known so far, and what is being gathered
} Levels;

ALSO_FOR_AVX2 static void sum_logs(const Spectrogram *spectrogram, uint32_t group, Levels *levels) {
    const BatchBits *bins = bins_of(spectrogram, group);
    size_t length = spectrogram->plan->length;
    float least = 1e-5F * (float)length; // far under the quantiser's noise, and far over the transform's
    for (size_t block = 0; block < levels->block_count; block++) {
        Batch sum = {0}, count = {0};
        for (size_t bin = block * levels->block_bins; bin < MIN((block + 1) * levels->block_bins, length);
             bin++) {
            BatchBits live = IS_LIVE(bins[bin]);
            sum += ONLY_WHERE(live, ROUGH_LOG2(POWER_OF(bins[bin]) + least));
            count += ONLY_WHERE(live, ONES);
        }
        levels->sums[block] = sum;
        levels->counts[block] = count;
    }
}

static double median_of(double *values, size_t count) {
    sort_ascending(values, count);
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

// The median over parts of the band, so that something wide in a few of them does not count.
static double frame_gain(const Levels *levels, size_t lane) {
    enum { PARTS = 16 };
    double gains[PARTS];
    size_t live = 0;
    for (size_t part = 0, block = 0; part < PARTS; part++) {
        double sum = 0, count = 0;
        for (; block < (part + 1) * levels->block_count / PARTS; block++) {
            sum += levels->sums[block][lane] - levels->counts[block][lane] * levels->shape[block];
            count += levels->counts[block][lane];
        }
        if (count > 0) gains[live++] = sum / count;
    }
    return live ? median_of(gains, live) : 0;
}

static void level_frames(Spectrogram *spectrogram, uint32_t group, Levels *levels) {
    sum_logs(spectrogram, group, levels);
    double gains[BATCH];
    for (size_t lane = 0; lane < BATCH; lane++) {
        gains[lane] = frame_gain(levels, lane);
        spectrogram->frame_scale[group * BATCH + lane] =
            (float)exact_exp((ROUGH_LOG2_OF_NOISE - gains[lane]) * M_LN2);
    }
    for (size_t block = 0; block < levels->block_count; block++)
        for (size_t lane = 0; lane < BATCH; lane++) {
            levels->sum[block] += levels->sums[block][lane] - levels->counts[block][lane] * gains[lane];
            levels->count[block] += levels->counts[block][lane];
        }
}

// Of the blocks within `reach` that are mostly live; the range narrows toward the ends, to follow a slope
// there.
static double median_around(const Levels *levels, size_t block, size_t reach, double fewest) {
    enum { MOST_REACH = 8 };
    double values[2 * MOST_REACH + 1];
    size_t count = 0;
    reach = MIN(reach, MAX(MIN(block, levels->block_count - 1 - block), 1));
    for (size_t i = block - MIN(block, reach); i <= block + reach && i < levels->block_count; i++)
        if (levels->count[i] >= fewest) values[count++] = levels->sum[i] / levels->count[i];
    return count ? median_of(values, count) : NAN;
}

static bool is_beside_a_hole(const Levels *levels, size_t block, double fewest) {
    enum { REACH = 4 };
    for (size_t i = block - MIN(block, REACH); i <= block + REACH && i + 1 < levels->block_count; i++)
        if (levels->count[i] < fewest) return true;
    return false;
}

// A wide median has little noise of its own, and a narrow one overrules it where that is clearly higher. The
// skirts of something wide that was cut out are too steep for either, so there a block keeps its own level if
// that is higher.
static void smooth_shape(Levels *levels) {
    double most = 1;
    for (size_t block = 0; block < levels->block_count; block++) most = fmax(most, levels->count[block]);
    double clear = 6 / sqrt(most); // four standard errors of the narrow one
    for (size_t block = 0; block < levels->block_count; block++) {
        double wide = median_around(levels, block, 8, most / 4),
               narrow = median_around(levels, block, 1, most / 4);
        if (!isnan(wide)) levels->shape[block] = narrow > wide + clear ? narrow : wide;
        if (is_beside_a_hole(levels, block, most / 2) && levels->count[block] >= most / 16)
            levels->shape[block] = fmax(levels->shape[block], levels->sum[block] / levels->count[block]);
    }
}

// A level that is too high costs a little sensitivity, and one that is too low makes false tracks. So a block
// at a cliff takes the level of its top.
static void scale_bins(Spectrogram *spectrogram, const Levels *levels) {
    const double cliff = 0.15;
    for (size_t block = 0; block < levels->block_count; block++) {
        double own = levels->shape[block];
        double beside = fmax(levels->shape[block - (block > 0)],
                             levels->shape[block + (block + 1 < levels->block_count)]);
        float scale = (float)exact_exp(-(beside > own + cliff ? beside : own) * M_LN2);
        for (size_t bin = block * levels->block_bins;
             bin < MIN((block + 1) * levels->block_bins, spectrogram->plan->length); bin++)
            spectrogram->bin_scale[bin] = scale;
    }
}

// Each round begins from the last one's shape.
static bool find_levels(Spectrogram *spectrogram, Error *error) {
    enum { BINS_A_BLOCK = 4096 }; // over all frames, so that a block's level is good to 3%
    size_t length = spectrogram->plan->length;
    Levels levels = {.block_bins = MIN(MAX(BINS_A_BLOCK / (spectrogram->frames - 1), 8), length / 8)};
    size_t blocks = levels.block_count = (length + levels.block_bins - 1) / levels.block_bins;
    levels.sums = allocate(2 * blocks, sizeof(Batch), error);
    levels.shape = allocate(3 * blocks, sizeof(double), error);
    bool done = levels.sums && levels.shape;
    if (done) {
        levels.counts = levels.sums + blocks;
        levels.sum = levels.shape + blocks;
        levels.count = levels.sum + blocks;
        for (size_t block = 0; block < blocks; block++)
            levels.shape[block] = -exact_log(spectrogram->bin_scale[block * levels.block_bins]) / M_LN2;
        for (uint32_t group = 0; group < spectrogram->groups; group++)
            level_frames(spectrogram, group, &levels);
        smooth_shape(&levels);
        scale_bins(spectrogram, &levels);
    }
    free(levels.sums);
    free(levels.shape);
    return done;
}

// The splitter's own filling only roughly matches the level around it, and a step in the level makes false
// tracks.
static void cut_notches(Spectrogram *spectrogram, const Header *header) {
    const TrackPlan *plan = spectrogram->plan;
    if (header->origin.notch_count == MAX_NOTCHES) return; // some may have been joined, over real samples
    double skirt_hz = header->sample_rate / 2048;
    for (const Band *notch = header->origin.notches;
         notch < header->origin.notches + header->origin.notch_count; notch++) {
        double low = (notch->low_hz - skirt_hz - header->base_hz) * plan->seconds + plan->bins_below;
        double high = (notch->high_hz + skirt_hz - header->base_hz) * plan->seconds + plan->bins_below + 1;
        for (uint32_t frame = 0; frame < spectrogram->frames; frame++)
            spectrogram_cut(spectrogram, frame, (uint32_t)fmin(fmax(low, 0), plan->length),
                            (uint32_t)fmin(fmax(high, 0), plan->length));
    }
}

// A dip too narrow for the levels to follow would make the noise around it seem loud, so it counts as a hole.
ALSO_FOR_AVX2 static void cut_dips(Spectrogram *spectrogram) {
    size_t length = spectrogram->plan->length;
    Batch *sums = memset(spectrogram->points, 0, length * sizeof *sums), *powers = sums + length;
    for (uint32_t group = 0; group < spectrogram->groups; group++) {
        spectrogram_powers(spectrogram, group, powers);
        for (size_t bin = 0; bin < length; bin++) sums[bin] += CAPPED(powers[bin]);
    }
    float *totals = (float *)powers;
    double usual = 0; // which is about the number of frames that are not silent
    for (size_t bin = 0; bin < length; bin++) {
        totals[bin] = 0;
        for (size_t lane = 0; lane < BATCH; lane++) totals[bin] += sums[bin][lane];
        usual += totals[bin] / (double)length;
    }
    double least = usual * fmin(0.6, exact_exp(-7 / sqrt(usual + 1)));
    for (uint32_t bin = 0; bin < length; bin++)
        for (uint32_t group = 0; totals[bin] < least && group < spectrogram->groups; group++)
            bins_of(spectrogram, group)[bin] = (BatchBits){0};
}

bool spectrogram_create(Spectrogram *spectrogram, const Workunit *workunit, const TrackPlan *plan,
                        const BatchFft *fft, StopToken stop_token, Error *error) {
    uint32_t frames = 2 * plan->spectra + 1, groups = (frames + BATCH - 1) / BATCH;
    *spectrogram = (Spectrogram){
        .plan = plan,
        .fft = fft,
        .frames = frames,
        .groups = groups,
        .bins = allocate_large((size_t)groups * plan->length, sizeof(BatchBits), error),
        .frame_scale = allocate(groups, sizeof(Batch), error),
        .bin_scale = allocate(plan->length, sizeof(float), error),
        .window = allocate(plan->length, sizeof(float), error),
        .points = allocate_large(plan->length, sizeof(Points), error),
    };
    Sample *hops = allocate((BATCH + 1) * hop_of(spectrogram), sizeof *hops, error);
    bool done = hops && spectrogram->bins && spectrogram->frame_scale && spectrogram->bin_scale &&
                spectrogram->window && spectrogram->points;
    // The squares of this window add up to 1 where it overlaps, and a line's skirts fall by 18 dB an octave.
    for (uint32_t n = 0; done && n < plan->length; n++) {
        double sine = phasor(turn_from((n + 0.5) / (2.0 * plan->length))).im;
        spectrogram->window[n] = (float)phasor(turn_from(sine * sine / 4)).im;
        spectrogram->bin_scale[n] = 1;
    }
    for (uint32_t group = 0; done && group < groups && may_proceed(stop_token); group++) {
        read_hops(spectrogram, workunit, group, hops);
        transform_group(spectrogram, group, hops);
    }
    free(hops);
    if (done) cut_notches(spectrogram, &workunit->header);
    if (!done || !find_levels(spectrogram, error)) return false;
    cut_dips(spectrogram);
    return find_levels(spectrogram, error);
}

void spectrogram_free(Spectrogram *spectrogram) {
    free(spectrogram->bins);
    free(spectrogram->frame_scale);
    free(spectrogram->bin_scale);
    free(spectrogram->window);
    free(spectrogram->points);
}

float spectrogram_power(const Spectrogram *spectrogram, uint32_t frame, uint32_t bin) {
    uint32_t bits = bins_of(spectrogram, frame / BATCH)[bin][frame % BATCH],
             halves[2] = {bits & 0xFFFF0000, bits << 16};
    Sample value;
    memcpy(&value, halves, sizeof value);
    return (value.re * value.re + value.im * value.im) * spectrogram->frame_scale[frame] *
           spectrogram->bin_scale[bin];
}

ALSO_FOR_AVX2 void spectrogram_powers(const Spectrogram *spectrogram, uint32_t group, Batch *powers) {
    const BatchBits *bins = bins_of(spectrogram, group);
    Batch frame_scale = ((const Batch *)spectrogram->frame_scale)[group];
    for (size_t bin = 0; bin < spectrogram->plan->length; bin++)
        powers[bin] = POWER_OF(bins[bin]) * frame_scale * spectrogram->bin_scale[bin];
}

void spectrogram_cut(Spectrogram *spectrogram, uint32_t frame, uint32_t low, uint32_t high) {
    BatchBits *bins = bins_of(spectrogram, frame / BATCH);
    for (uint32_t bin = low; bin < high; bin++) bins[bin][frame % BATCH] = 0;
}

// ---- From frames back to samples

// Frames that overlap agree on only half of what is put into them at random, so this has a power of 2.
static void fill_with_noise(Points *point, const BatchBits *bits, uint64_t index) {
    for (size_t lane = 0; lane < BATCH; lane++) {
        if ((*bits)[lane]) continue;
        uint64_t random = random_at(lane, index);
        point->re[lane] = (float)(int32_t)(uint32_t)random * 0x1.bb67aep-31F;
        point->im[lane] = (float)(int32_t)(uint32_t)(random >> 32) * 0x1.bb67aep-31F;
    }
}

// Brings a stretch of bins to a power of 1 in each frame, which takes out what is too faint or too wide to
// have been cut. The parts change places, so that the forward transform runs backward.
INLINED void whiten_stretch(const Spectrogram *spectrogram, uint32_t group, size_t low, size_t high,
                            bool fill) {
    const float prior = 16; // for a stretch of which little is live
    const BatchBits *bins = bins_of(spectrogram, group);
    Batch frame_scale = ((const Batch *)spectrogram->frame_scale)[group], sum = ONES * prior, count = sum,
          scale;
    for (size_t bin = low; bin < high; bin++) {
        Batch power = POWER_OF(bins[bin]) * frame_scale * spectrogram->bin_scale[bin];
        sum += CAPPED(power);
        count += ONLY_WHERE(IS_LIVE(bins[bin]), ONES);
    }
    bool whole = true;
    for (size_t lane = 0; lane < BATCH; lane++) {
        size_t frame = (size_t)group * BATCH + lane;
        float filled = frame == 0 || frame + 1 >= spectrogram->frames ? 0.5F : 1; // of the window, by samples
        scale[lane] = sqrtf(filled * frame_scale[lane] * fminf(count[lane] / sum[lane], 100));
        whole &= count[lane] == prior + (float)(high - low) || frame >= spectrogram->frames;
    }
    for (size_t bin = low; bin < high; bin++) {
        Points *point = &spectrogram->points[turned_bin(spectrogram->plan, bin)];
        Batch both = scale * sqrtf(spectrogram->bin_scale[bin]);
        point->re = IM_OF(bins[bin]) * both;
        point->im = RE_OF(bins[bin]) * both;
        if (fill && !whole) fill_with_noise(point, &bins[bin], (uint64_t)group << 32 | bin);
    }
}

// Hop h is the second half of frame h and the first of the next. `tail` carries the last frame's to the next
// group.
ALSO_FOR_AVX2 static void restore_group(Spectrogram *spectrogram, uint32_t group, bool fill, Sample *tail,
                                        Cell *samples) {
    enum { STRETCH_BINS = 512 };
    size_t length = spectrogram->plan->length, hop = length / 2, stretches = MAX(length / STRETCH_BINS, 1);
    for (size_t i = 0; i < stretches; i++)
        whiten_stretch(spectrogram, group, i * length / stretches, (i + 1) * length / stretches, fill);
    batch_fft_transform(spectrogram->fft, spectrogram->points);

    const uint32_t *places = batch_fft_places(spectrogram->fft);
    const float gain = sqrtf((float)CLEAN_POWER / (float)length / 2);
    size_t first_lane = group == 0, end_lane = MIN(BATCH, spectrogram->frames - group * BATCH);
    for (size_t n = 0; n < hop; n++) {
        const Points *early = &spectrogram->points[places[n]], *late = &spectrogram->points[places[hop + n]];
        Batch before_re = ONES * tail[n].re, before_im = ONES * tail[n].im;
        tail[n] = (Sample){late->im[BATCH - 1], late->re[BATCH - 1]};
        before_re = SHUFFLED(before_re, late->im, 0, 8, 9, 10, 11, 12, 13, 14);
        before_im = SHUFFLED(before_im, late->re, 0, 8, 9, 10, 11, 12, 13, 14);
        float rising = gain * spectrogram->window[n], falling = gain * spectrogram->window[hop + n];
        Points sum = {early->im * rising + before_re * falling, early->re * rising + before_im * falling};
        BatchBits cells;
        points_to_cells(&sum, INT8_MAX, &cells);
        for (size_t lane = first_lane; lane < end_lane; lane++)
            memcpy(&samples[((size_t)group * BATCH + lane - 1) * hop + n], &(uint16_t){cells[lane]},
                   sizeof(Cell));
    }
}

static bool has_noise(const Spectrogram *spectrogram) {
    for (uint32_t frame = 1; frame < spectrogram->frames; frame++)
        for (uint32_t bin = 0; bin < spectrogram->plan->length; bin++)
            if (spectrogram_power(spectrogram, frame, bin) > 1) return true;
    return false;
}

bool spectrogram_to_samples(Spectrogram *spectrogram, Cell *samples, StopToken stop_token, Error *error) {
    Sample *tail = allocate(hop_of(spectrogram), sizeof *tail, error);
    bool done = tail && find_levels(spectrogram, error), fill = has_noise(spectrogram);
    for (uint32_t group = 0; done && group < spectrogram->groups && may_proceed(stop_token); group++)
        restore_group(spectrogram, group, fill, tail, samples);
    free(tail);
    return done;
}
