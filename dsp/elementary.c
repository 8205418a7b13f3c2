#include "dsp/elementary.h"

#include <math.h>

// ln 2 in two parts, the first short enough that its whole multiples are exact.
static const double LN2_HIGH = 0x1.62e42feep-1, LN2_LOW = 0x1.a39ef35793c76p-33;

Turn turn_from(double turns) {
    double fraction = fabs(turns) - floor(fabs(turns));
    Turn angle = (Turn)(fraction * 0x1p64);
    return turns < 0 ? -angle : angle;
}

// The Taylor series of the sine and the cosine, good for |x| <= pi/4.
static Phasor small_phasor(double x) {
    double square = x * x, sine = 1, cosine = 1;
#pragma GCC unroll 8
    for (int k = 16; k > 0; k -= 2) {
        sine = 1 - sine * (square * (1.0 / (k * (k + 1))));
        cosine = 1 - cosine * (square * (1.0 / (k * (k - 1))));
    }
    return (Phasor){cosine, x * sine};
}

Phasor phasor(Turn angle) {
    Turn quadrant = (angle + (1ULL << 61)) >> 62;
    Phasor near = small_phasor((double)(int64_t)(angle - (quadrant << 62)) * (2 * M_PI * 0x1p-64));
    switch (quadrant) {
    case 0: return near;
    case 1: return (Phasor){-near.im, near.re};
    case 2: return (Phasor){-near.re, -near.im};
    default: return (Phasor){near.im, -near.re};
    }
}

double exact_exp(double x) {
    if (!(x > -746)) return x < 0 ? 0 : x;
    if (x > 710) return INFINITY;
    double doublings = floor(x * M_LOG2E + 0.5);
    double rest = x - doublings * LN2_HIGH - doublings * LN2_LOW, series = 1;
#pragma GCC unroll 14
    for (int k = 14; k > 0; k--) series = 1 + series * (rest * (1.0 / k));
    return ldexp(series, (int)doublings);
}

double exact_log(double x) {
    if (!(x > 0)) return x == 0 ? -INFINITY : NAN;
    if (isinf(x)) return x;
    int doublings;
    double mantissa = frexp(x, &doublings);
    if (mantissa < M_SQRT1_2) {
        mantissa *= 2;
        doublings--;
    }
    // ln m = 2 artanh((m - 1) / (m + 1))
    double ratio = (mantissa - 1) / (mantissa + 1), square = ratio * ratio, series = 0;
#pragma GCC unroll 11
    for (int k = 21; k > 0; k -= 2) series = series * square + 1.0 / k;
    return doublings * LN2_HIGH + (2 * ratio * series + doublings * LN2_LOW);
}

double to_single(double x) {
    volatile float rounded = (float)x;
    return rounded;
}
