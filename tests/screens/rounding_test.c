// The CPU's coarse rates in 16 bits, held against double precision: whatever the kernels do not refuse is
// within the error that the bounds allow for.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "client/cpu/levels.h"
#include "client/cpu/schedule.h"
#include "dsp/fft.h"
#include "dsp/statistics.h"
#include "tests/unit.h"
#include "workunits/synth.h"

// The second of two spectra, so that the chirp has moved on.
enum { SPECTRUM = 1 };

typedef struct {
    uint32_t length;
    Header header;
    Prepared prepared;
    Turn chirp;
    Fft *fft;
    double *re, *im; // 2 * length cells, whose mean power is 1
    double *sums[4]; // laid out as the planes are, by delay
} Trial;

typedef struct {
    double worst, energy, count;
} Errors;

static void note(Errors *errors, double error) {
    *errors = (Errors){fmax(errors->worst, fabs(error)), errors->energy + error * error, errors->count + 1};
}

static double rms(Errors errors) {
    return sqrt(errors.energy / fmax(errors.count, 1));
}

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
        const Phasor turn = phasor(half_a_bin(2 * length) * delay);
        const double scale = sqrt(2 / (double)length), cosine = re[delay] * turn.re - im[delay] * turn.im;
        im[delay] = (re[delay] * turn.im + im[delay] * turn.re) * scale;
        re[delay] = cosine * scale;
    }
}

static Errors cell_errors(const Trial *trial, const Kernels *kernels, const PackedCell *cells) {
    Errors errors = {0};
    for (uint32_t cell = 0; cell < 2 * trial->length; cell++) {
        const PackedCell packed = cells[twin_slot(cell, trial->length, kernels->lanes)];
        note(&errors, hypot((double)(int16_t)packed / CELL_UNIT - trial->re[cell],
                            (double)(int16_t)(packed >> 16) / CELL_UNIT - trial->im[cell]));
    }
    return errors;
}

static void note_sums(const Trial *trial, const uint32_t *plane, const double *sums, Errors *errors) {
    const size_t quarter = trial->length / 4;
    for (size_t delay = 1; delay < 2 * quarter; delay++) {
        const uint32_t half = delay < quarter ? plane[delay] : plane[(2 * quarter - delay) % quarter] >> 16;
        note(errors, (double)(int16_t)half / LAG_UNIT - sums[delay]);
    }
}

typedef struct {
    Errors cells, sums; // with a count of 0 if they were refused
} Outcome;

static Outcome try_level(const Trial *trial, const Kernels *kernels) {
    const size_t length = trial->length, plane = plane_words(length);
    Tables tables;
    Error error;
    assert_true(tables_create(&trial->prepared, kernels->lanes, &tables, &error));
    Sample *work = allocate_aligned(length + CHIRP_TABLE_SAMPLES, sizeof(Sample), &error);
    uint32_t *cells = allocate_aligned(3 * length + 2 * plane, sizeof *cells, &error);
    uint32_t *packed = cells + 2 * length, *planes = packed + length;
    Transform transform = {&tables, length, trial->chirp, 1, work + length, work, cells, .packed = packed};
    transform.cell_gain = kernels->pack_samples(&tables, length, SPECTRUM, packed);
    kernels->prepare_transform(&transform);

    Outcome outcome = {0};
    const Summary summary = transform.cell_gain <= 1 ? kernels->transform_twins(&transform, SPECTRUM)
                                                     : (Summary){.top = INFINITY};
    if (summary.top < BRIGHTEST_CELL) {
        // The judge takes twice this for a fault.
        assert_true(fabs(summary.sum / 2 / (double)length - 1) < 0.005);
        outcome.cells = cell_errors(trial, kernels, cells);
        for (size_t odd = 0; odd < 2 && tables.delay_roots && kernels->sum_lags(&transform, odd, planes);
             odd++) {
            note_sums(trial, planes, trial->sums[2 * odd], &outcome.sums);
            note_sums(trial, planes + plane, trial->sums[2 * odd + 1], &outcome.sums);
        }
    }
    free(work), free(cells);
    tables_free(&tables);
    return outcome;
}

// The errors are noise, so their rms says more about other samples than the worst does.
static Outcome check_level(const Trial *trial, const Kernels *kernels) {
    const Outcome outcome = try_level(trial, kernels);
    assert_true(outcome.cells.worst < TWIN_CELL_ERROR && 5 * rms(outcome.cells) < TWIN_CELL_ERROR);
    assert_true(outcome.sums.worst < TWIN_SUM_ERROR && 7 * rms(outcome.sums) < TWIN_SUM_ERROR);
    return outcome;
}

static void trial_open(Trial *trial, int log_length, bool autocorrelations) {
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

static void trial_close(Trial *trial) {
    fft_destroy(trial->fft);
    free(trial->prepared.samples), free(trial->re);
}

static void make_truth(Trial *trial) {
    trial->prepared.sample_power = mean_power(trial->prepared.samples, trial->header.sample_count);
    make_true_cells(trial);
    if (trial->prepared.plan.lengths[__builtin_ctz(trial->length)].autocorrelations)
        make_true_sums(trial, 0), make_true_sums(trial, 1);
}

// Samples of one bit, all but at rest, give the roundest numbers and so the likeliest bias.
static void make_round(Trial *trial) {
    trial->chirp = turn_from(LEAST_NODE_DRIFT / 2.0 / trial->length / trial->length);
    for (Sample *at = trial->prepared.samples; at < trial->prepared.samples + trial->header.sample_count;
         at++)
        *at = (Sample){copysignf(1, at->re), copysignf(1, at->im)};
}

static void test_noise_is_held_at_every_length(void **state) {
    (void)state;
    for (uint32_t length = SHORTEST_ENVELOPE; length <= LONGEST_ENVELOPE; length *= 2) {
        const bool lags = length >= SHORTEST_SHARED_AUTOCORRELATION && length <= LONGEST_LAGS;
        Trial trial;
        trial_open(&trial, __builtin_ctz(length), lags);
        synth_noise(&trial.header, length, trial.prepared.samples);
        if (__builtin_ctz(length) % 3 != 1) make_round(&trial);
        make_truth(&trial);
        for (size_t i = 0; usable_level(i); i++) {
            const Outcome outcome = check_level(&trial, usable_level(i));
            print_message("%7u %-8s worst and rms errors: cells %.4f %.4f, sums %.4f %.4f\n", length,
                          usable_level(i)->name, outcome.cells.worst, rms(outcome.cells), outcome.sums.worst,
                          rms(outcome.sums));
            assert_true(outcome.cells.count > 0 && (outcome.sums.count > 0) == lags);
        }
        trial_close(&trial);
    }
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

// Each kind grows from harmless until 16 bits cannot hold it.
static void test_interference_is_held_or_refused(void **state) {
    (void)state;
    enum { STEPS = 16 };
    void (*const kinds[])(Trial *, double) = {with_tone, with_comb, with_band, with_burst, with_echo};
    Trial trial;
    trial_open(&trial, __builtin_ctz(SHORTEST_SHARED_AUTOCORRELATION), true);
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
        for (int step = 0; step <= STEPS; step++) {
            synth_noise(&trial.header, step, trial.prepared.samples);
            kinds[kind](&trial, pow(1.4, step));
            make_truth(&trial);
            for (size_t i = 0; usable_level(i); i++) {
                const Outcome outcome = check_level(&trial, usable_level(i));
                if (step % STEPS == 0) assert_int_equal(outcome.sums.count > 0, step == 0);
            }
        }
    trial_close(&trial);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_noise_is_held_at_every_length),
        cmocka_unit_test(test_interference_is_held_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
