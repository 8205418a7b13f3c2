#include "dsp/gamma.h"

#include <math.h>

#include "dsp/elementary.h"

enum { MOST_TERMS = 100000, MOST_NEWTON_STEPS = 100 };
static const double CONVERGED = 1e-15;

// Stirling's series, after stepping up to where it is accurate.
static double log_gamma(double a) {
    double product = 1;
    while (a < 16) product *= a++;
    double r = 1 / (a * a);
    double correction = (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * (1.0 / 1680 - r / 1188)))) / a;
    return (a - 0.5) * exact_log(a) - a + exact_log(sqrt(2 * M_PI) / product) + correction;
}

// The lower function over x^a e^-x / gamma(a), by its power series.
static double lower_series(double a, double x) {
    double term = 1 / a, sum = term;
    for (int k = 1; k < MOST_TERMS && term > sum * CONVERGED; k++) {
        term *= x / (a + k);
        sum += term;
    }
    return sum;
}

// x^a e^-x / gamma(a) over the upper function, by Legendre's continued fraction, for x >= a + 1.
static double upper_fraction(double a, double x) {
    double value = x + 1 - a, forward = value, backward = 0, change = 0;
    for (int k = 1; k < MOST_TERMS && fabs(change - 1) > CONVERGED; k++) {
        double numerator = k * (a - k), denominator = x + 2 * k + 1 - a;
        backward = 1 / (denominator + numerator * backward);
        forward = denominator + numerator / forward;
        change = forward * backward;
        value *= change;
    }
    return value;
}

double log_gamma_tail(double a, double x) {
    if (x <= 0) return 0;
    double log_front = a * exact_log(x) - x - log_gamma(a);
    if (x < a + 1) return exact_log(1 - exact_exp(log_front) * lower_series(a, x));
    return log_front - exact_log(upper_fraction(a, x));
}

// Official results depend on exactly this start, slope and stop: real pulses clear their thresholds by
// less than the distance to the true root.
double inverse_log_gamma_tail(double a, double y) {
    double x = a + 0.75 - y * sqrt(a), miss = log_gamma_tail(a, x) - y;
    for (int step = 0; step < MOST_NEWTON_STEPS; step++) {
        x -= miss / ((log_gamma_tail(a, x + 0.1) - log_gamma_tail(a, x - 0.1)) / 0.2);
        miss = log_gamma_tail(a, x) - y;
        if (fabs(miss) < 1e-4 * fabs(y)) break;
    }
    return x;
}
