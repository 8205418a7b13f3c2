// The taps are least-squares fits with a ridge. A fit is linear in what is fitted, so fitting each term of
// the Taylor series in drift and offset gives the taps as a polynomial.
#include "client/sift/interpolation.h"

#include <string.h>

#include "dsp/elementary.h"

enum {
    POINTS = 64, // integrals over u are sums at so many points, crowded toward the ends
    DRIFTS = 5,  // from 0 to the reach: the opposite drift has the conjugate taps
    OFFSETS = 5, // from 0 upward: the opposite offset has the mirrored taps
    REWEIGHTINGS = 4,
};

static const double PI = 3.14159265358979323846;

// These cover what lies between the drifts and offsets that are tried, and short spectra's coarse sums.
static const double WEIGHT_MARGIN = 1.01, RESIDUAL_MARGIN = 1.25, RESIDUAL_OF_ROUNDING = 1e-6;

// Found by trial, to let the least noise through an envelope.
static const double ENVELOPE_RIDGE = 5e-7, WEIGHT_POWER = 0.4, PLAIN_RIDGE = 1e-9;

typedef struct {
    Interpolator *interpolator;
    double u[POINTS], du[POINTS];
    Phasor waves[MOST_TAPS][POINTS];                  // exp(i pi m u)
    double overlaps[TAP_TERMS][TAP_TERMS][MOST_TAPS]; // of each term of the series with each wave
} Fit;

// The worst over all drifts and offsets.
typedef struct {
    double energy[MOST_TAPS / 2]; // of each two taps
    double weighted, gain, residual;
} Extremes;

// Fejer's rule.
static void place_points(Fit *fit) {
    for (int j = 0; j < POINTS; j++) {
        Turn angle = turn_from((j + 0.5) / (2 * POINTS));
        fit->u[j] = phasor(angle).re / 2;
        fit->du[j] = 1.0 / POINTS;
        for (int k = 1; k <= POINTS / 2; k++)
            fit->du[j] -= 2.0 / POINTS * phasor(2 * k * angle).re / (4 * k * k - 1);
    }
}

// The series is of exp(i pi drift (u^2 - 1/8)), which has half the phase to cover.
static void add_overlaps(Fit *fit, int j) {
    const uint32_t taps = fit->interpolator->taps;
    double u = fit->u[j], by_drift = fit->du[j];
    for (int p = 0; p < TAP_TERMS; p++) {
        if (p > 0) by_drift *= PI * (u * u - 0.125) / p;
        Phasor term = {by_drift, 0};
        for (int q = 0; q < TAP_TERMS; q++) {
            for (uint32_t m = 0; m < taps; m++)
                fit->overlaps[p][q][m] += term.re * fit->waves[m][j].re + term.im * fit->waves[m][j].im;
            term = (Phasor){-term.im * 2 * PI * u / (q + 1), term.re * 2 * PI * u / (q + 1)};
        }
    }
}

static void begin_fit(Fit *fit, Interpolator *interpolator, float reach, uint32_t taps, uint32_t step) {
    *interpolator = (Interpolator){.taps = taps, .step = step, .reach = reach};
    *fit = (Fit){.interpolator = interpolator};
    place_points(fit);
    for (int j = 0; j < POINTS; j++) {
        for (uint32_t m = 0; m < taps; m++)
            fit->waves[m][j] = phasor(turn_from((m - (taps - 1) / 2.0) * fit->u[j] / 2));
        add_overlaps(fit, j);
    }
}

// The mean of exp(i pi apart u).
static double wave_overlap(uint32_t apart) {
    return apart == 0 ? 1 : apart % 2 == 0 ? 0 : (apart % 4 == 1 ? 2 : -2) / (PI * apart);
}

// Minimises rms(r)^2 + ridge * the sum of |a|^2 / weight, by Cholesky's method.
static void solve(const Fit *fit, double ridge, const double *weights) {
    const uint32_t taps = fit->interpolator->taps;
    double lower[MOST_TAPS][MOST_TAPS] = {{0}};
    for (uint32_t m = 0; m < taps; m++)
        for (uint32_t n = 0; n <= m; n++) {
            double sum = wave_overlap(m - n) + (m == n ? ridge / weights[m / 2] : 0);
            for (uint32_t k = 0; k < n; k++) sum -= lower[m][k] * lower[n][k];
            lower[m][n] = m == n ? sqrt(sum) : sum / lower[n][n];
        }
    for (int term = 0; term < TAP_TERMS * TAP_TERMS; term++) {
        double a[MOST_TAPS];
        memcpy(a, fit->overlaps[term / TAP_TERMS][term % TAP_TERMS], sizeof a);
        for (uint32_t m = 0; m < taps; m++) {
            for (uint32_t k = 0; k < m; k++) a[m] -= lower[m][k] * a[k];
            a[m] /= lower[m][m];
        }
        for (uint32_t m = taps; m-- > 0;) {
            for (uint32_t k = m + 1; k < taps; k++) a[m] -= lower[k][m] * a[k];
            a[m] /= lower[m][m];
            fit->interpolator->terms[term / TAP_TERMS][term % TAP_TERMS][m] = (float)a[m];
        }
    }
}

