// The CPU's coarse rates in 16 bits, held against double precision: whatever the kernels do not refuse is
// within the error that the bounds allow for.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "client/cpu/levels.h"
#include "client/cpu/schedule.h"
#include "tests/screens/true_node.h"
#include "tests/unit.h"
#include "workunits/synth.h"

static Errors cell_errors(const Trial *trial, const Kernels *kernels, const PackedCell *cells) {
    Errors errors = {0};
    for (uint32_t cell = 0; cell < 2 * trial->length; cell++) {
        const PackedCell packed = cells[twin_slot(cell, trial->length, kernels->lanes)];
        note_error(&errors, hypot((double)(int16_t)packed / CELL_UNIT - trial->re[cell],
                                  (double)(int16_t)(packed >> 16) / CELL_UNIT - trial->im[cell]));
    }
    return errors;
}

static void note_sums(const Trial *trial, const uint32_t *plane, const double *sums, Errors *errors) {
    const size_t quarter = trial->length / 4;
    for (size_t delay = 1; delay < 2 * quarter; delay++) {
        const uint32_t half =
            delay < quarter ? plane[delay] : plane[(2 * quarter - delay) & (quarter - 1)] >> 16;
        note_error(errors, (double)(int16_t)half / LAG_UNIT - sums[delay]);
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

// Samples of one bit, all but at rest, give the roundest numbers and so the likeliest bias.
static void make_round(Trial *trial) {
    trial->chirp = turn_from(LEAST_NODE_DRIFT / 2.0 / trial->length / trial->length);
    keep_one_bit(trial);
}

static void test_noise_is_held_at_every_length(void **state) {
    (void)state;
    for (uint32_t length = SHORTEST_ENVELOPE; length <= LONGEST_ENVELOPE; length *= 2) {
        const bool lags = length >= SHORTEST_SHARED_AUTOCORRELATION && length <= LONGEST_LAGS;
        Trial trial;
        trial_open(&trial, __builtin_ctz(length), lags);
        synth_noise(&trial.header, length, trial.prepared.samples);
        if (__builtin_ctz(length) % 3 != 1) make_round(&trial);
        trial_solve(&trial);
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

// Each kind grows from harmless until 16 bits cannot hold it.
static void test_interference_is_held_or_refused(void **state) {
    (void)state;
    enum { STEPS = 16 };
    Trial trial;
    trial_open(&trial, __builtin_ctz(SHORTEST_SHARED_AUTOCORRELATION), true);
    for (size_t kind = 0; kind < INTERFERENCE_KINDS; kind++)
        for (int step = 0; step <= STEPS; step++) {
            synth_noise(&trial.header, step, trial.prepared.samples);
            interfere(&trial, kind, pow(1.4, step));
            trial_solve(&trial);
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
