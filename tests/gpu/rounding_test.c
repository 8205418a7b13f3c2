// The shared transforms in half precision, held against double precision: their rounding is within what the
// bounds allow for.
#include <complex.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dsp/statistics.h"
#include "gpu/cuda/cuda_device.h"
#include "gpu/fused_lengths.h"
#include "gpu/resident.h"
#include "tests/screens/true_node.h"
#include "tests/unit.h"
#include "workunits/synth.h"

// A rate at the edge of a group sees about a sixth of a tone that its node has in one cell.
static const double BRIGHTEST_CELL = 6 * BRIGHTEST_CLEARED;

// Only the first lane is used.
typedef struct {
    uint16_t re[2], im[2];
} Point;

static double from_half(uint16_t bits) {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    return (bits >> 15 ? -1 : 1) * (exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24));
}

static uint16_t to_half(double value) {
    const int exponent = ilogb(fmax(fabs(value), 0x1p-14));
    return (uint16_t)((value < 0) << 15 |
                      (((exponent + 14) << 10) + lrint(ldexp(fabs(value), 10 - exponent))));
}

static double complex value_of(Point point) {
    return CMPLX(from_half(point.re[0]), from_half(point.im[0]));
}

typedef struct {
    Resident resident;
    Queue *queue;
    DeviceBuffer memory; // for the points and the work
    Point *points;
} Card;

// Of the trial's samples, or else of the points.
static void transform(Card *card, const Trial *trial, bool of_samples) {
    const unsigned log_length = __builtin_ctz(trial->length) + 1;
    const size_t bytes = sizeof(Point) << log_length;
    Error error;
    assert_true(resident_load(&card->resident, &trial->prepared, card->queue, &error));
    queue_upload(card->queue, card->memory.start, card->points, bytes);
    queue_transform(card->queue,
                    (Transforms){log_length, log_length, 1, .in_half = true, .points = card->memory.start,
                                 .work = address_plus(card->memory.start, bytes),
                                 .samples = of_samples ? card->resident.samples.start : (DeviceAddress){0},
                                 .half_tables = card->resident.half_tables.start, .first_chirp = trial->chirp,
                                 .first_spectrum = SPECTRUM});
    assert_true(queue_download(card->queue, card->points, card->memory.start, bytes, &error));
}

static double power_of(double complex z) {
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

static Errors cell_errors(Card *card, const Trial *trial) {
    const size_t length = trial->length;
    const double mean =
        mean_power(trial->prepared.samples + SPECTRUM * length, length) / trial->prepared.sample_power;
    const double unit = sqrt(half_unit(__builtin_ctz(trial->length)) / mean);
    Errors errors = {0};
    transform(card, trial, true);
    for (size_t cell = 0; cell < 2 * length; cell++)
        note_error(&errors,
                   cabs(value_of(card->points[cell]) * unit - CMPLX(trial->re[cell], trial->im[cell])));
    return errors;
}

// From the cells in hand. They are scaled to their own mean, since a gain that all share is the same at every
// rate.
static Errors sum_errors(Card *card, const Trial *trial) {
    const size_t length = trial->length;
    Point *points = card->points;
    double mean = 0;
    for (size_t cell = 0; cell < 2 * length; cell++)
        mean += power_of(value_of(points[cell])) / 2 / (double)length;
    for (size_t bin = 0; bin < length; bin++)
        points[bin] = (Point){{to_half((power_of(value_of(points[2 * bin])) / mean - 1) * LAG_SCALE)},
                              {to_half((power_of(value_of(points[2 * bin + 1])) / mean - 1) * LAG_SCALE)}};
    transform(card, trial, false);

    Errors errors = {0};
    for (size_t delay = 1; delay < length / 2; delay++) {
        const double complex ahead = value_of(points[delay]),
                             behind = conj(value_of(points[2 * length - delay]));
        const double complex turn =
            cexp(I * M_PI * (double)delay / 2 / (double)length) / LAG_SCALE / sqrt(2.0 * (double)length);
        const double complex sums[2] = {(ahead + behind) * turn, (ahead - behind) * turn / I};
        for (size_t odd = 0; odd < 2; odd++) {
            note_error(&errors, creal(sums[odd]) - trial->sums[2 * odd][delay]);
            note_error(&errors, cimag(sums[odd]) - trial->sums[2 * odd + 1][delay]);
        }
    }
    return errors;
}

static double brightest_cell(const Trial *trial) {
    double top = 0;
    for (size_t cell = 0; cell < (size_t)2 * trial->length; cell++)
        top = fmax(top, power_of(CMPLX(trial->re[cell], trial->im[cell])));
    return top;
}

static bool has_bright_lag(const Trial *trial) {
    for (size_t delay = 1; delay < trial->length / 2; delay++)
        if (hypot(trial->sums[0][delay], trial->sums[1][delay]) > BRIGHTEST_LAG) return true;
    return false;
}

// Returns whether anything could be cleared, and so was checked.
static bool check(Card *card, Trial *trial, const char *name) {
    trial_solve(trial);
    if (brightest_cell(trial) > BRIGHTEST_CELL) return false;
    const bool lags = trial->length == 1 << LOG_LONGEST_IN_PASSES && !has_bright_lag(trial);
    const Errors cells = cell_errors(card, trial), sums = lags ? sum_errors(card, trial) : (Errors){0};
    print_message("%6u %-12s worst and rms errors: cells %.4f %.4f, sums %.4f %.4f\n", trial->length, name,
                  cells.worst, rms(cells), sums.worst, rms(sums));
    assert_true(cells.worst < HALF_CELL_ERROR && sums.worst < HALF_LAG_ERROR);
    return true;
}

static void check_length(Card *card, int log_length) {
    Trial trial;
    trial_open(&trial, log_length, log_length == LOG_LONGEST_IN_PASSES);
    for (size_t kind = 0; kind < INTERFERENCE_KINDS; kind++)
        for (int step = 0; step < 7; step++) {
            synth_noise(&trial.header, step, trial.prepared.samples);
            interfere(&trial, kind, 1 << step);
            assert_true(check(card, &trial, "interference") || step > 0);
        }
    synth_noise(&trial.header, 1, trial.prepared.samples);
    keep_one_bit(&trial);
    trial.chirp = 0;
    assert_true(check(card, &trial, "one bit"));
    trial_close(&trial);
}

static void test_rounding_is_within_its_allowance(void **state) {
    (void)state;
    enum { MOST_POINTS = 2 << LOG_LONGEST_IN_PASSES };
    Error error;
    if (cuda_device_count(&error) == 0) {
        print_message("%s\n", error.message);
        skip();
    }
    CudaDevice *cuda = cuda_device_open(&(CudaOptions){0}, &error);
    assert_non_null(cuda);
    Device *device = &cuda->device;
    Card card = {{.device = device},
                 queue_open(device, &error),
                 .points = allocate(MOST_POINTS, sizeof(Point), &error)};
    assert_true(card.queue && buffer_reserve(device, &card.memory, 2 * sizeof(Point) * MOST_POINTS, &error));
    for (int log_length = LOG_SHORTEST_SHARED_IN_HALF; log_length <= LOG_LONGEST_IN_PASSES; log_length++)
        check_length(&card, log_length);
    free(card.points);
    buffer_release(device, &card.memory);
    resident_release(&card.resident);
    queue_close(card.queue);
    device->methods->close(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_rounding_is_within_its_allowance)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
