#include "dsp/tapers.h"

#include <math.h>

#include "dsp/elementary.h"

// Kaiser's beta: it buys depth of rejection with width of transition.
static const double LOW_PASS_BETA = 12, OVERLAP_BETA = 12;

// `position` runs from -1 to 1. The series is that of the Bessel function I0.
static double kaiser(double position, double beta) {
    double quarter_square = beta * beta * (1 - position * position) / 4, term = 1, sum = 1;
    for (int k = 1; term > 1e-12 * sum; k++) {
        term *= quarter_square / (k * k);
        sum += term;
    }
    return sum;
}

void low_pass_taps(float *taps, size_t length, double cutoff) {
    double half = (double)length / 2, total = 0;
    for (size_t i = 0; i < length; i++) {
        double offset = (double)i - half, turns = cutoff * offset;
        double sinc = offset == 0 ? 1 : phasor(turn_from(turns)).im / (2 * M_PI * turns);
        taps[i] = (float)(sinc * kaiser(offset / half, LOW_PASS_BETA));
        total += taps[i];
    }
    for (size_t i = 0; i < length; i++) taps[i] = (float)(taps[i] / total);
}

void overlap_window(float *window, size_t length) {
    size_t half = length / 2;
    double total = 0, so_far = 0;
    for (size_t i = 0; i <= half; i++) total += kaiser(2.0 * (double)i / (double)half - 1, OVERLAP_BETA);
    for (size_t i = 0; i < half; i++) {
        so_far += kaiser(2.0 * (double)i / (double)half - 1, OVERLAP_BETA);
        window[i] = window[length - 1 - i] = (float)sqrt(so_far / total);
    }
}
