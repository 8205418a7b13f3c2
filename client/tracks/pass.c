#include "client/tracks/pass.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dsp/elementary.h"
#include "dsp/lanes.h"

bool tree_tracks_append(TreeTracks *list, const TreeTrack *items, size_t count, Error *error) {
    if (count == 0) return true;
    TreeTrack *grown = reserve(list->items, &list->capacity, list->count + count, sizeof *items, error);
    if (!grown) return false;
    memcpy(grown + list->count, items, count * sizeof *items);
    list->items = grown;
    list->count += count;
    return true;
}

// The Fourier series of the chirp that undoes a sweep of so many bins in one spectrum.
static Phasor chirp_coefficient(int sweep, uint32_t tap) {
    enum { STEPS = 128 };
    Phasor sum = {0};
    for (int i = 0; i < STEPS; i++) {
        double time = (i + 0.5) / (2 * STEPS), weight = phasor(turn_from(tap * (time + 0.5))).re / STEPS;
        Phasor chirp = phasor(turn_from(-sweep * time * time / 2));
        sum = (Phasor){sum.re + weight * chirp.re, sum.im + weight * chirp.im};
    }
    return sum;
}

// Taps that reach two bins past the sweep hold 98% of a tone. An error of 1% in their gain would double the
// false tracks, so of many phases, which no power shows, the one is taken that rounds best.
static ChirpFilter chirp_filter(int sweep) {
    enum { PHASES = 256 };
    if (sweep == 0) return (ChirpFilter){1, {{-(1 << TAP_SHIFT), 0}}};
    ChirpFilter best = {0}, trial = {.count = (uint32_t)abs(sweep) / 2 + 3};
    Phasor exact[CHIRP_TAPS];
    double power = 0;
    for (uint32_t m = 0; m < trial.count; m++) {
        exact[m] = chirp_coefficient(sweep, m);
        power += (m ? 2 : 1) * (exact[m].re * exact[m].re + exact[m].im * exact[m].im);
    }
    double gain = (1 << TAP_SHIFT) / sqrt(power);
    for (int phase = 0, least_miss = INT32_MAX; phase < PHASES; phase++) {
        Phasor turn = phasor(turn_from(phase / (4.0 * PHASES)));
        int miss = -(1 << 2 * TAP_SHIFT);
        for (uint32_t m = 0; m < trial.count; m++) {
            Phasor tap = exact[m];
            ROTATE(tap.re, tap.im, gain * turn.re, gain * turn.im);
            Cell rounded = trial.taps[m] = (Cell){(int8_t)round(tap.re), (int8_t)round(tap.im)};
            miss += (m ? 2 : 1) * (rounded.re * rounded.re + rounded.im * rounded.im);
        }
        if (abs(miss) < least_miss) least_miss = abs(miss), best = trial;
    }
    return best;
}

void track_pass_init(TrackPass *pass, const TrackPlan *plan, uint32_t index) {
    int32_t base = pass_shear(plan, index), reach = PASS_SHEARS / 2;
    *pass = (TrackPass){
        .plan = plan,
        .base_shear = base,
        .first_shear = base - reach > -plan->shears ? base - reach : -plan->shears,
        .end_shear = base + reach < plan->shears ? base + reach : plan->shears,
        .first_cell = plan->first_cell,
        .cell_count = plan->cell_count,
    };
    for (uint32_t rate = rate_of_shear(pass, pass->first_shear);
         rate <= rate_of_shear(pass, pass->end_shear - 1); rate++)
        pass->filters[rate] = chirp_filter(2 * ((int)rate - PASS_RATES / 2));
}

// Each level of the tree joins two halves of half the slope, and moves the second by the rest.
int64_t tree_track_cell(const TrackPlan *plan, const TreeTrack *track, uint32_t spectrum) {
    int64_t cell = track->cell + track->shear * ((int64_t)spectrum - plan->spectra / 2);
    for (uint32_t half = track->spectra / 2, slope = track->slope; half > 0; half /= 2, slope /= 2)
        if (spectrum & half) cell += slope - slope / 2;
    return cell;
}

uint32_t tree_track_power(const TrackPass *pass, const TreeTrack *track, uint32_t spectrum) {
    const TrackPlan *plan = pass->plan;
    const ChirpFilter *filter = &pass->filters[rate_of_shear(pass, track->shear)];
    const Cell *row = pass->cells + (size_t)spectrum * 2 * plan->length;
    int32_t reach = (int32_t)filter->count - 1, re = 0, im = 0;
    uint32_t place = cell_in_row(plan, tree_track_cell(plan, track, spectrum) - 2 * reach);
    for (int32_t m = -reach; m <= reach; m++) {
        Cell tap = filter->taps[abs(m)];
        re += tap.re * row[place].re - tap.im * row[place].im;
        im += tap.re * row[place].im + tap.im * row[place].re;
        place += 2;
        if (place >= 2 * plan->length) place -= 2 * plan->length;
    }
    return filtered_power(re, im, plan->power_shift, plan->power_cap);
}