static double residual_at(const Fit *fit, Alignment at, const Sample *taps) {
    double sum = 0;
    for (int j = 0; j < POINTS; j++) {
        double u = fit->u[j];
        Phasor r = phasor(turn_from(at.drift * (u * u - 0.125) / 2 + at.offset * u));
        for (uint32_t m = 0; m < fit->interpolator->taps; m++) {
            r.re -= taps[m].re * fit->waves[m][j].re - taps[m].im * fit->waves[m][j].im;
            r.im -= taps[m].re * fit->waves[m][j].im + taps[m].im * fit->waves[m][j].re;
        }
        sum += (r.re * r.re + r.im * r.im) * fit->du[j];
    }
    return sqrt(sum);
}

static void try_alignment(const Fit *fit, Alignment at, const double *weights, Extremes *worst) {
    const uint32_t count = fit->interpolator->taps;
    Sample taps[MOST_TAPS];
    double energy[MOST_TAPS / 2] = {0}, weighted = 0, gain = 0;
    for (uint32_t m = 0; m < count; m++) {
        taps[m] = turned_for_fft(interpolation_tap(fit->interpolator, at, m), -m);
        double power = taps[m].re * taps[m].re + taps[m].im * taps[m].im;
        energy[m / 2] += power, weighted += power / weights[m / 2], gain += sqrt(power);
    }
    for (uint32_t j = 0; j < count / 2; j++)
        worst->energy[j] = fmax(worst->energy[j], fmax(energy[j], energy[count / 2 - 1 - j]));
    worst->weighted = fmax(worst->weighted, weighted);
    worst->gain = fmax(worst->gain, gain);
    worst->residual = fmax(worst->residual, residual_at(fit, at, taps));
}

static Extremes fit_taps(const Fit *fit, double ridge, const double *weights) {
    Interpolator *interpolator = fit->interpolator;
    solve(fit, ridge, weights);
    Extremes worst = {0};
    for (int drift = 0; drift < DRIFTS; drift++)
        for (int offset = 0; offset < OFFSETS; offset++) {
            Alignment at = {0, interpolator->reach * (float)drift / (DRIFTS - 1),
                            (float)interpolator->step / 4 * (float)offset / (OFFSETS - 1)};
            try_alignment(fit, at, weights, &worst);
        }
    interpolator->residual = (float)(worst.residual * RESIDUAL_MARGIN + RESIDUAL_OF_ROUNDING);
    interpolator->gain = (float)(worst.gain * RESIDUAL_MARGIN);
    return worst;
}

void interpolator_init(Interpolator *interpolator, float reach, uint32_t taps) {
    Fit fit;
    double weights[MOST_TAPS / 2] = {0};
    begin_fit(&fit, interpolator, reach, taps, 1);
    for (uint32_t j = 0; j < taps / 2; j++) weights[j] = 1;
    fit_taps(&fit, PLAIN_RIDGE, weights);
}

// Weights that follow the taps' sizes make the envelope tight, and the next fit leans on the cells that weigh
// most.
void envelope_init(Envelope *envelope, float reach) {
    Fit fit;
    const uint32_t count = 2 * (uint32_t)ceilf(reach) + 7;
    double weights[MOST_TAPS / 2] = {0};
    begin_fit(&fit, &envelope->interpolator, reach, 2 * count, 2);
    for (uint32_t j = 0; j < count; j++) weights[j] = 1;
    Extremes worst = fit_taps(&fit, ENVELOPE_RIDGE, weights);
    for (int round = 0; round < REWEIGHTINGS; round++) {
        for (uint32_t j = 0; j < count; j++) weights[j] = pow(worst.energy[j], WEIGHT_POWER);
        worst = fit_taps(&fit, ENVELOPE_RIDGE, weights);
    }
    for (uint32_t j = 0; j < MOST_TAPS / 2; j++)
        envelope->weights[j] = j < count ? (float)(weights[j] * worst.weighted * WEIGHT_MARGIN) : 0;
}
