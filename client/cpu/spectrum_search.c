#include "client/cpu/spectrum_search.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"

enum {
    ROW_PADDING = 32, // keeps a column from falling into one set of the cache
    SAMPLES_BETWEEN_PAUSES = 1 << 18,
};

bool workspace_create(const Prepared *prepared, size_t shared_room, Workspace *space, Error *error) {
    size_t samples = prepared->header->sample_count;
    size_t work = prepared->plan.longest_length + (size_t)MOST_LANES * SHORTEST_LONG_TRANSFORM;
    size_t rows = (samples + (samples / SHORTEST_LONG_TRANSFORM + 2) * ROW_PADDING) * sizeof(float);
    uint32_t autocorrelation = prepared->header->settings.autocorr_fftlen;
    bool too_short = autocorrelation && autocorrelation < SHORTEST_AUTOCORRELATION;
    *space = (Workspace){
        .work =
            allocate_large((work + CHIRP_TABLE_SAMPLES) * sizeof(Sample) + MAX(rows, shared_room), 1, error),
        .exact = too_short ? spectra_create(prepared, SHORTEST_AUTOCORRELATION, error) : NULL,
    };
    if (!space->work || (too_short && !space->exact)) return false;
    space->chirp_table = (Sample *)space->work + work;
    space->room = (Sample *)space->chirp_table + CHIRP_TABLE_SAMPLES;
    return true;
}

void workspace_free(Workspace *space) {
    free(space->work);
    spectra_destroy(space->exact);
}

Transform transform_at(const Workspace *space, const Job *job, const LengthPlan *at, Turn chirp,
                       float scale) {
    Transform transform = {
        .tables = &job->setup->tables,
        .length = at->length,
        .chirp = chirp,
        .scale = scale,
        .chirp_table = space->chirp_table,
        .work = space->work,
    };
    if (at->length >= SHORTEST_LONG_TRANSFORM) job->setup->kernels->prepare_transform(&transform);
    return transform;
}

float transform_cells(Job *job, Transform *transform, uint32_t spectrum, bool odd, PackedCell *cells,
                      float expected) {
    const float unit = transform->cell_gain * transform->cell_gain / ((float)CELL_UNIT * CELL_UNIT);
    transform->tone = odd ? half_a_bin(transform->length) : 0;
    transform->cells = cells;
    Summary summary = job->setup->kernels->transform_long(transform, spectrum, NULL);
    job->mean_power =
        further_from_1(job->mean_power, summary.sum * unit / (float)transform->length / expected);
    return summary.top * unit;
}

// A carrier's amplitude, and with it the rounding that it spreads, grows with the root of the length.
static Precision precision_at(uint32_t length) {
    return (Precision){SINGLE_PRECISION_RELATIVE,
                       fmaxf(SINGLE_PRECISION_LEAKAGE, 4e-6f * sqrtf((float)length))};
}

// Only the latest spectrum is kept, where the transform leaves it, unless `all` are wanted.
static Powers lay_out_powers(const Workspace *space, const LengthPlan *at, bool all) {
    Powers powers = {at, .end = at->length, .rows = space->room, .stride = at->length,
                     .precision = precision_at(at->length)};
    if (at->length < SHORTEST_LONG_TRANSFORM) return powers;
    if (all)
        powers.stride += ROW_PADDING;
    else
        powers.rows = space->work, powers.stride = 0;
    return powers;
}

static Summary exact_autocorrelation(Spectra *spectra, const Job *job, uint32_t length, uint32_t spectrum) {
    const Prepared *prepared = job->setup->prepared;
    double rate = pair_drift_rate(&prepared->plan, prepared->plan.pairs[job->pair]);
    const double *values = spectra_autocorrelation(spectra, rate, length, spectrum);
    double sum = values[0], top = 0;
    for (uint32_t delay = 1; delay < length / 2; delay++)
        sum += values[delay], top = fmax(top, values[delay]);
    return (Summary){1, (float)(top / sum)};
}

