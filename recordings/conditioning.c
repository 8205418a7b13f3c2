#include "recordings/conditioning.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "dsp/random.h"
#include "workunits/workunit.h"

enum { BLOCKS = BATCH * BLOCKS_A_HOP, BYTE_STEPS = 20 /* in a standard deviation */ };

// All these are ratios of power.
static const float FAINTEST_SHAPE =
    0.25F;                              // for tracks, quieter parts are lifted to here, above the quantiser
static const float LOUDEST_FILL = 2;    // and a notch in a loud part is filled to no more than this
static const float MOST_EXCESS = 1.25F; // past this, a subband's power tells of its signals and not its noise
static const float LEVEL_STEP = 1.5F;   // between the blocks before one and those after it: five deviations
static const float HELD_LEVEL_SLACK = 1.15F, HELD_POWER_SLACK = 4;

// What a batch's spectra say once they are weighed.
typedef struct {
    float levels[BATCH]; // of the noise; spectra that cannot tell have a neighbour's
    float share;         // of the places that pass
    float excess;        // of their power over their noise, in most spectra
    unsigned usable;
} Measures;

// The gain in amplitude for each block of the real samples, and for each hop of the artificial ones.
typedef struct {
    Batch real[BLOCKS_A_HOP], artificial;
    float noise_power; // of their sum
} Gains;

void add_white_noise(Sample *samples, size_t count, float deviation, uint64_t seed) {
    const float scale = deviation / 73.9F; // which is that of half the sum of four bytes
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = random_at(seed, i),
                 pairs = (bits & 0x00FF00FF00FF00FF) + (bits >> 8 & 0x00FF00FF00FF00FF);
        pairs += pairs >> 16;
        samples[i].re += scale * ((float)(pairs & 0xFFFF) / 2 - 255);
        samples[i].im += scale * ((float)(pairs >> 32 & 0xFFFF) / 2 - 255);
    }
}

// The spectra of which at most a quarter was lost.
static unsigned usable_spectra(const HopBatch *batch) {
    unsigned usable = 0;
    for (size_t lane = 0; lane < batch->spectra; lane++) {
        size_t spoilt = 0;
        for (size_t i = 0; i < 2 * (size_t)BLOCKS_A_HOP; i++)
            spoilt += batch->blocks[lane * BLOCKS_A_HOP + i] != BLOCK_WHOLE;
        usable |= (unsigned)(spoilt <= BLOCKS_A_HOP / 2) << lane;
    }
    return usable;
}

INLINED void choose_weights(const HopBatch *batch, const SubbandState *state,
                            ConditioningRoom *restrict room) {
    float highest = batch->treatment == LEAVE_FOR_TRACKS ? INFINITY : 1;
    float lowest = batch->treatment == LEAVE_FOR_TRACKS ? FAINTEST_SHAPE : 1;
    float loudest_fill = MIN(highest, LOUDEST_FILL);
    const uint8_t *restrict passes = (const uint8_t *)state->passes;
    for (size_t k = 0; k < SUBBAND_BINS; k++) {
        float power = state->shape.fitted.powers[k], ramped = state->shape.fitted.ramped[k];
        float capped = MIN(ramped, highest), gain = (float)passes[k] * (MAX(capped, lowest) / ramped);
        float fill = MIN(power, loudest_fill), missing = MAX(fill, lowest) - gain * power;
        room->gains[k] = gain;
        room->artificial[k] = (float)(missing > 0.01F) * missing;
    }
}

static float median_of_usable(const float values[BATCH], unsigned usable) {
    float sorted[BATCH] = {0};
    size_t count = 0;
    for (size_t lane = 0; lane < BATCH; lane++) {
        if (!(usable >> lane & 1)) continue;
        size_t at = count++;
        for (; at > 0 && sorted[at - 1] > values[lane]; at--) sorted[at] = sorted[at - 1];
        sorted[at] = values[lane];
    }
    return sorted[count / 2];
}

