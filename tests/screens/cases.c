#include "tests/screens/cases.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dsp/statistics.h"
#include "tests/screens/samples.h"
#include "workunits/header_compose.h"
#include "workunits/signal.h"
#include "workunits/synth.h"

#define SCAN 0.42
#define STARE 0.0
#define SLEW 1.3

// The lengths from 2^low to 2^high.
#define LENGTHS(low, high) ((2U << (high)) - (1U << (low)))

enum {
    SPIKES = 1 << SPIKE,
    PEAKS = SPIKES | 1 << AUTOCORR,
    IN_SEGMENTS = 1 << PULSE | 1 << TRIPLET,
    ALL_BUT_GAUSSIANS = PEAKS | IN_SEGMENTS,
    ALL_KINDS = ALL_BUT_GAUSSIANS | 1 << GAUSSIAN,
};

// The plain screen folds long segments so slowly that it does so only at rest.
enum { LONGEST_DRIFTING_FOLD = 512 };

static void lower_thresholds(Settings *settings) {
    settings->spike_thresh = 7.5;
    settings->autocorr_thresh = 3.5;
    settings->gauss_power_thresh = 2;
    settings->gauss_peak_power_thresh = 1.8;
    settings->gauss_chi_sq_thresh = 1.5;
    settings->gauss_null_chi_sq_thresh = 1.5;
    settings->pulse_thresh = 8;
    settings->triplet_thresh = 4.5;
}

static void thin_out_long_segments(Settings *settings) {
    settings->pulse_thresh = 12;
    settings->triplet_thresh = 7;
}

// Long runs even out the noise, so only a very low peak is found in it.
static void seek_only_faint_gaussians(Settings *settings) {
    settings->gauss_power_thresh = 1;
    settings->gauss_peak_power_thresh = 0.01;
    settings->gauss_null_chi_sq_thresh = 1;
    settings->pulse_max = settings->pulse_min;
    settings->triplet_max = settings->triplet_min;
}

static void depart_from_production(Settings *settings) {
    settings->gauss_pot_length = 256;
    settings->gauss_chi_sq_thresh = 1.2;
    settings->gauss_null_chi_sq_thresh = 1.1;
    settings->gauss_peak_power_thresh = 0.9;
    settings->pot_t_offset = 1.5;
    settings->pot_overlap_factor = 0.9;
    settings->pulse_beams = 1.7;
    settings->pulse_min = settings->triplet_min = 8;
    settings->pulse_thresh = 5;
    settings->triplet_thresh = 3;
}

const Case CASES[] = {
    {"drift scan", 15, SCAN, LENGTHS(3, 15), 8192, .fill = fill_with_signals, .kinds = ALL_KINDS},
    {"open gate", 15, SCAN, LENGTHS(6, 9), 512, .fill = fill_with_signals, .kinds = ALL_KINDS,
     .gate_open = true},
    {"stare", 15, STARE, LENGTHS(3, 15), 1024, .fill = fill_with_signals, .kinds = ALL_BUT_GAUSSIANS},
    {"fast slew", 15, SLEW, LENGTHS(3, 15), 32768, .fill = fill_with_signals, .kinds = ALL_BUT_GAUSSIANS},
    {"unusual settings", 15, SCAN, LENGTHS(5, 12), 2048, depart_from_production, fill_with_signals,
     .kinds = ALL_KINDS},
    {"strong carrier", 15, SCAN, LENGTHS(5, 15), 4096, .fill = fill_with_carrier, .kinds = ALL_KINDS},
    {"dead chunk", 15, SCAN, LENGTHS(5, 15), 2048, .fill = fill_with_dead_chunk, .kinds = ALL_BUT_GAUSSIANS},
    {"constant samples", 15, SCAN, LENGTHS(6, 15), 16384, .fill = fill_with_constant, .kinds = SPIKES},
    {"bursts", 15, SCAN, LENGTHS(6, 15), 4096, .fill = fill_with_bursts, .kinds = ALL_BUT_GAUSSIANS},
    {"at the thresholds", 15, STARE, THRESHOLD_LENGTH, THRESHOLD_LENGTH, .fill = fill_at_thresholds,
     .kinds = ALL_BUT_GAUSSIANS},
    {"long transforms", 18, SCAN, LENGTHS(9, 18), 131072, .fill = fill_with_signals, .kinds = ALL_KINDS},
    {"long runs", 20, SCAN, LENGTHS(3, 6), 0, seek_only_faint_gaussians, fill_with_signals,
     .kinds = 1 << GAUSSIAN},
    {"long stare", 17, STARE, LENGTHS(3, 5), 0, thin_out_long_segments, fill_with_signals,
     .kinds = IN_SEGMENTS},

    {"whole drift scan", 20, SCAN, LENGTHS(3, 17), 131072, thin_out_long_segments, fill_with_signals,
     ALL_KINDS, .big = true},
    {"whole stare", 20, STARE, LENGTHS(3, 17), 131072, thin_out_long_segments, fill_with_signals,
     ALL_BUT_GAUSSIANS, .big = true},
    {"whole carrier", 20, SCAN, LENGTHS(10, 17), 131072, thin_out_long_segments, fill_with_carrier, PEAKS,
     .big = true},
    {"most samples", 24, SCAN, 1 << 18 | 1 << 21 | 1 << 24, 1 << 24, .fill = fill_with_signals,
     .kinds = PEAKS, .big = true},
};

