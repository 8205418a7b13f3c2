#include <complex.h>
#include <math.h>

#include "dsp/batch_fft.h"
#include "dsp/random.h"
#include "tests/unit.h"

enum { LONGEST = 7680 };

static double complex input_at(size_t lane, size_t i) {
    uint64_t bits = random_at(lane, i);
    return (int8_t)bits + I * (int8_t)(bits >> 8);
}

static void check_against_the_sum(size_t length) {
    static Points points[LONGEST];
    for (size_t i = 0; i < length; i++)
        for (size_t lane = 0; lane < BATCH; lane++) {
            points[i].re[lane] = (float)creal(input_at(lane, i));
            points[i].im[lane] = (float)cimag(input_at(lane, i));
        }
    Error error;
    BatchFft *fft = batch_fft_create(length, &error);
    batch_fft_transform(fft, points);
    for (size_t bin = 0; bin < length; bin += 1 + length / 500 * 7) {
        size_t lane = bin % BATCH;
        double complex sum = 0;
        for (size_t i = 0; i < length; i++)
            sum += input_at(lane, i) * cexp(-2 * M_PI * I * (double)(i * bin % length) / (double)length);
        const Points *got = &points[batch_fft_places(fft)[bin]];
        assert_true(cabs(got->re[lane] + I * got->im[lane] - sum) < 1e-4 * sqrt((double)length));
    }
    batch_fft_destroy(fft);
}

static void every_length_gives_the_fourier_sum(void **state) {
    (void)state;
    size_t served = 0;
    for (size_t length = 1; length <= 300; length++)
        if (batch_fft_serves(length)) check_against_the_sum(length), served++;
    assert_int_equal(served, 55);
    check_against_the_sum(4096);
    check_against_the_sum(LONGEST);
}

static void transposing_exchanges_rows_and_lanes(void **state) {
    (void)state;
    Batch rows[BATCH];
    for (int i = 0; i < BATCH * BATCH; i++) rows[i / BATCH][i % BATCH] = (float)i;
    batch_transpose(rows);
    for (int i = 0; i < BATCH * BATCH; i++) assert_int_equal(rows[i % BATCH][i / BATCH], i);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_gives_the_fourier_sum),
        cmocka_unit_test(transposing_exchanges_rows_and_lanes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
