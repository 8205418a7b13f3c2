#include "dsp/polyphase.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dsp/elementary.h"
#include "dsp/lanes.h"
#include "dsp/tapers.h"

struct Polyphase {
    PolyphaseDesign design;
    size_t taps;
    size_t row;      // floats in each tap's row of the filter, padded to whole vectors
    float *filter;   // in the order of use, with each weight twice, for the two parts of a sample
    Points *stagger; // or NULL
    BatchFft *fft;
};

static float *design_weights(PolyphaseDesign design, Error *error) {
    size_t length = polyphase_taps(design) * design.channels;
    float *weights = allocate(length, sizeof *weights, error);
    if (weights) low_pass_taps(weights, length, design.reach / (double)design.channels);
    return weights;
}

bool polyphase_gains(PolyphaseDesign design, double interval, size_t count, float *gains, Error *error) {
    if (design.channels > 16) design.channels = 16; // more make no difference
    float *weights = design_weights(design, error);
    size_t middle = polyphase_delay(design);
    for (size_t i = 0; weights && i < count; i++) {
        Phasor step = phasor(turn_from((double)i * interval / (double)design.channels)), at = step;
        double sum = middle ? weights[middle] : 1;
        for (size_t away = 1; away < middle; away++) {
            sum += 2 * weights[middle + away] * at.re;
            ROTATE(at.re, at.im, step.re, step.im);
        }
        gains[i] = (float)sum;
    }
    free(weights);
    return weights != NULL;
}

static bool design_filter(Polyphase *bank, Error *error) {
    size_t channels = bank->design.channels, taps = bank->taps;
    float *weights = design_weights(bank->design, error);
    if (!weights) return false;
    for (size_t tap = 0; tap < taps; tap++) {
        float sign = bank->design.is_staggered && tap % 2 ? -1 : 1;
        for (size_t i = 0; i < 2 * channels; i++)
            bank->filter[(i / BATCH * taps + tap) * BATCH + i % BATCH] =
                sign * weights[tap * channels + i / 2];
    }
    free(weights);
    return true;
}

// Staggering mixes the input down by half a spacing. Of that, whole turns of the commutator are signs in the
// filter, and this is the rest.
static bool design_stagger(Polyphase *bank, Error *error) {
    size_t channels = bank->design.channels;
    bank->stagger = allocate_aligned(channels, sizeof(Points), error);
    for (size_t i = 0; bank->stagger && i < channels; i++)
        for (int moment = 0; moment < BATCH; moment++) {
            Phasor by = phasor(
                turn_from(0.5 * (double)i / (double)channels + moment * (double)bank->design.quarters / 8));
            bank->stagger[i].re[moment] = (float)by.re;
            bank->stagger[i].im[moment] = (float)-by.im;
        }
    return bank->stagger != NULL;
}

Polyphase *polyphase_create(PolyphaseDesign design, Error *error) {
    Polyphase *bank = allocate(1, sizeof *bank, error);
    if (!bank) return NULL;
    bank->design = design;
    bank->taps = polyphase_taps(design);
    bank->row = (2 * design.channels + BATCH - 1) / BATCH * BATCH;
    bank->filter = allocate_aligned(bank->taps * bank->row, sizeof(float), error);
    bank->fft = batch_fft_create(design.channels, error);
    if (bank->filter && bank->fft && design_filter(bank, error) &&
        (!design.is_staggered || design_stagger(bank, error)))
        return bank;
    polyphase_destroy(bank);
    return NULL;
}

void polyphase_destroy(Polyphase *bank) {
    if (!bank) return;
    free(bank->filter);
    free(bank->stagger);
    batch_fft_destroy(bank->fft);
    free(bank);
}

// Filters the input at BATCH moments, folded onto one turn of the commutator. Each moment gets a lane.
ALSO_FOR_AVX2 static void fold_input(const Polyphase *bank, const float *input, Points *folded) {
    const size_t channels = bank->design.channels, taps = bank->taps, row = bank->row;
    const size_t stride = channels * bank->design.quarters / 2; // floats from one moment to the next
    const float *coming = input + 2 * polyphase_input_for(bank->design, 1);
    const float *filter = bank->filter;
    for (size_t column = 0; column < row; column += BATCH) {
        Batch sums[BATCH] = {0};
// The next step's input, which another thread has read. A line is two columns.
#pragma GCC unroll 3
        for (size_t line = 0; line < 3; line++)
            __builtin_prefetch(coming + 6 * column + 2 * BATCH * line, 0, 2);
        for (size_t tap = 0; tap < taps; tap++) {
            Batch weights = *(const Batch *)&filter[column * taps + tap * BATCH];
#pragma GCC unroll 8
            for (size_t moment = 0; moment < BATCH; moment++)
                sums[moment] +=
                    weights * *(const Batch *)&input[2 * tap * channels + moment * stride + column];
        }
        batch_transpose(sums);
#pragma GCC unroll 4
        for (size_t i = 0; i < BATCH / 2; i++) {
            folded[column / 2 + i].re = sums[2 * i];
            folded[column / 2 + i].im = sums[2 * i + 1];
        }
    }
}

// A lone channel needs no filter: zeros between the samples double the rate, and the next stage drops the
// image.
static void double_rate(const Sample *input, Points *channel) {
    *channel = (Points){0};
    for (size_t i = 0; i < BATCH / 2; i++) {
        channel->re[2 * i] = 2 * input[i].re;
        channel->im[2 * i] = 2 * input[i].im;
    }
}

ALSO_FOR_AVX2 void polyphase_step(const Polyphase *bank, const Sample *input, Points *channels) {
    size_t count = bank->design.channels;
    if (count == 1) {
        double_rate(input, channels);
        return;
    }
    fold_input(bank, &input->re, channels);
    for (size_t i = 0; bank->stagger && i < count; i++)
        ROTATE(channels[i].re, channels[i].im, bank->stagger[i].re, bank->stagger[i].im);
    batch_fft_transform(bank->fft, channels);
    // Each moment began some quarters of a turn on, which is k times as many quarter cycles of channel k.
    static const Points turns[] = {{{1, 1, 1, 1, 1, 1, 1, 1}, {0}},
                                   {{1, 0, -1, 0, 1, 0, -1, 0}, {0, -1, 0, 1, 0, -1, 0, 1}},
                                   {{1, -1, 1, -1, 1, -1, 1, -1}, {0}},
                                   {{1, 0, -1, 0, 1, 0, -1, 0}, {0, 1, 0, -1, 0, 1, 0, -1}}};
    const uint32_t *places = batch_fft_places(bank->fft);
    for (size_t k = 0; k < count; k++) {
        const Points *by = &turns[k * bank->design.quarters % 4];
        Points *channel = &channels[places[k]];
        ROTATE(channel->re, channel->im, by->re, by->im);
    }
}

size_t polyphase_place(const Polyphase *bank, size_t channel) {
    return batch_fft_places(bank->fft)[channel];
}