INLINED void measure(const ConditioningRoom *room, const SubbandState *state, Measures *measures) {
    Batch patch_powers[PATCHES], passed = {0};
    float flatten[SUBBAND_BINS], excesses[BATCH];
    uint32_t passing = 0;
    for (size_t k = 0; k < SUBBAND_BINS; k++) flatten[k] = 1 / state->shape.fitted.powers[k];
    for (size_t k = 0; k < SUBBAND_BINS; k++) passing += ((const uint8_t *)state->passes)[k];
    for (size_t patch = 0; patch < PATCHES; patch++) {
        Batch sum = {0};
        for (size_t k = patch * PATCH; k < (patch + 1) * PATCH; k++) {
            const Points *bin = &room->channeliser.spectra[k];
            Batch power = bin->re * bin->re + bin->im * bin->im;
            sum += power * flatten[k];
            passed += power * room->gains[k];
        }
        patch_powers[patch] = sum / PATCH;
    }
    noise_levels(patch_powers, measures->levels);
    for (size_t lane = 0; lane < BATCH; lane++) {
        if (measures->levels[lane] <= SILENCE) measures->usable &= ~(1U << lane);
        excesses[lane] = passed[lane] / (float)passing / MAX(measures->levels[lane], SILENCE);
    }
    measures->share = (float)passing / SUBBAND_BINS;
    measures->excess = measures->usable ? median_of_usable(excesses, measures->usable) : 1;
}

static void note_levels(SubbandState *state, Measures *measures) {
    float usual = median_of_usable(measures->levels, measures->usable);
    if (measures->usable == (1U << BATCH) - 1) {
        state->quietest = state->quietest > 0 ? MIN(state->quietest, usual) : usual;
        state->loudest = MAX(state->loudest, usual);
    }
    for (size_t lane = 0; !measures->usable && lane < BATCH; lane++)
        usual = MAX(usual, measures->levels[lane]);
    if (state->last_level <= SILENCE) state->last_level = state->held_level = usual;
    for (size_t lane = 0; lane < BATCH; lane++)
        if (!(measures->usable >> lane & 1))
            measures->levels[lane] = lane ? measures->levels[lane - 1] : state->last_level;
}

// One gain for each hop, which is held until the noise has clearly moved: a gain that jittered would give a
// bright line sidebands.
static void gains_by_hop(const HopBatch *batch, SubbandState *state, const Measures *measures, Gains *gains) {
    gains->noise_power = 1;
    for (size_t lane = 0; lane < BATCH; lane++) {
        float level = ((lane ? measures->levels[lane - 1] : state->last_level) + measures->levels[lane]) / 2;
        bool has_moved =
            level > state->held_level * HELD_LEVEL_SLACK || level < state->held_level / HELD_LEVEL_SLACK;
        if (has_moved && batch->treatment == FLATTEN_AND_LEVEL) state->held_level = level;
        float held = MAX(state->held_level, SILENCE);
        for (size_t i = 0; i < BLOCKS_A_HOP; i++) gains->real[i][lane] = 1 / sqrtf(held);
        gains->noise_power = level > 0 ? level / held : 1;
        gains->artificial[lane] = sqrtf(gains->noise_power);
    }
}

// Each block's power, with REACH more at either end; negative for one that is not whole.
INLINED void measure_blocks(const HopBatch *batch, SubbandState *state, const Points *hops, float *powers) {
    memcpy(powers, state->last_powers, sizeof state->last_powers);
    float *own = powers + REACH;
    for (size_t i = 0; i < BLOCKS_A_HOP; i++) {
        Batch re = {0}, im = {0};
        for (const Points *at = &hops[i * BLOCK]; at < &hops[(i + 1) * BLOCK]; at++) {
            re += at->re * at->re;
            im += at->im * at->im;
        }
        for (size_t lane = 0; lane < BATCH; lane++)
            own[lane * BLOCKS_A_HOP + i] = (re[lane] + im[lane]) / BLOCK;
    }
    // The next spectrum has yet to be added to the tail, but it fades in later than this.
    for (size_t i = 0; i < REACH; i++) {
        own[BLOCKS + i] = 0;
        for (const Sample *at = &state->tail[i * BLOCK]; at < &state->tail[(i + 1) * BLOCK]; at++)
            own[BLOCKS + i] += (at->re * at->re + at->im * at->im) / BLOCK;
    }
    for (size_t i = 0; i < BLOCKS + REACH; i++)
        if (batch->blocks[i] != BLOCK_WHOLE) own[i] = -1;
    memcpy(state->last_powers, own + BLOCKS - REACH, sizeof state->last_powers);
}

