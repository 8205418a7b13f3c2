// Noise passes about once in 10^11 tries. So profiles are drawn with a crossing in them, and each that passes
// counts for as much as noise is less likely to have made it: importance sampling.
#include "candidates/gaussian_odds.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "client/science/gaussian_fit.h"
#include "client/science/gaussian_model.h"

enum {
    DRAWS = 24000,
    LENGTHS_SIMULATED = 2, // each halving of the FFT length makes a pass far rarer
    STEPS_AN_OCTAVE = 64,
    LONGEST_EXACT_RUN = 8,
};

// The crossings' heights, in units of gauss_peak_power_thresh.
static const double HEIGHTS[] = {1, 1.5, 2.2, 3.3, 5, 7.5};

typedef struct {
    GaussianProfile profile;
    int centre;
    double mean[COUNT_OF(HEIGHTS)][MAX_PROFILE_LENGTH]; // of each point, for each height
    double log_means[COUNT_OF(HEIGHTS)];                // summed over the points
    unsigned short random[3];
} Simulation;

// The mean of `run` noise powers. Long runs take Wilson and Hilferty's cube of a normal number.
static double draw_noise(uint32_t run, unsigned short random[3]) {
    if (run > LONGEST_EXACT_RUN) {
        double radius = sqrt(-2 * log(1 - erand48(random)));
        double normal = radius * cos(2 * M_PI * erand48(random));
        return pow(fmax(1 - 1 / (9.0 * run) + normal / sqrt(9.0 * run), 0), 3);
    }
    double product = 1;
    for (uint32_t i = 0; i < run; i++) product *= 1 - erand48(random);
    return -log(product) / run;
}

static void prepare(Simulation *simulation, const Settings *settings, const GaussianShape *shape,
                    uint32_t run) {
    GaussianProfile *profile = &simulation->profile;
    *simulation = (Simulation){.centre = (int)shape->points / 2, .random = {1, 2, 3}};
    *profile = (GaussianProfile){shape, (int)shape->points, (int)shape->half_width, .run = run};
    for (uint32_t d = 0; d < shape->points; d++) profile->weight[d] = gaussian_weight(shape, d);
    for (size_t k = 0; k < COUNT_OF(HEIGHTS); k++) {
        for (int i = 0; i < profile->points; i++) {
            double height = HEIGHTS[k] * fmax(settings->gauss_peak_power_thresh, 0);
            simulation->mean[k][i] = 1 + height * profile->weight[abs(i - simulation->centre)];
            simulation->log_means[k] += log(simulation->mean[k][i]);
        }
    }
}

// The profile's density in noise, over its density in the mixture of crossings that it was drawn from. Fits
// ignore a profile's scale, so these are densities of its shape: a dim base does as well as a bright peak.
static double weight_of_draw(const Simulation *simulation) {
    const GaussianProfile *profile = &simulation->profile;
    double mixture = 0;
    for (size_t k = 0; k < COUNT_OF(HEIGHTS); k++) {
        double total = 0, levelled = 0;
        for (int i = 0; i < profile->points; i++) {
            total += profile->at[i];
            levelled += profile->at[i] / simulation->mean[k][i];
        }
        mixture += exp(profile->run * (profile->points * log(total / levelled) - simulation->log_means[k]));
    }
    size_t heights = COUNT_OF(HEIGHTS);
    return (double)heights / mixture;
}

// Returns its null_chisqr, or 0 if it would not be reported.
static double judge_draw(const Simulation *simulation, const Settings *settings) {
    const GaussianProfile *profile = &simulation->profile;
    GaussianFit fit = gaussian_base_and_peak(profile, simulation->centre);
    if (!(fit.base > 0) || fit.peak < fit.base * fmax(settings->gauss_peak_power_thresh, 0)) return 0;
    gaussian_add_chi_squares(profile, &fit);
    return fit.chi_square <= settings->gauss_chi_sq_thresh ? fit.null_chi_square : 0;
}

static double step_of(const GaussianOdds *odds, double null_chi_square) {
    return fmin(STEPS_AN_OCTAVE * log2(fmax(null_chi_square / odds->threshold, 1)), NULL_STEPS);
}

static void simulate_length(const Settings *settings, const GaussianShape *shape, const LengthPlan *at,
                            GaussianOdds *odds) {
    double centres = fmax(shape->points - 2.0 * shape->edge, 0);
    double tries = (double)at->pair_count * (at->length - 1.0) * centres;
    Simulation simulation;
    prepare(&simulation, settings, shape, at->spectra / shape->points);
    for (size_t draw = 0; draw < DRAWS; draw++) {
        const double *mean = simulation.mean[draw % COUNT_OF(HEIGHTS)];
        for (uint32_t i = 0; i < shape->points; i++)
            simulation.profile.at[i] = mean[i] * draw_noise(simulation.profile.run, simulation.random);
        double null_chi_square = judge_draw(&simulation, settings);
        if (null_chi_square >= odds->threshold)
            odds->at_least[(size_t)step_of(odds, null_chi_square)] +=
                tries * weight_of_draw(&simulation) / DRAWS;
    }
}

void gaussian_odds_simulate(const Settings *settings, const Plan *plan, GaussianOdds *odds) {
    *odds = (GaussianOdds){.threshold = fmax(plan->gaussian.null_chi_sq_thresh, 0.5)};
    size_t simulated = 0;
    for (size_t log_length = LOG_LENGTHS; log_length-- > 0 && simulated < LENGTHS_SIMULATED;) {
        if (!plan->lengths[log_length].gaussians || !plan->lengths[log_length].pair_count) continue;
        simulate_length(settings, &plan->gaussian, &plan->lengths[log_length], odds);
        simulated++;
    }
    for (size_t step = NULL_STEPS; step-- > 0;) odds->at_least[step] += odds->at_least[step + 1];
}

double gaussian_odds_expected(const GaussianOdds *odds, double null_chi_square) {
    double step = step_of(odds, null_chi_square);
    if (step >= NULL_STEPS) return 0;
    const double *below = &odds->at_least[(size_t)step];
    return below[0] + (below[1] - below[0]) * (step - floor(step));
}
