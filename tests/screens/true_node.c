#include "tests/screens/true_node.h"

#include <stdlib.h>

#include "base/memory.h"
#include "dsp/statistics.h"

static void make_true_cells(Trial *trial) {
    const uint64_t length = trial->length, first = SPECTRUM * length;
    const Sample *samples = trial->prepared.samples + first;
    const double scale = 1 / sqrt(mean_power(samples, length) * (double)length);
    for (uint64_t n = 0; n < length; n++) {
        const Phasor turn = phasor(trial->chirp * (first + n) * (first + n));
        trial->re[n] = (samples[n].re * turn.re - samples[n].im * turn.im) * scale;
        trial->im[n] = (samples[n].re * turn.im + samples[n].im * turn.re) * scale;
        trial->re[length + n] = trial->im[length + n] = 0;
    }
    fft_transform(trial->fft, 2 * length, trial->re, trial->im);
}

static void make_true_sums(Trial *trial, size_t odd) {
    const size_t length = trial->length;
    double *re = trial->sums[2 * odd], *im = trial->sums[2 * odd + 1];
    for (size_t bin = 0, cell = odd; bin < length; bin++, cell += 2) {
        re[bin] = trial->re[cell] * trial->re[cell] + trial->im[cell] * trial->im[cell] - 1;
        im[bin] = re[length + bin] = im[length + bin] = 0;
    }
    fft_transform(trial->fft, 2 * length, re, im);
    for (size_t delay = 0; delay < length / 2; delay++) {
        const Phasor turn = phasor((UINT64_C(1) << 62) / length * delay);
        const double scale = sqrt(2 / (double)length), cosine = re[delay] * turn.re - im[delay] * turn.im;
        im[delay] = (re[delay] * turn.im + im[delay] * turn.re) * scale;
        re[delay] = cosine * scale;
    }
}

void trial_open(Trial *trial, int log_length, bool autocorrelations) {
    const uint32_t length = 1U << log_length;
    Error error;
    *trial = (Trial){length, .header = {.sample_count = 2 * length},
                     .chirp = turn_from(37.3 / length / length), .fft = fft_create(2 * length, &error)};
    trial->prepared = (Prepared){.header = &trial->header,
                                 .plan = {.longest_length = length},
                                 .samples = allocate(2 * length, sizeof(Sample), &error)};
    trial->prepared.plan.lengths[log_length] =
        (LengthPlan){.length = length, .pair_count = 1, .autocorrelations = autocorrelations};
    trial->re = allocate((size_t)12 * length, sizeof(double), &error);
    trial->im = trial->re + 2 * length;
    for (size_t i = 0; i < 4; i++) trial->sums[i] = trial->im + 2 * length * (i + 1);
}

void trial_close(Trial *trial) {
    fft_destroy(trial->fft);
    free(trial->prepared.samples), free(trial->re);
}

void trial_solve(Trial *trial) {
    trial->prepared.sample_power = mean_power(trial->prepared.samples, trial->header.sample_count);
    make_true_cells(trial);
    if (trial->prepared.plan.lengths[__builtin_ctz(trial->length)].autocorrelations)
        make_true_sums(trial, 0), make_true_sums(trial, 1);
}

void keep_one_bit(Trial *trial) {
    for (Sample *at = trial->prepared.samples; at < trial->prepared.samples + trial->header.sample_count;
         at++)
        *at = (Sample){copysignf(1, at->re), copysignf(1, at->im)};
}

static void add_tone(Trial *trial, double bin, double power) {
    const double amplitude = sqrt(power / trial->length);
    for (uint64_t n = 0; n < trial->header.sample_count; n++) {
        const Phasor tone = phasor(-turn_from(bin / trial->length) * n - trial->chirp * n * n);
        trial->prepared.samples[n].re += (float)(amplitude * tone.re);
        trial->prepared.samples[n].im += (float)(amplitude * tone.im);
    }
}

static void with_tone(Trial *trial, double strength) {
    add_tone(trial, 1000.25, 5 * strength);
}

static void with_comb(Trial *trial, double strength) {
    for (int tooth = 0; tooth < 16; tooth++) add_tone(trial, tooth * (trial->length / 16.0), strength / 4);
}

static void with_band(Trial *trial, double strength) {
    Sample *samples = trial->prepared.samples;
    const float memory = (float)(1 - 1 / strength);
    for (size_t n = 1; n < trial->header.sample_count; n++)
        samples[n].re += memory * samples[n - 1].re, samples[n].im += memory * samples[n - 1].im;
}

static void with_burst(Trial *trial, double strength) {
    Sample *samples = trial->prepared.samples + SPECTRUM * trial->length + trial->length / 3;
    for (size_t n = 0; n < 50; n++) samples[n].re *= (float)strength, samples[n].im *= (float)strength;
}

static void with_echo(Trial *trial, double strength) {
    Sample *samples = trial->prepared.samples;
    const size_t lag = trial->length / 8 - 3;
    const float share = (float)(2 * strength / sqrt(trial->length));
    for (size_t n = trial->header.sample_count - 1; n >= lag; n--) {
        const Phasor turn = phasor(trial->chirp * ((n - lag) * (n - lag) - n * n));
        const Sample earlier = samples[n - lag];
        samples[n].re += share * (float)(earlier.re * turn.re - earlier.im * turn.im);
        samples[n].im += share * (float)(earlier.re * turn.im + earlier.im * turn.re);
    }
}

void interfere(Trial *trial, size_t kind, double strength) {
    void (*const kinds[INTERFERENCE_KINDS])(Trial *, double) = {with_tone, with_comb, with_band, with_burst,
                                                                with_echo};
    kinds[kind](trial, strength);
}
