#include "client/cpu/bin_search.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "client/cpu/pulse_search.h"
#include "client/sift/triplet_sift.h"

enum { BAND_POWERS = 1 << 15 };

// The slots from `first` to `end` - 1.
typedef struct {
    uint32_t first, end;
} Strip;

// Kept from pair to pair of one length, since the bars seldom move.
typedef struct {
    Bars bars;
    GaussianScan scan;
} GaussianBounds;

// One bin's profile, and the centres whose windows reach their floors.
typedef struct {
    float sums[MAX_PROFILE_LENGTH + MOST_LANES];
    int centres[MAX_PROFILE_LENGTH], centre_count;
} Profile;

struct BinSearch {
    Profiles profiles; // first, so that it is aligned
    Profile profile;
    GaussianBounds bounds[LOG_LENGTHS];
    float *series;
    HotPoint *hot_points;
    PulseSearch *pulses;
};

BinSearch *bin_search_create(const Prepared *prepared, Error *error) {
    BinSearch *search = allocate_aligned(1, sizeof *search, error);
    if (!search) return NULL;
    size_t longest_segment = prepared->header->sample_count / MIN_FFT_LENGTH;
    search->series = allocate(longest_segment, sizeof(float), error);
    search->hot_points = allocate(longest_segment, sizeof(HotPoint), error);
    search->pulses = pulse_search_create(&prepared->plan, error);
    if (search->series && search->hot_points && search->pulses) return search;
    bin_search_destroy(search);
    return NULL;
}

void bin_search_destroy(BinSearch *search) {
    if (!search) return;
    free(search->series);
    free(search->hot_points);
    pulse_search_destroy(search->pulses);
    free(search);
}

static const GaussianBounds *gaussian_bounds(BinSearch *search, const Job *job, const LengthPlan *at) {
    GaussianBounds *bounds = &search->bounds[__builtin_ctz(at->length)];
    GaussianScan *scan = &bounds->scan;
    if (scan->points && bounds->bars.gaussian == job->bars.gaussian &&
        bounds->bars.gate_open == job->bars.gate_open)
        return bounds;
    const GaussianShape *shape = &job->setup->prepared->plan.gaussian;
    bounds->bars = job->bars;
    scan->points = shape->points;
    scan->run = at->spectra / shape->points;
    scan->reach = 2 * shape->half_width;
    float floors[MAX_PROFILE_LENGTH];
    gaussian_floors_at(job->setup->gaussian_floors, scan->run, job->bars, floors);
    for (uint32_t i = 0; i < scan->points; i++) scan->weights[i] = 1 / (floors[i] + 1e-20f); // may be 0
    return bounds;
}

// As sift_gaussian.
static bool sift_profile(const Job *job, const LengthPlan *at, const Profile *profile, Precision precision,
                         Proposal *proposal) {
    const GaussianSift *sift = &job->setup->gaussian_sift;
    SiftedBin bin = {profile->sums, 1, at->spectra / sift->points, 0, 0};
    float highest = 0;
    for (int i = 0; i < sift->points; i++) bin.total += bin.sums[i], highest = MAX(highest, bin.sums[i]);
    bin.mean_power = bin.total / (float)at->spectra;
    if (!sift_begin(sift, precision, bin, highest, proposal)) return false;
    for (int i = 0; i < profile->centre_count; i++)
        sift_fit(
            sift, bin,
            job->setup->kernels->fit_gaussian(sift, job->setup->beam_shape, bin.sums, profile->centres[i]),
            precision, proposal);
    return worth_sending(proposal, job->bars);
}

static bool sift_lane(BinSearch *search, Job *job, const Powers *powers, uint32_t slot, uint32_t lane) {
    const GaussianSift *sift = &job->setup->gaussian_sift;
    const Profiles *profiles = &search->profiles;
    const size_t lanes = job->setup->kernels->lanes;
    if (profiles->total[lane] < powers->faintest * (float)powers->at->spectra) return false;
    Profile *profile = &search->profile;
    int count = 0;
    for (int i = 0; i < sift->points; i++) profile->sums[i] = profiles->sums[i * lanes + lane];
    for (int centre = sift->edge; centre < sift->points - sift->edge; centre++) {
        profile->centres[count] = centre;
        count += profiles->windows[centre * lanes + lane] >= profiles->least_window[lane];
    }
    profile->centre_count = count;

    Proposal proposal = {.place = job_place(job, powers, GAUSSIAN, slot, 0)};
    if (!sift_profile(job, powers->at, profile, powers->precision, &proposal)) return true;
    // A fit magnifies the slack so much that rough powers would bring the judge hundreds of times as many
    // bins.
    if (powers->refine) {
        const Precision fine = powers->refine(powers->context, slot, search->series);
        const uint32_t run = powers->at->spectra / sift->points;
        memset(profile->sums, 0, sift->points * sizeof(float));
        for (uint32_t i = 0; i < powers->at->spectra; i++) profile->sums[i / run] += search->series[i];
        if (!sift_profile(job, powers->at, profile, fine, &proposal)) return true;
    }
    return job_send(job, proposal) && job_proceed(job);
}