// Beside a step in the level, only the block's own side counts. The counts are of whole blocks.
INLINED float level_between(float before, float count_before, float own, float after, float count_after) {
    float both = (before + own + after) / (count_before + 1 + count_after);
    float one = before / MAX(count_before, 1), other = after / MAX(count_after, 1);
    float quiet = MIN(one, other), loud = MAX(one, other);
    float is_step = (float)((loud > LEVEL_STEP * quiet) & (count_before * count_after > 0));
    float is_quiet = (float)((own * own < quiet * loud) & (own < 1.7F * quiet));
    float side = (REACH * (is_quiet * quiet + (1 - is_quiet) * loud) + own) / (REACH + 1);
    return is_step * side + (1 - is_step) * both;
}

// A burst that is too faint to be found hardly moves the power of 17 blocks, and one that moves it much stays
// far above every threshold.
INLINED void gains_by_block(const float *powers, const Measures *measures, Gains *gains) {
    float sums[BLOCKS + 2 * REACH], counts[BLOCKS + 2 * REACH], factors[BLOCKS];
    for (size_t i = 0; i < BLOCKS + 2 * REACH; i++) {
        float sum = 0, count = 0;
#pragma GCC unroll 8
        for (size_t step = 0; step < REACH; step++) {
            float power = powers[i + step];
            sum += MAX(power, 0.0F);
            count += power >= 0 ? 1.0F : 0.0F;
        }
        sums[i] = sum;
        counts[i] = count;
    }
    float wanted = measures->share * measures->excess;
    for (size_t i = 0; i < BLOCKS; i++) {
        float level = level_between(sums[i], counts[i], MAX(powers[REACH + i], 0), sums[REACH + i + 1],
                                    counts[REACH + i + 1]);
        factors[i] = sqrtf(wanted / MAX(level, SILENCE));
    }
    for (size_t i = 0; i < BLOCKS; i++) gains->real[i % BLOCKS_A_HOP][i / BLOCKS_A_HOP] = factors[i];
    gains->noise_power = 1;
    for (size_t lane = 0; lane < BATCH; lane++) gains->artificial[lane] = 1;
}

// Adds the two, and gives each lane's samples a row of their own.
INLINED void mix(const Gains *gains, ConditioningRoom *room, Batch *powers) {
    const Points *hops = room->channeliser.hops, *noise = room->channeliser.noise;
    Batch sum = {0};
    for (size_t first = 0; first < HOP; first += BATCH / 2) {
        Batch parts[BATCH], real = gains->real[first / BLOCK], power = {0};
#pragma GCC unroll 4
        for (size_t i = 0; i < BATCH / 2; i++) {
            parts[2 * i] = hops[first + i].re * real + noise[first + i].re * gains->artificial;
            parts[2 * i + 1] = hops[first + i].im * real + noise[first + i].im * gains->artificial;
            power += parts[2 * i] * parts[2 * i] + parts[2 * i + 1] * parts[2 * i + 1];
        }
        sum += power;
        batch_transpose(parts);
#pragma GCC unroll 8
        for (size_t lane = 0; lane < BATCH; lane++) *(Batch *)&room->samples[lane][first] = parts[lane];
    }
    *powers = sum / HOP;
}

static bool is_blanked(const HopBatch *batch, size_t block) {
    return batch->blocks[block] >= (batch->treatment == LEAVE_FOR_TRACKS ? BLOCK_LOST : BLOCK_TAPERED);
}

// Bytes have room to spare, so their scale is held while it serves. Fewer bits are scaled hop by hop.
static void scale_quantiser(const HopBatch *batch, SubbandState *state, float powers[BATCH]) {
    if (batch->bits < 8) return;
    float most = 0;
    for (size_t lane = batch->number == 0; lane < batch->spectra; lane++) most = MAX(most, powers[lane]);
    if (most > 0 &&
        (most > state->held_power * HELD_POWER_SLACK || most < state->held_power / HELD_POWER_SLACK))
        state->held_power = most;
    for (size_t lane = 0; lane < BATCH; lane++) powers[lane] = state->held_power;
}

