// The bounds that let drift rates share a transform, held against each rate's own sums in double precision.
#include <complex.h>

#include "base/memory.h"
#include "client/sift/lag_bound.h"
#include "client/sift/rate_groups.h"
#include "dsp/fft.h"
#include "tests/unit.h"
#include "workunits/synth.h"

enum { LOG_LENGTH = 14, LENGTH = 1 << LOG_LENGTH, DELAYS = LENGTH / 2, SPECTRUM = 5 };

static double complex turned(Turn angle) {
    Phasor unit = phasor(angle);
    return CMPLX(unit.re, unit.im);
}

static double power_of(double complex z) {
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

static Turn chirp_for(double drift, double length) {
    return turn_from(drift / 2 / length / length);
}

static double complex tap_of(const Interpolator *interpolator, Alignment alignment, uint32_t m) {
    Sample tap = interpolation_tap(interpolator, alignment, m);
    return CMPLX(tap.re, tap.im);
}

// The residual is what the worst of all samples would make of the error, so this leaves no attack untried.
static void check_taps(const Interpolator *interpolator, const float *weights, Turn chirp,
                       uint32_t spectrum) {
    enum { SHORT = SHORTEST_SHARED_LENGTH };
    static double complex roots[2 * SHORT];
    for (uint32_t k = 0; roots[2 * SHORT - 1] == 0; k++) roots[k] = turned(turn_from(k / 2.0 / SHORT));

    Alignment alignment = align_taps(interpolator, chirp, __builtin_ctz(SHORT), spectrum);
    double complex fitted[SHORT] = {0}, overlap = 0;
    double gain = 0, weighted = 0, energy = 0;
    for (uint32_t m = 0; m < interpolator->taps; m++) {
        double complex tap = tap_of(interpolator, alignment, m);
        gain += cabs(tap), weighted += weights ? power_of(tap) / weights[m / 2] : 0;
        for (uint32_t n = 0; n < SHORT; n++)
            fitted[n] += tap * roots[(alignment.first_cell + m) * n % (2 * SHORT)];
    }
    for (uint64_t n = 0, at = (uint64_t)spectrum * SHORT; n < SHORT; n++, at++)
        overlap += fitted[n] * turned(-chirp * at * at), energy += power_of(fitted[n]);
    assert_true(sqrt(fabs(1 + (energy - 2 * cabs(overlap)) / SHORT)) <= interpolator->residual);
    assert_true(gain <= interpolator->gain && weighted <= 1);
    assert_int_equal(alignment.first_cell % interpolator->step, 0);
}

// So late in a workunit, a tiny change of drift moves the bins through every offset.
static void sweep_taps(const Interpolator *interpolator, const float *weights) {
    enum { DRIFTS = 13, OFFSETS = 41, LATE = 4000 };
    for (int drift = -DRIFTS; drift <= DRIFTS; drift++)
        for (int offset = 0; offset < OFFSETS; offset++) {
            double inward = copysign((double)offset / OFFSETS / LATE, drift);
            check_taps(
                interpolator, weights,
                chirp_for((double)interpolator->reach * drift / DRIFTS - inward, SHORTEST_SHARED_LENGTH),
                LATE);
        }
}

static void test_taps_keep_their_promises_at_every_drift_and_offset(void **state) {
    (void)state;
    static Envelope envelope;
    const float reaches[] = {LAG_REACH, 3, WIDEST_REACH};
    for (size_t i = 0; i < COUNT_OF(reaches); i++) {
        envelope_init(&envelope, reaches[i]);
        assert_true(envelope.interpolator.residual < 2e-4);
        sweep_taps(&envelope.interpolator, envelope.weights);
    }
    for (uint32_t taps = 8; taps <= 16; taps += 2) {
        interpolator_init(&envelope.interpolator, taps % 4 ? 0.5f : 2, taps);
        sweep_taps(&envelope.interpolator, NULL);
    }
}

// One spectrum's samples, with room to transform them.
typedef struct {
    double complex samples[LENGTH];
    double re[4 * LENGTH], im[4 * LENGTH];
    Fft *fft;
} Trial;

typedef struct {
    const char *name;
    double power;      // of a tone, in its bin, over the noise's
    double bin, drift; // its place in the middle of the spectrum, at a rate of 0
    double carrier;    // the power of another, three bins away
    double repeat;     // the share of each sample that comes again a quarter of the spectrum later
    double burst;      // the gain of the first and the last hundred samples
    bool dead;         // the second third is zeros
    bool clears;       // autocorrelations are still worth sharing
} Attack;

static const Attack ATTACKS[] = {
    {"noise", .clears = true},
    {"a tone between cells at the edge of a group", 30, 1000.25, WIDEST_REACH, .clears = true},
    {"a tone beside a carrier", 30, 1000.25, -3, .carrier = 3e7},
    {"a tone at bin 0", 30, 0, 2, .clears = true},
    {"a strong tone that crosses bin 0", 150, 11, .drift = 2},
    {"a repeat at the widest lag", .repeat = 0.04, .drift = 2, .clears = true},
    {"bursts", .burst = 6},
    {"a dead chunk", 30, -500.6, 1, .dead = true},
};

static void make_samples(Trial *trial, const Attack *attack) {
    static Sample noise[LENGTH];
    synth_noise(&(Header){.sample_count = LENGTH}, (uint64_t)(attack - ATTACKS), noise);
    const Turn chirp = chirp_for(attack->drift, LENGTH);
    for (int64_t n = 0, from_middle = -LENGTH / 2; n < LENGTH; n++, from_middle++) {
        const int64_t earlier = n - (LENGTH / 4 - 3);
        double complex z = CMPLX(noise[n].re, noise[n].im);
        if (earlier >= 0) z += attack->repeat * CMPLX(noise[earlier].re, noise[earlier].im);
        if (attack->burst > 0 && (n < 100 || n >= LENGTH - 100)) z *= attack->burst;
        z += sqrt(attack->power / LENGTH) * turned(-turn_from(attack->bin / LENGTH) * n);
        z += sqrt(attack->carrier / LENGTH) * turned(-turn_from((attack->bin + 3) / LENGTH) * n);
        trial->samples[n] =
            attack->dead && n * 3 / LENGTH == 1 ? 0 : z * turned(-chirp * from_middle * from_middle);
    }
    double mean = 0;
    for (size_t n = 0; n < LENGTH; n++) mean += power_of(trial->samples[n]) / LENGTH;
    for (size_t n = 0; n < LENGTH; n++) trial->samples[n] /= sqrt(mean);
}

static void transform(Trial *trial, double complex *values, size_t count, size_t padded, double scale) {
    for (size_t i = 0; i < padded; i++)
        trial->re[i] = i < count ? creal(values[i]) : 0, trial->im[i] = i < count ? cimag(values[i]) : 0;
    fft_transform(trial->fft, padded, trial->re, trial->im);
    for (size_t i = 0; i < 2 * LENGTH; i++) values[i] = CMPLX(trial->re[i], trial->im[i]) * scale;
}

// A rate's bins are its even cells.
static void make_cells(Trial *trial, Turn chirp, double complex cells[2 * LENGTH]) {
    for (uint64_t n = 0, at = (uint64_t)SPECTRUM * LENGTH; n < LENGTH; n++, at++)
        cells[n] = trial->samples[n] * turned(chirp * at * at);
    transform(trial, cells, LENGTH, 2 * LENGTH, 1 / sqrt(LENGTH));
}

static void attack_envelope(Trial *trial, const Envelope *envelope) {
    static double complex cells[2 * LENGTH], own[2 * LENGTH];
    const Interpolator *interpolator = &envelope->interpolator;
    const float error = amplitude_error(interpolator, LENGTH, 1, 0);
    make_cells(trial, 0, cells);
    const double drifts[] = {-WIDEST_REACH, -3, 1.1, WIDEST_REACH};
    for (size_t i = 0; i < COUNT_OF(drifts); i++) {
        make_cells(trial, chirp_for(drifts[i], LENGTH), own);
        Alignment alignment = align_taps(interpolator, chirp_for(drifts[i], LENGTH), LOG_LENGTH, SPECTRUM);
        double complex taps[MOST_TAPS];
        for (uint32_t m = 0; m < interpolator->taps; m++) taps[m] = tap_of(interpolator, alignment, m);
        for (uint32_t bin = 0; bin < LENGTH; bin++) {
            double complex amplitude = 0;
            double bound = 0;
            for (uint32_t m = 0; m < interpolator->taps; m++) {
                double complex cell = cells[(alignment.first_cell + 2 * bin + m) % (2 * LENGTH)];
                amplitude += taps[m] * cell, bound += envelope->weights[m / 2] * power_of(cell);
            }
            float limit = spike_limit((float)power_of(own[2 * bin]), 1, error);
            assert_true(bound >= limit && power_of(amplitude) >= limit);
        }
    }
}

typedef struct {
    double complex u[DELAYS], v[DELAYS];
    NodeSummary summary;
} Node;

// One transform of all the cells has U at d, and V at 2L + d.
static void make_node(Trial *trial, Turn chirp, Turn spacing, Node *node) {
    static double complex cells[2 * LENGTH];
    make_cells(trial, chirp, cells);
    double edge = 0, energy = 0, brightest = 0, scale = 0.5 / sqrt(DELAYS);
    for (uint32_t k = 0, reach = edge_cells(spacing, LENGTH, SPECTRUM); k < 2 * LENGTH; k++) {
        cells[k] = power_of(cells[k]) - 1;
        if (k < reach || k >= 2 * LENGTH - reach) edge += power_of(cells[k]);
    }
    transform(trial, cells, 2 * LENGTH, 4 * LENGTH, scale);
    for (uint32_t d = 1; d < DELAYS; d++) {
        node->u[d] = cells[d],
        node->v[d] = CMPLX(trial->re[2 * LENGTH + d], trial->im[2 * LENGTH + d]) * scale;
        energy += power_of(node->u[d]) + power_of(node->v[d]);
        brightest = fmax(brightest, cabs(node->u[d]) + cabs(node->v[d]));
    }
    node->summary = (NodeSummary){(float)brightest, (float)(energy / LENGTH), (float)sqrt(edge / LENGTH)};
}

static double bound_of(const LagInterpolator *interpolator, const Node *nodes, uint32_t d) {
    double magnitudes[LAG_TAPS], bound = 0;
    for (int j = 0; j < LAG_TAPS; j++) {
        magnitudes[j] = sqrt(power_of(nodes[j].u[d])) + sqrt(power_of(nodes[j].v[d]));
        bound += interpolator->weights[j] * magnitudes[j];
    }
    return bound + (1 - interpolator->weights[LAG_TAPS / 2]) *
                       fmax(magnitudes[LAG_TAPS / 2 - 1], magnitudes[LAG_TAPS / 2]);
}

// The middle two nodes lie at a chirp of 0 and of `spacing`. Returns the worst error as a share of its
// allowance.
static double attack_lags(Trial *trial, const Node *nodes, NodeSummary worst, Turn spacing, Turn chirp) {
    static LagInterpolator interpolator;
    static Node own;
    lag_interpolator_init(&interpolator);
    make_node(trial, chirp, spacing, &own);
    static double sums[DELAYS];
    double variance = 0, share = 0;
    for (uint32_t d = 1; d < DELAYS; d++) {
        sums[d] = creal((own.u[d] + own.v[d]) * turned(turn_from(d / 4.0 / LENGTH)));
        variance += sums[d] * sums[d] / DELAYS;
    }
    double complex turns[LAG_TAPS], steps[LAG_TAPS], wraps[LAG_TAPS];
    for (int j = 0; j < LAG_TAPS; j++) {
        Turn shift = shift_of(chirp - (Turn)(j + 1 - LAG_TAPS / 2) * spacing, LENGTH, SPECTRUM);
        turns[j] = interpolator.taps[lag_position(chirp, spacing)][j];
        steps[j] = turned(turn_from(0.25 / LENGTH) - (Turn)((int64_t)shift / 2)),
        wraps[j] = turned(shift * LENGTH);
    }
    for (uint32_t d = 1; d < DELAYS; d++) {
        double sum = 0;
        for (int j = 0; j < LAG_TAPS; j++)
            sum += creal((turns[j] *= steps[j]) * (nodes[j].u[d] + nodes[j].v[d] * wraps[j]));
        float limit = lag_limit((float)(sums[d] * sums[d] / (2 + variance / 2)), worst);
        assert_true(fabs(sum) >= limit && bound_of(&interpolator, nodes, d) >= fabs(sum));
        share = fmax(share, fabs(sum - sums[d]) / lag_error(worst));
    }
    return share;
}

static void test_no_attack_gets_past_the_bounds(void **state) {
    (void)state;
    static Trial trial;
    static Envelope envelope;
    static Node nodes[LAG_TAPS];
    const Turn spacing = chirp_for(2 * LAG_REACH, LENGTH);
    Error error;
    trial.fft = fft_create(4 * LENGTH, &error);
    envelope_init(&envelope, WIDEST_REACH);
    for (const Attack *attack = ATTACKS; attack < ATTACKS + COUNT_OF(ATTACKS); attack++) {
        make_samples(&trial, attack);
        attack_envelope(&trial, &envelope);
        NodeSummary worst = {.variance = INFINITY};
        for (int j = 0; j < LAG_TAPS; j++) {
            make_node(&trial, (Turn)(j + 1 - LAG_TAPS / 2) * spacing, spacing, &nodes[j]);
            worst = worse_node(worst, nodes[j].summary);
        }
        double share = fmax(attack_lags(&trial, nodes, worst, spacing, spacing / 2),
                            attack_lags(&trial, nodes, worst, spacing, spacing / 5));
        print_message("%-45s limit %4.1f, error %.2f of its allowance\n", attack->name,
                      lag_limit(17.8f, worst), share);
        assert_true(share < 1);
        if (attack->clears) assert_true(lag_limit(17.8f, worst) > 3.5);
    }
    fft_destroy(trial.fft);
}

static void test_groups_reach_their_members_at_any_resolution(void **state) {
    (void)state;
    const double resolutions[] = {0.013, 0.1665, 1, 7.7};
    for (size_t i = 0; i < COUNT_OF(resolutions); i++) {
        Workunit workunit;
        Prepared prepared = {.header = &workunit.header};
        Error error;
        assert_true(synth_begin(&workunit, 1 << 17, 1.3, 60, &error));
        workunit.header.settings.chirp_resolution = resolutions[i];
        assert_true(plan_create(&workunit.header, &prepared.plan, &error));
        Stripe stripe = {(uint32_t)prepared.plan.pair_count / 4,
                         .pair_count = (uint32_t)prepared.plan.pair_count / 2};
        RateGroups groups = rate_groups(&prepared, &stripe, LENGTH, LAG_REACH);
        assert_true(groups.count > 0);
        for (uint32_t pair = stripe.first_pair; pair < stripe.first_pair + stripe.pair_count; pair++) {
            if (prepared.plan.pairs[pair].log_length != LOG_LENGTH) continue;
            Turn chirp = chirp_size(pair_chirp(&prepared, pair));
            assert_in_range(group_of(groups, chirp), 0, groups.count - 1);
            assert_true(fabsf(drift_of(chirp - coarse_chirp(groups, (int32_t)group_of(groups, chirp)),
                                       LENGTH)) <= LAG_REACH);
            groups.pair_count--;
        }
        assert_int_equal(groups.pair_count, 0);
        plan_free(&prepared.plan);
        workunit_free(&workunit);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_taps_keep_their_promises_at_every_drift_and_offset),
        cmocka_unit_test(test_no_attack_gets_past_the_bounds),
        cmocka_unit_test(test_groups_reach_their_members_at_any_resolution),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
