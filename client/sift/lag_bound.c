#include "client/sift/lag_bound.h"

#include "dsp/elementary.h"

static const double PI = 3.14159265358979323846, WINDOW_BETA = 3.4;

// A sinc under a window that is close to Kaiser's. `apart` is in nodes.
static double lag_tap(double apart) {
    double across = 2 * apart / LAG_TAPS, window = exact_exp(WINDOW_BETA * (sqrt(1 - across * across) - 1));
    return apart == 0 ? 1 : window * phasor(turn_from(apart / 2)).im / (PI * apart);
}

void lag_interpolator_init(LagInterpolator *interpolator) {
    enum { BEFORE = LAG_TAPS / 2 - 1, AFTER };
    float *weights = interpolator->weights;
    *interpolator = (LagInterpolator){0};
    for (int position = 0; position <= LAG_POSITIONS; position++) {
        float *taps = interpolator->taps[position];
        for (int j = 0; j < LAG_TAPS; j++) {
            taps[j] = (float)lag_tap(j - BEFORE - (double)position / LAG_POSITIONS);
            if (j != BEFORE && j != AFTER) weights[j] = fmaxf(weights[j], fabsf(taps[j]));
        }
        // Neither is above 1, so the two together are at most the larger node plus this much of the lesser.
        weights[BEFORE] = weights[AFTER] = fmaxf(weights[AFTER], taps[BEFORE] + taps[AFTER] - 1);
    }
}