static Proposal peak_proposal(Place place, const Powers *powers, Summary summary, double threshold) {
    float value = summary.top / summary.sum * (float)powers->at->length, leakage = powers->precision.leakage;
    float slack = powers->precision.relative * value + leakage * (sqrtf(value) + leakage);
    return ranked_proposal(place, value, slack, (float)threshold);
}

static bool search_spectrum(Workspace *space, Job *job, const Transform *transform, const Powers *powers,
                            uint32_t spectrum, Summary summary) {
    const LengthPlan *at = powers->at;
    const Kernels *kernels = job->setup->kernels;
    const Settings *settings = &job->setup->prepared->header->settings;
    const float *row = powers->rows + spectrum * powers->stride;
    if (job->probe.pair == job->pair && job->probe.spectrum == spectrum) {
        job->probed_power = row[slot_of_bin(job->probe.bin, at->length, kernels->lanes)];
    }
    float mean = summary.sum / (float)at->length;
    if (!job_leads(job) || surely_silent(mean)) return true;

    Place place = {SPIKE, job->pair, spectrum, 0, 0};
    Proposal spike = peak_proposal(place, powers, summary, settings->spike_thresh);
    if (at->spikes && !job_offer(job, spike, mean, &job->bars.spike)) return false;
    if (!at->autocorrelations) return true;

    job_lap(job, STAGE_SPECTRA);
    place.kind = AUTOCORR;
    summary = space->exact ? exact_autocorrelation(space->exact, job, at->length, spectrum)
                           : kernels->autocorrelate(transform, row);
    job_lap(job, STAGE_AUTOCORRELATIONS);
    return job_offer(job, peak_proposal(place, powers, summary, settings->autocorr_thresh), mean,
                     &job->bars.autocorrelation);
}

static Transform own_transform(const Workspace *space, const Job *job) {
    const LengthPlan *at = job_length(job);
    return transform_at(space, job, at, pair_chirp(job->setup->prepared, job->pair),
                        1 / sqrtf((float)at->length));
}

bool search_one_spectrum(Workspace *space, Job *job, uint32_t spectrum) {
    const LengthPlan *at = job_length(job);
    const Transform transform = own_transform(space, job);
    const Powers powers = lay_out_powers(space, at, false);
    Summary summary = job->setup->kernels->transform_long(&transform, spectrum, powers.rows);
    bool going_on = search_spectrum(space, job, &transform, &powers, spectrum, summary);
    job_lap(job, STAGE_SPECTRA);
    return going_on && job_proceed(job);
}

bool search_pair(Workspace *space, BinSearch *bins, Job *job) {
    const Prepared *prepared = job->setup->prepared;
    const Kernels *kernels = job->setup->kernels;
    const LengthPlan *at = job_length(job);
    const Transform transform = own_transform(space, job);
    const Powers powers =
        lay_out_powers(space, at, at->gaussians || at->triplets || prepared->plan.pairs[job->pair].pulses);
    const bool is_long = at->length >= SHORTEST_LONG_TRANSFORM;

    double total = 0;
    for (uint32_t first = 0, together = is_long ? 1 : kernels->lanes; first < at->spectra;
         first += together) {
        if (first * at->length % SAMPLES_BETWEEN_PAUSES == 0 && !job_proceed(job)) return false;
        Summary summaries[MOST_LANES];
        float *row = powers.rows + first * powers.stride;
        if (is_long)
            summaries[0] = kernels->transform_long(&transform, first, row);
        else
            kernels->transform_short(&transform, first, row, powers.stride, summaries);
        for (uint32_t i = 0; i < together; i++) {
            total += summaries[i].sum;
            if (!search_spectrum(space, job, &transform, &powers, first + i, summaries[i])) return false;
        }
    }
    job->mean_power = further_from_1(job->mean_power, (float)(total / prepared->header->sample_count));
    job_lap(job, STAGE_SPECTRA);
    return search_bins(bins, job, &powers);
}
