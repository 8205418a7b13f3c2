// Seeded random numbers, and comparing doubles.
#pragma once

#include <math.h>

#include "dsp/random.h"
#include "tests/unit.h"

typedef struct {
    uint64_t seed, drawn;
} Dice;

// Strictly between 0 and 1.
static inline double roll(Dice *dice) {
    return ((double)(random_at(dice->seed, dice->drawn++) >> 12) + 0.5) * 0x1p-52;
}

static inline uint32_t roll_below(Dice *dice, size_t count) {
    return (uint32_t)(roll(dice) * (double)count);
}

static inline void check_near(double value, double expected, double tolerance, const char *file, int line) {
    if (fabs(value - expected) <= tolerance) return;
    print_error("%.17g is not within %g of %.17g\n", value, tolerance, expected);
    _fail(file, line);
}

#define assert_near(value, expected, tolerance) check_near(value, expected, tolerance, __FILE__, __LINE__)

// Within a share of the expected value.
#define assert_close(value, expected, share) assert_near(value, expected, fabs((double)(expected)) * (share))
