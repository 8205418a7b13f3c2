// Gaussians: power that rises and falls as a source crosses the beam.
#include <math.h>

#include "client/science/gaussian_fit.h"
#include "client/science/gaussian_model.h"
#include "client/science/searches.h"

static bool make_profile(const Site *site, const double *power, GaussianProfile *profile) {
    const GaussianShape *shape = &site->prepared->plan.gaussian;
    *profile = (GaussianProfile){
        .shape = shape,
        .points = (int)shape->points,
        .half_width = (int)shape->half_width,
        .first_centre = (int)shape->edge,
        .last_centre = (int)shape->points - (int)shape->edge - 1,
        .run = site->at->spectra / shape->points,
    };
    double total = 0;
    for (int i = 0; i < profile->points; i++) {
        for (uint32_t k = 0; k < profile->run; k++) profile->at[i] += *power++;
        total += profile->at[i];
    }
    profile->mean_power = total / site->at->spectra;
    if (site_is_silent(site, profile->mean_power)) return false;
    for (int i = 0; i < profile->points; i++) {
        profile->at[i] /= total / profile->points;
        if (profile->at[i] > profile->highest) profile->highest = profile->at[i];
    }
    return true;
}

// The official shortcut: look only at the brightest stretch, and give up on the bin if that is weak.
static bool brightest_stretch_passes(const GaussianProfile *profile, double gate) {
    int end = 0;
    double brightest = -1;
    for (int i = 0; i < profile->points; i++) {
        double sum = 0;
        for (int k = i; k >= 0 && k > i - profile->half_width; k--) sum += profile->at[k];
        if (sum > brightest) brightest = sum, end = i;
    }
    int centre = end - profile->half_width / 2;
    if (centre < profile->first_centre) centre = profile->first_centre;
    if (centre > profile->last_centre) centre = profile->last_centre;
    GaussianFit fit = gaussian_base_and_peak(profile, centre);
    return fit.peak >= fit.base * gate / 2;
}

static bool show_fit(const Site *site, const GaussianProfile *profile, const GaussianFit *fit) {
    const GaussianShape *shape = profile->shape;
    double seconds = (fit->centre + 0.5) / profile->points * to_single(site->prepared->plan.duration);
    Sighting sighting = {
        .signal = site_signal(site, site->place.row, seconds),
        .reportable = fit->peak >= fit->base * site->settings->gauss_peak_power_thresh &&
                      fit->null_chi_square >= shape->null_chi_sq_thresh,
        .rank = gaussian_fit_score(shape, fit->chi_square) +
                gaussian_null_score(shape, fit->null_chi_square) +
                gaussian_score_offset(shape, site->settings),
    };
    Signal *signal = &sighting.signal;
    signal->peak_power = to_single(fit->peak);
    signal->mean_power = to_single(fit->base);
    signal->sigma = shape->sigma;
    signal->chisqr = to_single(fit->chi_square);
    signal->null_chisqr = to_single(fit->null_chi_square);
    signal->max_power = to_single(profile->highest);
    signal->pot_length = shape->points;
    for (int i = 0; i < profile->points; i++)
        signal->pot[i] = (uint8_t)floor(profile->at[i] * 255 / profile->highest + 0.5);
    return site_show(site, &sighting);
}

static void fit_centres(const Site *site, const GaussianProfile *profile, bool *gate_closed) {
    double gate = site->settings->gauss_peak_power_thresh / 3;
    if (*gate_closed && gate != 0 && !brightest_stretch_passes(profile, gate)) return;
    for (int centre = profile->first_centre; centre <= profile->last_centre; centre++) {
        GaussianFit fit = gaussian_base_and_peak(profile, centre);
        if (site_is_silent(site, fit.base * profile->mean_power)) continue;
        if (fit.peak < (*gate_closed ? fit.base * gate : 0)) continue;
        *gate_closed = true;
        gaussian_add_chi_squares(profile, &fit);
        if (fit.chi_square <= site->settings->gauss_chi_sq_thresh && !show_fit(site, profile, &fit)) return;
    }
}

double find_gaussians(const Site *site, const double *power, bool *gate_closed) {
    GaussianProfile profile;
    if (!make_profile(site, power, &profile)) return NAN;
    if (profile.highest > site->settings->gauss_power_thresh && profile.first_centre <= profile.last_centre) {
        for (int d = 0; d < profile.points; d++)
            profile.weight[d] = gaussian_weight(profile.shape, (uint32_t)d);
        fit_centres(site, &profile, gate_closed);
    }
    return profile.highest;
}
