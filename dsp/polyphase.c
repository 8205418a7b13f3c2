#include "dsp/polyphase.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dsp/lanes.h"
#include "dsp/tapers.h"

enum { TAPS = 8 }; // for each channel; aliases are then 110 dB down

struct Polyphase {
    size_t channels;
    size_t row;       // floats in one of the TAPS rows of the filter, padded to whole vectors
    float *filter;    // each tap twice, for the two parts of a sample
    Sample *input;    // as much as one step looks at
    bool input_began; // so that all but a step's worth is there already
    BatchFft *fft;
    Points *sums;
};

// Channels are sampled every half a turn of the commutator.
static size_t step_length(size_t channels) {
    return BATCH * channels / 2;
}

size_t polyphase_delay(size_t channels) {
    return channels > 1 ? TAPS * channels / 2 : 0;
}

uint64_t polyphase_input_for(size_t channels, uint64_t steps) {
    return 2 * polyphase_delay(channels) + steps * step_length(channels);
}

static bool design_filter(Polyphase *bank, Error *error) {
    size_t channels = bank->channels;
    float *taps = allocate(TAPS * channels, sizeof *taps, error);
    if (!taps) return false;
    low_pass_taps(taps, TAPS * channels, 1.0 / (double)channels);
    for (size_t tap = 0; tap < TAPS; tap++)
        for (size_t i = 0; i < 2 * channels; i++)
            bank->filter[tap * bank->row + i] = taps[tap * channels + i / 2];
    free(taps);
    return true;
}

Polyphase *polyphase_create(size_t channels, Error *error) {
    Polyphase *bank = allocate(1, sizeof *bank, error);
    if (!bank) return NULL;
    bank->channels = channels;
    bank->row = (2 * channels + BATCH - 1) / BATCH * BATCH;
    bank->filter = allocate_aligned(TAPS * bank->row, sizeof(float), error);
    bank->input = allocate_aligned(polyphase_input_for(channels, 1) + BATCH, sizeof(Sample), error);
    bank->sums = allocate_aligned(bank->row / 2, sizeof(Points), error);
    bank->fft = batch_fft_create(channels, error);
    if (bank->filter && bank->input && bank->sums && bank->fft && design_filter(bank, error)) return bank;
    polyphase_destroy(bank);
    return NULL;
}

void polyphase_destroy(Polyphase *bank) {
    if (!bank) return;
    free(bank->filter);
    free(bank->input);
    free(bank->sums);
    batch_fft_destroy(bank->fft);
    free(bank);
}

Sample *polyphase_intake(Polyphase *bank, size_t *count) {
    size_t kept = bank->input_began ? polyphase_input_for(bank->channels, 0) : 0;
    memmove(bank->input, bank->input + step_length(bank->channels), kept * sizeof(Sample));
    bank->input_began = true;
    *count = polyphase_input_for(bank->channels, 1) - kept;
    return bank->input + kept;
}

// Filters the input at BATCH moments, folded onto one turn of the commutator. Each moment gets a lane.
ALSO_FOR_AVX2 static void fold_input(Polyphase *bank) {
    const size_t channels = bank->channels, row = bank->row;
    const float *filter = bank->filter, *input = &bank->input->re;
    for (size_t column = 0; column < row; column += BATCH) {
        Batch sums[BATCH] = {0};
#pragma GCC unroll 8
        for (size_t tap = 0; tap < TAPS; tap++) {
            Batch weights = *(const Batch *)&filter[tap * row + column];
#pragma GCC unroll 8
            for (size_t moment = 0; moment < BATCH; moment++)
                sums[moment] += weights * *(const Batch *)&input[(2 * tap + moment) * channels + column];
        }
        batch_transpose(sums);
#pragma GCC unroll 4
        for (size_t i = 0; i < BATCH / 2; i++) {
            bank->sums[column / 2 + i].re = sums[2 * i];
            bank->sums[column / 2 + i].im = sums[2 * i + 1];
        }
    }
}

// A lone channel needs no filter: zeros between the samples double the rate, and the next stage drops the
// image.
static const Points *double_rate(Polyphase *bank) {
    for (size_t i = 0; i < BATCH / 2; i++) {
        bank->sums->re[2 * i] = 2 * bank->input[i].re;
        bank->sums->im[2 * i] = 2 * bank->input[i].im;
    }
    return bank->sums;
}

ALSO_FOR_AVX2 const Points *polyphase_step(Polyphase *bank) {
    if (bank->channels == 1) return double_rate(bank);
    fold_input(bank);
    batch_fft_transform(bank->fft, bank->sums);
    // Every other moment began half a turn on, which is half a cycle of an odd channel.
    const Batch signs = {1, -1, 1, -1, 1, -1, 1, -1};
    const uint32_t *places = batch_fft_places(bank->fft);
    for (size_t k = 1; k < bank->channels; k += 2) {
        bank->sums[places[k]].re *= signs;
        bank->sums[places[k]].im *= signs;
    }
    return bank->sums;
}

size_t polyphase_place(const Polyphase *bank, size_t channel) {
    return batch_fft_places(bank->fft)[channel];
}
