#include "client/examine.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "client/science/searches.h"

struct Examiner {
    const Prepared *prepared;
    Spectra *spectra;
    PulseThresholds *thresholds;
    uint32_t *hot_points;
    double *fold_sums;
    Place averaged; // the segment that `mean` belongs to: its folds come one after another
    double mean;
};

Examiner *examiner_create(const Prepared *prepared, Error *error) {
    Examiner *examiner = allocate(1, sizeof *examiner, error);
    if (!examiner) return NULL;
    size_t longest_segment = prepared->header->sample_count / MIN_FFT_LENGTH;
    *examiner = (Examiner){
        .prepared = prepared,
        .spectra = spectra_create(prepared, prepared->plan.longest_length, error),
        .thresholds = allocate(1, sizeof(PulseThresholds), error),
        .hot_points = allocate(longest_segment, sizeof(uint32_t), error),
        .fold_sums = allocate(longest_segment, sizeof(double), error),
    };
    if (examiner->spectra && examiner->thresholds && examiner->hot_points && examiner->fold_sums)
        return examiner;
    examiner_destroy(examiner);
    return NULL;
}

void examiner_destroy(Examiner *examiner) {
    if (!examiner) return;
    spectra_destroy(examiner->spectra);
    free(examiner->thresholds);
    free(examiner->hot_points);
    free(examiner->fold_sums);
    free(examiner);
}

Spectra *examiner_spectra(Examiner *examiner) {
    return examiner->spectra;
}

static bool group_exists(FoldGroup group, uint32_t segment_length) {
    return group.terms >= FEWEST_TERMS && group.terms <= MOST_TERMS &&
           group.width >= narrowest_group(group.terms, segment_length) &&
           group.width <= widest_group(group.terms, segment_length);
}

bool place_is_planned(const Plan *plan, const Place *place) {
    if (place->pair >= plan->pair_count) return false;
    Pair pair = plan->pairs[place->pair];
    const LengthPlan *at = &plan->lengths[pair.log_length];
    bool unsegmented = place->segment == 0 && place->folds == 0;
    bool is_spectrum = place->row < at->spectra, is_bin = place->row >= 1 && place->row < at->length;
    bool is_segment = is_bin && place->segment < at->segment_count;
    switch (place->kind) {
    case SPIKE: return at->spikes && is_spectrum && unsegmented;
    case AUTOCORR: return at->autocorrelations && is_spectrum && unsegmented;
    case GAUSSIAN: return at->gaussians && is_bin && unsegmented;
    case TRIPLET: return at->triplets && is_segment && place->folds == 0;
    case PULSE:
        return pair.pulses && is_segment && group_exists(group_from_code(place->folds), at->segment_length);
    default: return false;
    }
}

static Segment read_segment(Examiner *examiner, const Site *site) {
    const Place *place = &site->place, *averaged = &examiner->averaged;
    Segment segment = {.start = segment_start(site->at, place->segment), .length = site->at->segment_length};
    segment.power = spectra_bin(examiner->spectra, site->drift_rate, site->at->length, place->row,
                                segment.start, segment.length);
    if (place->pair != averaged->pair || place->row != averaged->row || place->segment != averaged->segment) {
        double sum = 0;
        for (uint32_t i = 0; i < segment.length; i++) sum += segment.power[i];
        examiner->averaged = *place;
        examiner->mean = sum / segment.length;
    }
    segment.mean = examiner->mean;
    return segment;
}

static double examine_segment(Examiner *examiner, const Site *site) {
    Segment segment = read_segment(examiner, site);
    if (site_is_silent(site, segment.mean)) return NAN;
    if (site->place.kind == TRIPLET) return find_triplets(site, &segment, examiner->hot_points);
    return find_pulses(site, &segment, examiner->thresholds, examiner->fold_sums);
}

static double examine_spectrum(Spectra *spectra, const Site *site) {
    uint32_t length = site->at->length, row = site->place.row;
    const double *spectrum = spectra_of(spectra, site->drift_rate, length, row);
    if (site->place.kind == SPIKE) return find_spikes(site, spectrum);
    return find_autocorrelations(site, spectrum,
                                 spectra_autocorrelation(spectra, site->drift_rate, length, row));
}

double examine(Examiner *examiner, const Place *place, bool *gate_closed, Witness witness) {
    const Prepared *prepared = examiner->prepared;
    Pair pair = prepared->plan.pairs[place->pair];
    const LengthPlan *at = &prepared->plan.lengths[pair.log_length];
    Site site = {prepared, &prepared->header->settings, at, *place, pair_drift_rate(&prepared->plan, pair),
                 witness};
    if (place->kind == SPIKE || place->kind == AUTOCORR) return examine_spectrum(examiner->spectra, &site);
    if (place->kind == TRIPLET || place->kind == PULSE) return examine_segment(examiner, &site);
    const double *power =
        spectra_bin(examiner->spectra, site.drift_rate, at->length, place->row, 0, at->spectra);
    return find_gaussians(&site, power, gate_closed);
}