static bool search_gaussians(BinSearch *search, Job *job, const Powers *powers, Strip band) {
    const Kernels *kernels = job->setup->kernels;
    const GaussianScan *scan = &gaussian_bounds(search, job, powers->at)->scan;
    for (uint32_t first = band.first; first < band.end; first += kernels->lanes) {
        if (!job_owns(job, first / kernels->lanes)) continue;
        uint32_t lanes = kernels->scan_gaussians(scan, columns_from(powers, first, 0), &search->profiles);
        for (uint32_t slot; lanes && next_slot(powers, first, &lanes, &slot);)
            if (!sift_lane(search, job, powers, slot, slot - first)) return false;
    }
    job_lap(job, STAGE_GAUSSIANS);
    return true;
}

static bool sift_triplets(BinSearch *search, Job *job, const Powers *powers, uint32_t slot,
                          uint32_t segment) {
    float mean = read_segment(powers, slot, segment, search->series);
    if (mean < powers->faintest) return false;
    if (surely_silent(mean)) return true;
    float slack = bin_slack(powers->precision, mean), highest = 0;
    float threshold = (float)job->setup->prepared->header->settings.triplet_thresh * mean;
    uint32_t count = 0;
    for (uint32_t i = 0; i < powers->at->segment_length; i++) {
        float power = search->series[i];
        if (power * (1 + slack) < threshold) continue;
        search->hot_points[count++] = hot_point(i, power * (1 - slack) > threshold);
        highest = fmaxf(highest, power);
    }
    return !may_hold_triplet(search->hot_points, count) ||
           job_send(job,
                    triplet_proposal(job_place(job, powers, TRIPLET, slot, segment), highest / mean, slack));
}

static bool search_triplets(BinSearch *search, Job *job, const Powers *powers, Strip band) {
    const Kernels *kernels = job->setup->kernels;
    const float threshold = (float)job->setup->prepared->header->settings.triplet_thresh;
    for (uint32_t first = band.first; first < band.end; first += kernels->lanes) {
        for (uint32_t segment = 0; segment < powers->at->segment_count; segment++) {
            if (!job_proceed_to_segment(job, segment)) return false;
            Columns columns = columns_from(powers, first, segment_start(powers->at, segment));
            uint32_t lanes = kernels->scan_triplets(columns, powers->at->segment_length, threshold);
            for (uint32_t slot; lanes && next_slot(powers, first, &lanes, &slot);) {
                if (!sift_triplets(search, job, powers, slot, segment) || !job_proceed(job)) return false;
            }
        }
    }
    job_lap(job, STAGE_TRIPLETS);
    return true;
}

bool search_bins(BinSearch *search, Job *job, const Powers *powers) {
    const LengthPlan *at = powers->at;
    const bool triplets = at->triplets && job_leads(job);
    const bool pulses = job->setup->prepared->plan.pairs[job->pair].pulses;
    if (!at->gaussians && !triplets && !pulses) return true;
    if (pulses) pulse_search_begin(search->pulses, job, at);

    uint32_t width = BAND_POWERS / at->spectra > 2 * MOST_LANES ? BAND_POWERS / at->spectra : 2 * MOST_LANES;
    for (uint32_t first = powers->first; first < powers->end; first += width) {
        Strip band = {first, first + width < powers->end ? first + width : powers->end};
        if (!job_proceed(job) || (at->gaussians && !search_gaussians(search, job, powers, band)) ||
            (triplets && !search_triplets(search, job, powers, band)) ||
            (pulses && !search_pulses(search->pulses, job, powers, band.first, band.end)))
            return false;
    }
    return true;
}