static void quantise(const HopBatch *batch, SubbandState *state, const Gains *gains, float powers[BATCH],
                     uint64_t seed, ConditioningRoom *room) {
    Sample *samples = room->samples[0];
    float fill = batch->treatment == LEAVE_FOR_TRACKS ? 0 : gains->noise_power;
    for (size_t i = 0; i < batch->spectra * BLOCKS_A_HOP; i++)
        if (is_blanked(batch, i)) powers[i / BLOCKS_A_HOP] += fill / BLOCKS_A_HOP;
    scale_quantiser(batch, state, powers);
    // Where the noise is less than a step, a bright line would get harmonics. Dither keeps them away.
    float step = sqrtf(state->held_power / 2) / BYTE_STEPS;
    if (gains->noise_power < step * step / 2) add_white_noise(samples, batch->spectra * HOP, step / 2, ~seed);
    for (size_t i = 0; i < batch->spectra * BLOCKS_A_HOP; i++) {
        if (!is_blanked(batch, i)) continue;
        memset(samples + i * BLOCK, 0, BLOCK * sizeof *samples);
        if (fill > 0)
            add_white_noise(samples + i * BLOCK, BLOCK, sqrtf(fill / 2),
                            random_at(seed, SUBBAND_BINS * BATCH + i));
    }
    for (size_t lane = 0; lane < batch->spectra; lane++)
        samples_quantise(room->samples[lane], HOP, sqrt(powers[lane] / 2.0), batch->bits,
                         room->packed + lane * HOP * batch->bits / 4);
}

// The real noise has a say in it, so that two recordings never share their artificial noise.
static uint64_t seed_for(const HopBatch *batch, const SubbandState *state, float level) {
    int exponent;
    return random_at(random_at(state->seed, batch->number), (uint64_t)(frexpf(level, &exponent) * 0x1p24F));
}

void make_margin_noise(HopBatch *batch, const bool passes[SUBBAND_BINS], ConditioningRoom *room) {
    for (size_t k = 0; k < SUBBAND_BINS; k++) batch->margin_powers[k] = passes[k] ? 0 : 1;
    channeliser_make_noise(batch->channeliser, batch->margin_powers, random_at(1, batch->number),
                           &room->channeliser);
    memcpy(batch->margin_noise, room->channeliser.noise, sizeof batch->margin_noise);
}

INLINED void make_noise(const HopBatch *batch, uint64_t seed, ConditioningRoom *room) {
    int32_t differences = 0;
    for (size_t k = 0; k < SUBBAND_BINS; k++) differences += room->artificial[k] != batch->margin_powers[k];
    if (differences)
        channeliser_make_noise(batch->channeliser, room->artificial, seed, &room->channeliser);
    else
        channeliser_reuse_noise(batch->margin_noise, seed, &room->channeliser);
}

ALSO_FOR_AVX2 void condition_batch(const HopBatch *batch, SubbandState *state,
                                   const Points *const hops[BATCH + 1], ConditioningRoom *room) {
    Measures measures = {.usable = usable_spectra(batch)};
    channeliser_analyse(batch->channeliser, hops, &room->channeliser);
    noise_shape_update(&state->shape, room->channeliser.spectra, measures.usable);
    choose_weights(batch, state, room);
    measure(room, state, &measures);
    note_levels(state, &measures);
    uint64_t seed = seed_for(batch, state, measures.levels[0]);
    channeliser_synthesise(batch->channeliser, room->gains, state->tail, &room->channeliser);
    make_noise(batch, seed, room);

    // A narrow band has too few independent samples for its level to be told block by block.
    Gains gains;
    float block_powers[BLOCKS + 3 * REACH] = {0}, powers[BATCH];
    measure_blocks(batch, state, room->channeliser.hops, block_powers);
    gains_by_hop(batch, state, &measures, &gains);
    if (batch->treatment == FLATTEN_AND_LEVEL && measures.share >= 0.25F && measures.excess <= MOST_EXCESS)
        gains_by_block(block_powers, &measures, &gains);
    state->last_level = measures.levels[BATCH - 1];
    for (size_t i = 0; i < BLOCKS; i++)
        if (is_blanked(batch, i)) gains.real[i % BLOCKS_A_HOP][i / BLOCKS_A_HOP] = 0;
    mix(&gains, room, (Batch *)powers);
    quantise(batch, state, &gains, powers, seed, room);
}
