// The FFT and de-chirping.
#include <complex.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dsp/dechirp.h"
#include "dsp/fft.h"
#include "tests/numbers.h"

enum { LONGEST = 1 << 15, LONGEST_SUMMED = 512 };

typedef struct {
    double re[LONGEST], im[LONGEST];
} Wave;

typedef struct {
    Fft *fft;
    Wave noise, a, b;
    Sample samples[LONGEST];
} Fixture;

static int open_fixture(void **state) {
    Error error;
    Fixture *f = *state = allocate(1, sizeof *f, &error);
    if (!f) return 1;
    Dice dice = {.seed = 4};
    for (size_t n = 0; n < LONGEST; n++) {
        f->samples[n].re = (float)(f->noise.re[n] = roll(&dice) - 0.5);
        f->samples[n].im = (float)(f->noise.im[n] = roll(&dice) - 0.5);
    }
    f->fft = fft_create(LONGEST, &error);
    return !f->fft;
}

static int close_fixture(void **state) {
    Fixture *f = *state;
    fft_destroy(f->fft);
    free(f);
    return 0;
}

static double complex point(const Wave *wave, size_t n) {
    return wave->re[n] + I * wave->im[n];
}

static double complex root(size_t k, size_t length) {
    return cexp(2 * M_PI * I * (double)(k % length) / (double)length);
}

static void transform_noise(Fixture *f, size_t length) {
    f->a = f->noise;
    fft_transform(f->fft, length, f->a.re, f->a.im);
}

static void test_fft_is_the_direct_sum_with_the_positive_exponent(void **state) {
    Fixture *f = *state;
    for (size_t length = 1; length <= LONGEST; length *= 2) {
        transform_noise(f, length);
        for (size_t k = 0; k < length; k += length <= LONGEST_SUMMED ? 1 : length / 5 + 1) {
            double complex sum = 0;
            for (size_t n = 0; n < length; n++) sum += point(&f->noise, n) * root(k * n, length);
            assert_near(cabs(point(&f->a, k) - sum), 0, 1e-11);
        }
    }
}

static void test_fft_keeps_power_and_can_be_undone(void **state) {
    Fixture *f = *state;
    for (size_t length = 2; length <= LONGEST; length *= 2) {
        transform_noise(f, length);
        double before = 0, after = 0;
        for (size_t n = 0; n < length; n++)
            before += pow(cabs(point(&f->noise, n)), 2), after += pow(cabs(point(&f->a, n)), 2);
        assert_close(after, before * length, 1e-13);
        fft_transform(f->fft, length, f->a.im, f->a.re);
        for (size_t n = 0; n < length; n++)
            assert_near(cabs(point(&f->a, n) / length - point(&f->noise, n)), 0, 1e-14);
    }
}

// Adding an impulse at sample 1 adds one turn of a phasor; delaying by a sample multiplies by it.
static void test_fft_is_linear_and_turns_a_delay_into_a_phase(void **state) {
    Fixture *f = *state;
    for (size_t length = 2; length <= LONGEST; length *= 2) {
        transform_noise(f, length);
        for (size_t n = 0; n < length; n++) {
            f->b.re[(n + 1) % length] = 3 * f->noise.re[n] + (n == 0);
            f->b.im[(n + 1) % length] = 3 * f->noise.im[n];
        }
        fft_transform(f->fft, length, f->b.re, f->b.im);
        for (size_t k = 0; k < length; k++)
            assert_near(cabs(point(&f->b, k) - (3 * point(&f->a, k) + 1) * root(k, length)), 0, 1e-11);
    }
}

static void test_fft_bits_do_not_depend_on_the_longest_length(void **state) {
    Fixture *f = *state;
    Error error;
    for (size_t length = 8; length < LONGEST; length *= 2) {
        Fft *snug = fft_create(length, &error);
        assert_non_null(snug);
        transform_noise(f, length);
        f->b = f->noise;
        fft_transform(snug, length, f->b.re, f->b.im);
        fft_destroy(snug);
        assert_memory_equal(&f->a, &f->b, sizeof(Wave));
    }
}

static void dechirp_all(const Sample *samples, Sweep sweep, Wave *wave) {
    for (size_t n = 0; n < LONGEST; n += DECHIRP_BLOCK)
        dechirp_block(samples, n, sweep, wave->re + n, wave->im + n);
}

static void test_dechirp_follows_the_quadratic_phase(void **state) {
    Fixture *f = *state;
    const uint64_t chirp = 1234567, tone = 987654321, turn = 1ULL << 32;
    dechirp_all(f->samples, (Sweep){chirp << 32, tone << 32}, &f->a);
    for (uint64_t n = 0; n < LONGEST; n++) {
        double complex expected =
            (f->samples[n].re + I * f->samples[n].im) * root(chirp * n * n + tone * n, turn);
        assert_near(cabs(point(&f->a, n) - expected), 0, 1e-10);
    }
}

static void test_dechirp_is_undone_by_the_opposite_rate(void **state) {
    Fixture *f = *state;
    static Sample chirped[LONGEST];
    dechirp_all(f->samples, (Sweep){turn_from(5.3e-7), 0}, &f->a);
    for (size_t n = 0; n < LONGEST; n++) chirped[n] = (Sample){(float)f->a.re[n], (float)f->a.im[n]};
    dechirp_all(chirped, (Sweep){turn_from(-5.3e-7), 0}, &f->b);
    double moved = 0;
    for (size_t n = 0; n < LONGEST; n++) {
        moved += cabs(point(&f->a, n) - point(&f->noise, n));
        assert_near(cabs(point(&f->b, n) - point(&f->noise, n)), 0, 1e-7);
    }
    assert_true(moved > 0.3 * LONGEST);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_fft_is_the_direct_sum_with_the_positive_exponent),
        cmocka_unit_test(test_fft_keeps_power_and_can_be_undone),
        cmocka_unit_test(test_fft_is_linear_and_turns_a_delay_into_a_phase),
        cmocka_unit_test(test_fft_bits_do_not_depend_on_the_longest_length),
        cmocka_unit_test(test_dechirp_follows_the_quadratic_phase),
        cmocka_unit_test(test_dechirp_is_undone_by_the_opposite_rate),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
