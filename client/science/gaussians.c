// Gaussians: power that rises and falls as a source crosses the beam.
#include <math.h>
#include <stdlib.h>

#include "client/science/gaussian_model.h"
#include "client/science/searches.h"

// One bin's power over time, in runs of spectra, with a mean of 1.
typedef struct {
    const GaussianShape *shape;
    int points, half_width, first_centre, last_centre;
    uint32_t run; // spectra in a point
    double mean_power, highest;
    double at[MAX_PROFILE_LENGTH], weight[MAX_PROFILE_LENGTH];
} Profile;

typedef struct {
    int centre;
    double base, peak, chi_square, null_chi_square;
} Fit;

static bool make_profile(const Site *site, const double *power, Profile *profile) {
    const GaussianShape *shape = &site->scene->plan.gaussian;
    *profile = (Profile){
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

static Fit base_and_peak(const Profile *profile, int centre) {
    double outside = 0, outside_count = 0, weighted = 0, weights = 0;
    for (int i = 0; i < profile->points; i++) {
        int distance = abs(i - centre);
        if (distance > 2 * profile->half_width) outside += profile->at[i], outside_count++;
        if (distance > profile->half_width) continue;
        weighted += profile->at[i] * profile->weight[distance];
        weights += profile->weight[distance];
    }
    double base = outside_count > 0 ? outside / outside_count : 0;
    return (Fit){.centre = centre, .base = base, .peak = weighted / weights - base};
}

// The official shortcut: look only at the brightest stretch, and give up on the bin if that is weak.
static bool brightest_stretch_passes(const Profile *profile, double gate) {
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
    Fit fit = base_and_peak(profile, centre);
    return fit.peak >= fit.base * gate / 2;
}

static void add_chi_squares(const Profile *profile, Fit *fit) {
    for (int i = 0; i < profile->points; i++) {
        double rise = fit->peak * profile->weight[abs(i - fit->centre)] / fit->base;
        double variance = 1 + 2 * sqrt(rise), above_base = profile->at[i] / fit->base - 1;
        fit->chi_square += (above_base - rise) * (above_base - rise) / variance;
        fit->null_chi_square += above_base * above_base / variance;
    }
    fit->chi_square *= (double)profile->run / profile->points;
    fit->null_chi_square *= (double)profile->run / profile->points;
}

static bool show_fit(const Site *site, const Profile *profile, const Fit *fit) {
    const GaussianShape *shape = profile->shape;
    double seconds = (fit->centre + 0.5) / profile->points * (float)site->scene->plan.duration;
    Sighting sighting = {
        .signal = site_signal(site, site->place.row, seconds),
        .reportable = fit->peak >= fit->base * site->settings->gauss_peak_power_thresh &&
                      fit->null_chi_square >= shape->null_chi_sq_thresh,
        .rank = gaussian_fit_score(shape, fit->chi_square) +
                gaussian_null_score(shape, fit->null_chi_square) +
                gaussian_score_offset(shape, site->settings),
    };
    Signal *signal = &sighting.signal;
    signal->peak_power = (float)fit->peak;
    signal->mean_power = (float)fit->base;
    signal->sigma = shape->sigma;
    signal->chisqr = (float)fit->chi_square;
    signal->null_chisqr = (float)fit->null_chi_square;
    signal->max_power = (float)profile->highest;
    signal->pot_length = shape->points;
    for (int i = 0; i < profile->points; i++)
        signal->pot[i] = (uint8_t)floor(profile->at[i] * 255 / profile->highest + 0.5);
    return site_show(site, &sighting);
}

static void fit_centres(const Site *site, const Profile *profile, bool *gate_closed) {
    double gate = site->settings->gauss_peak_power_thresh / 3;
    if (*gate_closed && gate != 0 && !brightest_stretch_passes(profile, gate)) return;
    for (int centre = profile->first_centre; centre <= profile->last_centre; centre++) {
        Fit fit = base_and_peak(profile, centre);
        if (site_is_silent(site, fit.base * profile->mean_power)) continue;
        if (fit.peak < (*gate_closed ? fit.base * gate : 0)) continue;
        *gate_closed = true;
        add_chi_squares(profile, &fit);
        if (fit.chi_square <= site->settings->gauss_chi_sq_thresh && !show_fit(site, profile, &fit)) return;
    }
}

double find_gaussians(const Site *site, const double *power, bool *gate_closed) {
    Profile profile;
    if (!make_profile(site, power, &profile)) return NAN;
    if (profile.highest > site->settings->gauss_power_thresh && profile.first_centre <= profile.last_centre) {
        for (int d = 0; d < profile.points; d++)
            profile.weight[d] = gaussian_weight(profile.shape, (uint32_t)d);
        fit_centres(site, &profile, gate_closed);
    }
    return profile.highest;
}