const size_t CASE_COUNT = COUNT_OF(CASES);

const Case *case_named(const char *name) {
    const Case *test = CASES;
    while (strcmp(test->name, name) != 0) test++;
    return test;
}

// A real plan has short lengths only at gentle rates, and too many pairs for the plain screen.
static bool replace_pairs(Plan *plan, Error *error) {
    const int32_t steep = (int32_t)(97.3 / plan->drift_step) + 1, rates[] = {0, steep, -steep};
    Pair *pairs = allocate(COUNT_OF(rates) * LOG_LENGTHS, sizeof *pairs, error);
    if (!pairs) return false;
    size_t lengths = plan->pair_count;
    plan->pair_count = 0;
    for (size_t rate = 0; rate < COUNT_OF(rates); rate++) {
        for (size_t i = 0; i < lengths; i++) {
            Pair pair = plan->pairs[i];
            LengthPlan *at = &plan->lengths[pair.log_length];
            if (rate > 0) {
                pair.drift_index = rates[rate];
                pair.pulses &= at->segment_length <= LONGEST_DRIFTING_FOLD;
                at->pair_count++;
                at->pulse_pair_count += pair.pulses;
            }
            pairs[plan->pair_count++] = pair;
        }
    }
    free(plan->pairs);
    plan->pairs = pairs;
    return true;
}

bool case_prepare(const Case *test, Workunit *workunit, Prepared *prepared, Error *error) {
    const size_t count = (size_t)1 << test->log_samples;
    Header *header = &workunit->header;
    *prepared = (Prepared){.header = header};
    if (!synth_begin(workunit, (uint32_t)count, test->angle_range, 0, error)) return false;
    Settings *settings = &header->settings;
    settings->analysis_fft_lengths = settings->chirps[0].fft_len_flags = test->lengths;
    settings->autocorr_fftlen = test->autocorr_fftlen;
    lower_thresholds(settings);
    double seconds = (1U << (31 - __builtin_clz(test->lengths))) / header->sample_rate;
    settings->chirps[0].chirp_limit = test->widest_drift / seconds / seconds;
    if (test->adjust) test->adjust(settings);
    if (!header_compose(header, error) || !plan_create(header, &prepared->plan, error) ||
        (test->widest_drift == 0 && !replace_pairs(&prepared->plan, error)))
        return false;

    prepared->samples = allocate_aligned(count, sizeof(Sample), error);
    if (!prepared->samples) return false;
    test->fill(prepared, header);
    prepared->sample_power = mean_power(prepared->samples, count);
    return true;
}
