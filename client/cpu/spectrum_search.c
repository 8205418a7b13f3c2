#include "client/cpu/spectrum_search.h"

#include <stdlib.h>

#include "base/memory.h"
#include "client/spectra.h"

enum {
    ROW_PADDING = 32, // keeps a column from falling into one set of the cache
    SAMPLES_BETWEEN_PAUSES = 1 << 18,
};

struct SpectrumSearch {
    void *work, *chirp_table;
    float *rows;
    Spectra *exact; // for an autocorrelation that is too short for the kernels
};

SpectrumSearch *spectrum_search_create(const Prepared *prepared, Error *error) {
    SpectrumSearch *search = allocate(1, sizeof *search, error);
    if (!search) return NULL;
    size_t samples = prepared->header->sample_count;
    size_t work = prepared->plan.longest_length + (size_t)MOST_LANES * SHORTEST_LONG_TRANSFORM;
    size_t rows = samples + (samples / SHORTEST_LONG_TRANSFORM + 2) * ROW_PADDING;
    uint32_t autocorrelation = prepared->header->settings.autocorr_fftlen;
    bool too_short = autocorrelation && autocorrelation < SHORTEST_AUTOCORRELATION;
    search->work =
        allocate_large((work + CHIRP_TABLE_SAMPLES) * sizeof(Sample) + rows * sizeof(float), 1, error);
    search->exact = too_short ? spectra_create(prepared, SHORTEST_AUTOCORRELATION, error) : NULL;
    if (!search->work || (too_short && !search->exact)) {
        spectrum_search_destroy(search);
        return NULL;
    }
    search->chirp_table = (Sample *)search->work + work;
    search->rows = (float *)((Sample *)search->chirp_table + CHIRP_TABLE_SAMPLES);
    return search;
}

void spectrum_search_destroy(SpectrumSearch *search) {
    if (!search) return;
    free(search->work);
    spectra_destroy(search->exact);
    free(search);
}

// A carrier's amplitude, and with it the rounding that it spreads, grows with the root of the length.
static Precision precision_at(uint32_t length) {
    return (Precision){SINGLE_PRECISION_RELATIVE,
                       fmaxf(SINGLE_PRECISION_LEAKAGE, 4e-6f * sqrtf((float)length))};
}

static Powers lay_out_powers(const SpectrumSearch *search, const LengthPlan *at, Pair pair) {
    Powers powers = {at, search->rows, at->length, precision_at(at->length)};
    if (at->length < SHORTEST_LONG_TRANSFORM) return powers;
    if (at->gaussians || at->triplets || pair.pulses)
        powers.stride += ROW_PADDING;
    else
        powers.rows = search->work, powers.stride = 0;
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

static bool search_spectrum(SpectrumSearch *search, Job *job, const Transform *transform,
                            const Powers *powers, uint32_t spectrum, Summary summary) {
    const LengthPlan *at = powers->at;
    const Kernels *kernels = job->setup->kernels;
    const Settings *settings = &job->setup->prepared->header->settings;
    const float *row = powers->rows + spectrum * powers->stride;
    if (job->probe.pair == job->pair && job->probe.spectrum == spectrum) {
        job->probed_power = row[slot_of_bin(job->probe.bin, at->length, kernels->lanes)];
    }
    float mean = summary.sum / (float)at->length;
    if (job->part > 0 || surely_silent(mean)) return true;

    Place place = {SPIKE, job->pair, spectrum, 0, 0};
    Proposal spike = peak_proposal(place, powers, summary, settings->spike_thresh);
    if (at->spikes && !job_offer(job, spike, mean, &job->bars.spike)) return false;
    if (!at->autocorrelations) return true;

    job_lap(job, STAGE_SPECTRA);
    place.kind = AUTOCORR;
    summary = search->exact ? exact_autocorrelation(search->exact, job, at->length, spectrum)
                            : kernels->autocorrelate(transform, row);
    job_lap(job, STAGE_AUTOCORRELATIONS);
    return job_offer(job, peak_proposal(place, powers, summary, settings->autocorr_thresh), mean,
                     &job->bars.autocorrelation);
}

bool search_spectra(SpectrumSearch *search, Job *job, Powers *powers) {
    const Prepared *prepared = job->setup->prepared;
    const Kernels *kernels = job->setup->kernels;
    const Pair pair = prepared->plan.pairs[job->pair];
    const LengthPlan *at = &prepared->plan.lengths[pair.log_length];
    const Transform transform = {
        .tables = &job->setup->tables,
        .length = at->length,
        .chirp = prepared_chirp(prepared, pair_drift_rate(&prepared->plan, pair)),
        .scale = 1 / sqrtf((float)at->length),
        .chirp_table = search->chirp_table,
        .work = search->work,
    };
    *powers = lay_out_powers(search, at, pair);
    bool is_long = at->length >= SHORTEST_LONG_TRANSFORM;
    if (is_long) kernels->prepare_transform(&transform);

    double total = 0;
    for (uint32_t first = 0, batch = is_long ? 1 : kernels->lanes; first < at->spectra; first += batch) {
        if (first * at->length % SAMPLES_BETWEEN_PAUSES == 0 && !job_proceed(job)) return false;
        Summary summaries[MOST_LANES];
        float *row = powers->rows + first * powers->stride;
        if (is_long)
            summaries[0] = kernels->transform_long(&transform, first, row);
        else
            kernels->transform_short(&transform, first, row, powers->stride, summaries);
        for (uint32_t i = 0; i < batch; i++) {
            total += summaries[i].sum;
            if (!search_spectrum(search, job, &transform, powers, first + i, summaries[i])) return false;
        }
    }
    job->mean_power = (float)(total / prepared->header->sample_count);
    job_lap(job, STAGE_SPECTRA);
    return true;
}
