// A spur that one of the search's longest spectra would show stands out in their sum. A signal that drifts is
// smeared over many bins there, and is left alone.
#include "recordings/steady_lines.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "dsp/fft.h"
#include "dsp/gamma.h"
#include "dsp/statistics.h"
#include "recordings/splitter.h"
#include "workunits/limits.h"

enum {
    LONGEST = 1 << 17,
    FLOOR_BINS = 1024, // share one estimate of the noise
    NEAR_BIN = 2,
    FAR_BIN = 5, // a line's flanks, counted from its own two bins
};

static const double FALSE_LINES_A_SUBBAND = 0.01;
static const double NARROWNESS = 6; // a line is this much higher than its flanks, both taken above the noise

typedef struct {
    double re[LONGEST], im[LONGEST], power[LONGEST];
    uint32_t length, spectra;
    Fft *fft;
    Bands *lines;
} Survey;

static bool sum_spectra(Survey *survey, const Workunit *workunit, Error *error) {
    uint32_t count = workunit->header.sample_count, length = survey->length = MIN(count, LONGEST);
    survey->spectra = count / length;
    Sample *samples = allocate(count, sizeof *samples, error);
    if (!samples) return false;
    workunit_unpack(workunit, samples);
    for (uint32_t bin = 0; bin < length; bin++) survey->power[bin] = 0;
    for (const Sample *block = samples; block < samples + count; block += length) {
        for (uint32_t i = 0; i < length; i++) survey->re[i] = block[i].re, survey->im[i] = block[i].im;
        fft_transform(survey->fft, length, survey->re, survey->im);
        for (uint32_t bin = 0; bin < length; bin++)
            survey->power[bin] += survey->re[bin] * survey->re[bin] + survey->im[bin] * survey->im[bin];
    }
    free(samples);
    return true;
}

// Makes one spectrum's noise 1, by the median nearby.
static void level_floor(Survey *survey) {
    double gamma_median = survey->spectra - 1.0 / 3 + 0.025 / survey->spectra;
    for (double *power = survey->power; power < survey->power + survey->length; power += FLOOR_BINS) {
        double sorted[FLOOR_BINS];
        for (size_t i = 0; i < FLOOR_BINS; i++) sorted[i] = power[i];
        sort_ascending(sorted, FLOOR_BINS);
        double median = sorted[FLOOR_BINS / 2];
        for (size_t i = 0; i < FLOOR_BINS; i++) power[i] *= median > 0 ? gamma_median / median : 0;
    }
}

// A line may fall between two bins, so `power` points at the first of a pair.
static bool is_line(const double *power, uint32_t spectra, double threshold) {
    if (power[0] + power[1] < threshold || power[-1] > power[1] || power[2] >= power[0]) return false;
    double flanks = 0;
    for (int away = NEAR_BIN; away <= FAR_BIN; away++)
        flanks += power[-away] + power[1 + away] - 2.0 * spectra;
    return power[0] + power[1] - 2.0 * spectra > NARROWNESS * flanks / (FAR_BIN - NEAR_BIN + 1);
}

static bool survey_workunit(void *context, const Workunit *workunit, Error *error) {
    Survey *survey = context;
    const Header *header = &workunit->header;
    if (!sum_spectra(survey, workunit, error)) return false;
    level_floor(survey);
    double threshold =
        inverse_log_gamma_tail(2.0 * survey->spectra, log(FALSE_LINES_A_SUBBAND / survey->length));
    // A subband's own band lies wholly above its bin 0.
    for (uint32_t bin = FAR_BIN; bin + 1 + FAR_BIN < survey->length; bin++) {
        double hz = header->base_hz + (bin + 0.5) * header->sample_rate / survey->length;
        if (is_line(&survey->power[bin], survey->spectra, threshold) &&
            origin_answers_for(&header->origin, hz) && !bands_add(survey->lines, (Band){hz, hz}, error))
            return false;
    }
    return true;
}

bool find_steady_lines(const Recording *recording, const SplitOptions *options, const char *scratch_folder,
                       Bands *lines, Error *error) {
    Settings classic = *options->settings;
    classic.tracks = (TrackSettings){0};
    classic.analysis_fft_lengths |= MIN_FFT_LENGTH;
    SplitOptions finely = *options;
    finely.settings = &classic;
    finely.bits = 8;                  // a coarse quantiser gives a strong line harmonics
    finely.shard = finely.shards = 0; // a line near a shard's edge is its neighbour's too
    Survey *survey = allocate(1, sizeof *survey, error);
    if (!survey) return false;
    survey->lines = lines;
    survey->fft = fft_create(LONGEST, error);
    SplitSink sink = {.take = survey_workunit, .context = survey, .first_window_only = true};
    SplitOutcome outcome;
    bool ok = survey->fft && split_recording(recording, &finely, scratch_folder, sink, &outcome, error);
    fft_destroy(survey->fft);
    free(survey);
    return ok;
}
