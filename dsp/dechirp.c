#include "dsp/dechirp.h"

#include "dsp/lanes.h"

static Turn angle_at(Sweep sweep, uint64_t n) {
    return (sweep.chirp * n + sweep.tone) * n;
}

ALSO_FOR_AVX2 void dechirp_block(const Sample *samples, size_t first, Sweep sweep, double *re, double *im) {
    Lanes now_re, now_im, step_re, step_im;
    for (size_t lane = 0; lane < LANE_COUNT; lane++) {
        Turn angle = angle_at(sweep, first + lane);
        Phasor now = phasor(angle), step = phasor(angle_at(sweep, first + lane + LANE_COUNT) - angle);
        now_re[lane] = now.re, now_im[lane] = now.im;
        step_re[lane] = step.re, step_im[lane] = step.im;
    }
    Phasor bend = phasor(sweep.chirp * 2 * LANE_COUNT * LANE_COUNT);

    for (size_t i = 0; i < DECHIRP_BLOCK; i += LANE_COUNT) {
        const Sample *x = &samples[first + i];
        Lanes x_re = {x[0].re, x[1].re, x[2].re, x[3].re}, x_im = {x[0].im, x[1].im, x[2].im, x[3].im};
        ROTATE(x_re, x_im, now_re, now_im);
        *(Lanes *)&re[i] = x_re;
        *(Lanes *)&im[i] = x_im;
        ROTATE(now_re, now_im, step_re, step_im);
        ROTATE(step_re, step_im, bend.re, bend.im);
    }
}

ALSO_FOR_AVX2 double ordered_sum(const double *values, size_t count) {
    Lanes sum = {0};
    for (size_t i = 0; i < count; i += LANE_COUNT) sum += *(const Lanes *)&values[i];
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

ALSO_FOR_AVX2 Phasor ordered_sums(const double *re, const double *im, size_t count) {
    Lanes a = {0}, b = {0};
    for (size_t i = 0; i < count; i += LANE_COUNT) a += *(const Lanes *)&re[i], b += *(const Lanes *)&im[i];
    return (Phasor){(a[0] + a[1]) + (a[2] + a[3]), (b[0] + b[1]) + (b[2] + b[3])};
}
